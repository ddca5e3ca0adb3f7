"""DataCite's REST API."""

from urllib.parse import parse_qsl, urlsplit

import httpx

from scholargraph.harvest.client import NotFound, contact, error_body, secret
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
from scholargraph.loaders.datacite.recognition import is_copy
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.model import keys

# Without these parameters, affiliations and publishers come as bare names, with no ROR id.
_ALWAYS = {"affiliation": "true", "publisher": "true"}
_WINDOW_SECONDS = 300  # DataCite limits the requests in each period of this length


class DataCite(Service):
    """The client for DataCite's DOIs. The filter of one of its listings is a URL's query string."""

    name, title = "datacite", "DataCite"
    page_size = 500
    batch_size, batch_bytes = 100, 3800

    def __init__(self) -> None:
        mailto = secret("DATACITE_MAILTO")
        self.limit_advice = "" if mailto else "Your e-mail address in $DATACITE_MAILTO doubles the limit"
        super().__init__(
            "SCHOLARGRAPH_DATACITE_URL",
            "https://api.datacite.org",
            Pacer({"any": (1000 if mailto else 500) / _WINDOW_SECONDS}, concurrency=2),
            {},
            contact(mailto),
        )

    def error_text(self, response: httpx.Response) -> str:
        errors = error_body(response).get("errors")
        error = errors[0] if isinstance(errors, list) and errors else errors
        title = error.get("title", "") if isinstance(error, dict) else ""
        return f"{response.status_code} {title!s:.300}".strip().encode(errors="replace").decode()

    def page(self, listing: Listing, position: str, size: int, since: str | None) -> Page:
        parameters = dict(parse_qsl(listing.filter))
        if since:
            changed = f"updated:[{since} TO *]"
            query = parameters.get("query")
            parameters["query"] = f"{query} AND {changed}" if query else changed
        # The link to the next page leaves some parameters out, so only its cursor is taken.
        records, total, cursor = self._list(
            parameters | {"page[size]": str(size), "page[cursor]": position or "1"}
        )
        is_full = len(records) >= size
        return Page(records, total, cursor if is_full else None, is_full)

    def count(self, listing: Listing) -> Count:
        _, total, _ = self._list(dict(parse_qsl(listing.filter)) | {"page[size]": "1"})
        return Count(total)

    def batch(self, wanted: list[str], since: str | None) -> list[bytes]:
        parameters = {"ids": ",".join(map(keys.value, wanted)), "page[size]": str(len(wanted))}
        records, _, _ = self._list(parameters)
        return [record for record in records if not _is_copy(record)]

    def single(self, key: str) -> bytes:
        record = self.get("dois/" + path_segment(keys.value(key)), _ALWAYS, "any", _record)
        if _is_copy(record):
            raise NotFound(f"DataCite has only a copy of another agency's record of {keys.value(key)}")
        return record

    def can_batch(self, key: str) -> bool:
        return "," not in key

    def may_be_alias(self, key: str) -> bool:
        return False

    def _list(self, parameters: dict[str, str]) -> tuple[list[bytes], int, str | None]:
        return self.get("dois", parameters | _ALWAYS | {"disable-facets": "true"}, "any", _records)


def _is_copy(record: bytes) -> bool:
    """Say whether a record is only DataCite's copy of another agency's."""
    attributes = members(record).get("attributes", b"") if record.startswith(b"{") else b""
    return attributes.startswith(b"{") and is_copy(RawRecord(attributes))


def _record(body: bytes) -> bytes:
    """Take the record out of DataCite's envelope. Raises ValueError unless it is an object with an id."""
    record = members(body).get("data", b"")
    value_of(members(record).get("id"), str)
    return record


def _records(body: bytes) -> tuple[list[bytes], int, str | None]:
    """Parse a page into its records, the list's total and the next cursor."""
    response = members(body)
    following = value_of(members(response.get("links", b"{}")).get("next"), str | None) or ""
    total = value_of(members(response.get("meta", b"")).get("total"), int)
    return (
        elements(response.get("data")),
        total,
        dict(parse_qsl(urlsplit(following).query)).get("page[cursor]"),
    )
