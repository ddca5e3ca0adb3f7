"""Answers that are errors."""

from starlette.responses import PlainTextResponse


class Refusal(Exception):
    """An HTTP error, which becomes the response when it is raised anywhere below a route."""

    def __init__(self, status: int, message: str, **headers: str) -> None:
        self.status, self.message = status, message
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}

    def response(self) -> PlainTextResponse:
        body = self.message.encode(errors="backslashreplace") + b"\n"
        return PlainTextResponse(body, self.status, {"cache-control": "no-store", **self.headers})
