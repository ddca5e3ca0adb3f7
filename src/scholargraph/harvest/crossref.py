"""Crossref's REST API."""

import re

import httpx

from scholargraph.harvest.client import BadCursor, Stopped, contact, number, secret
from scholargraph.harvest.filters import terms
from scholargraph.harvest.pacing import Pacer
from scholargraph.harvest.service import (
    Count,
    Listing,
    Page,
    Service,
    elements,
    members,
    path_segment,
    value_of,
)
from scholargraph.model import keys


class Crossref(Service):
    """The client for Crossref's works and funders."""

    name, title = "crossref", "Crossref"
    page_size = 500  # it allows 1,000, but such a page can be 50 MB and time out
    batch_size, batch_bytes = 80, 3800  # it states no limit; servers commonly allow 4 KB

    def __init__(self) -> None:
        mailto, token = secret("CROSSREF_MAILTO"), secret("CROSSREF_PLUS_TOKEN")
        super().__init__(
            "SCHOLARGRAPH_CROSSREF_URL",
            "https://api.crossref.org",
            Pacer({"list": 1, "single": 5}, concurrency=1),  # the public limits, until headers raise them
            {"crossref-plus-api-token": f"Bearer {token}"} if token else {},
            contact(mailto),
        )

    def observe(self, response: httpx.Response, lane: str) -> None:
        headers = response.headers
        limit = number(headers.get("x-rate-limit-limit"))
        interval = re.fullmatch(r"([0-9]+)(ms|s|m)?", headers.get("x-rate-limit-interval", "1s"))
        seconds: float = 1
        if interval:
            seconds_per_unit = {"ms": 0.001, "m": 60}.get(interval[2], 1)
            seconds = int(interval[1]) * seconds_per_unit
        rate = limit / seconds if limit and seconds else None
        concurrency = number(headers.get("x-concurrency-limit")) or 0
        if not concurrency and headers.get("x-api-pool", "").startswith("plus"):
            concurrency = 8
        self.pacer.adjust(lane, rate, int(concurrency))

    def judge(self, response: httpx.Response) -> None:
        if response.status_code in (400, 404) and b"cursor-invalid" in response.content:
            raise BadCursor("Crossref no longer knows the cursor")
        if response.status_code == 401:
            raise Stopped("Crossref does not accept $CROSSREF_PLUS_TOKEN. Correct it, or unset it")
        if response.status_code == 403:
            raise Stopped("Crossref has blocked this client. Write to its support")
        super().judge(response)

    def page(self, listing: Listing, position: str, size: int, since: str | None) -> Page:
        parameters = {
            **_query_parameters(listing.filter, listing.search, since),
            "rows": str(size),
            "cursor": position or "*",
        }
        if listing.search:  # with a cursor, the best matches come first only on request
            parameters["sort"] = "score"
        records, total, cursor = self.get("works", parameters, "list", _work_list)
        # A short page is the last, whether or not it has a cursor.
        is_full = len(records) >= size
        return Page(records, total, cursor if is_full else None, is_full)

    def count(self, listing: Listing) -> Count:
        parameters = {**_query_parameters(listing.filter, listing.search, None), "rows": "0"}
        _, total, _ = self.get("works", parameters, "list", _work_list)
        return Count(total)

    def batch(self, wanted: list[str], since: str | None) -> list[bytes]:
        parameters = {**_query_parameters(",".join(wanted), "", since), "rows": str(len(wanted))}

        def parse(body: bytes) -> list[bytes]:
            records, total, _ = _work_list(body)
            if len(records) < min(total, len(wanted)):
                raise ValueError("a short answer")
            return records

        return self.get("works", parameters, "list", parse)

    def single(self, key: str) -> bytes:
        if key.startswith(keys.FUNDER_ID):
            path = "funders/" + path_segment(key.removeprefix(keys.FUNDER_ID))
        else:
            path = "works/" + path_segment(keys.value(key))
        return self.get(path, {}, "single", _message)

    def can_batch(self, key: str) -> bool:
        return "," not in key and not key.startswith(keys.FUNDER_ID)

    def may_be_alias(self, key: str) -> bool:
        return True


def _query_parameters(filter: str, search: str, since: str | None) -> dict[str, str]:
    if any(term.name == "from-index-date" for term in terms(filter)):
        since = None  # a repeated name gives alternatives, which could reach back before the user's date
    changed_since = f"from-index-date:{since}" if since else ""
    filters = ",".join(part for part in (filter, changed_since) if part)
    return {name: value for name, value in (("filter", filters), ("query.bibliographic", search)) if value}


def _message(body: bytes) -> bytes:
    """Take the message out of Crossref's envelope. Raises ValueError if the body has none."""
    response = members(body)
    if response.get("status") != b'"ok"' or not response.get("message", b"").startswith(b"{"):
        raise ValueError("not a record")
    return response["message"]


def _work_list(body: bytes) -> tuple[list[bytes], int, str | None]:
    """Parse a page of works into its records, the list's total and the next cursor."""
    message = members(_message(body))
    cursor = value_of(message.get("next-cursor"), str | None)
    return elements(message.get("items")), value_of(message.get("total-results"), int), cursor or None
