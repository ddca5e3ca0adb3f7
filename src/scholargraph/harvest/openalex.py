"""OpenAlex's API, under its rules of 2026: keys, daily budgets, and no cursor without a key."""

import re
from contextlib import suppress

import httpx
import msgspec

from scholargraph.harvest.client import (
    BadCursor,
    FetchError,
    PlanRequired,
    Stopped,
    error_body,
    number,
    secret,
)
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

MOST_WITHOUT_KEY = 10_000
CREDITS_WITHOUT_KEY = 1000
SEARCH_CREDITS = 10
GET_A_KEY = "Get a free key from openalex.org, set $OPENALEX_API_KEY and run the command again"

_ROUTES = {
    "W": "works",
    "A": "authors",
    "I": "institutions",
    "F": "funders",
    "S": "sources",
    "C": "concepts",
    "T": "topics",
}
# Each of these means something inside a filter.
_FILTER_SYNTAX = re.compile(r'[,|+":!\s]')


class OpenAlex(Service):
    """The client for OpenAlex's entities, which also tracks the day's remaining credits."""

    name, title = "openalex", "OpenAlex"
    page_size = batch_size = 100
    batch_bytes = 7600  # the request line may have 8,190

    def __init__(self) -> None:
        key = secret("OPENALEX_API_KEY")
        self.has_key = bool(key)
        self.credits_left: int | None = None
        self.credits_a_day: int | None = None
        super().__init__(
            "SCHOLARGRAPH_OPENALEX_URL",
            "https://api.openalex.org",
            Pacer({"any": 30 if key else 10}, concurrency=4),
            {"authorization": f"Bearer {key}"} if key else {},
        )

    def observe(self, response: httpx.Response, lane: str) -> None:
        # These headers count the day's credits. Only a refusal tells how many requests a second are allowed.
        left = number(response.headers.get("x-ratelimit-remaining"))
        limit = number(response.headers.get("x-ratelimit-limit"))
        if left is not None and limit is not None:
            self.credits_left, self.credits_a_day = int(left), int(limit)
        if response.status_code == 429:
            self.pacer.adjust(lane, number(error_body(response).get("perSecondLimit")), None)

    def judge(self, response: httpx.Response) -> None:
        status, said = response.status_code, self.error_text(response)
        if status in (403, 429) and "plan upgrade" in said.lower():
            raise PlanRequired(f"OpenAlex keeps this filter for paid plans ({said})")
        if status == 429 and error_body(response).get("reason") == "daily_budget":
            hint = "" if self.has_key else " A free key in $OPENALEX_API_KEY gives ten times as much."
            raise Stopped(f"Today's OpenAlex budget is spent.{hint} It is renewed at midnight UTC")
        if status == 401 and self.has_key:
            raise Stopped("OpenAlex does not accept $OPENALEX_API_KEY. Correct it, or unset it")
        if status == 400 and "cursor" in said.lower() and response.url.params.get("cursor", "*") != "*":
            raise BadCursor("OpenAlex no longer knows the cursor")
        super().judge(response)

    def can_continue(self, position: str) -> bool:
        """Whether a list can resume from this position.

        Paging is by cursor with an API key and by page number without, so a position from before a key was
        set, or unset, is of the wrong sort.
        """
        return not position or position.startswith("cursor:") == self.has_key

    def page(self, listing: Listing, position: str, size: int, since: str | None) -> Page:
        parameters = {**_query_parameters(listing.filter, listing.search, since), "per_page": str(size)}
        place = position.partition(":")[2]
        if self.has_key:
            records, total, cursor = self.get(
                "works", {**parameters, "cursor": place or "*"}, "any", _results
            )
            following = f"cursor:{cursor}" if cursor and records else None
        else:
            page = int(place or 1)
            records, total, _ = self.get("works", {**parameters, "page": str(page)}, "any", _results)
            is_last = len(records) < size or page * size >= total or (page + 1) * size > MOST_WITHOUT_KEY
            following = None if is_last else f"page:{page + 1}"
        return Page(records, total, following, len(records) >= size)

    def count(self, listing: Listing) -> Count:
        sample = {"per_page": str(self.page_size), "select": "id,referenced_works"}
        parameters = _query_parameters(listing.filter, listing.search, None) | sample
        works, total = self.get("works", parameters, "any", _selected)
        cited = {id for work in works for id in work.referenced_works or ()}
        return Count(total, len(cited) / max(1, len(works)))

    def dois_of(self, wanted: list[str]) -> dict[str, str | None]:
        """Fetch only the DOI of each of these works, by its key. Those that are not found are left out."""
        parameters = {
            "filter": "ids.openalex:" + "|".join(map(keys.value, wanted)),
            "select": "id,doi",
            "per_page": str(self.page_size),
            "corpus": "all",
        }
        works, total = self.get("works", parameters, "any", _selected)
        found = {keys.openalex(work.id) or "": work.doi for work in works}
        if len(works) < total or not found.keys() <= set(wanted):
            raise FetchError("OpenAlex did not answer for the ids that it was asked for")
        return found

    def batch(self, wanted: list[str], since: str | None) -> list[bytes]:
        is_doi = wanted[0].startswith("doi:")
        filter = ("doi:" if is_doi else "ids.openalex:") + "|".join(map(keys.value, wanted))
        route = "works" if is_doi else _ROUTES[keys.value(wanted[0])[0]]
        parameters = {"filter": filter, "per_page": str(self.page_size)}
        # Without this, lists of works lack most datasets. The other routes refuse it.
        if route == "works":
            parameters["corpus"] = "all"
        records, total, _ = self.get(route, parameters, "any", _results)
        if len(records) >= total:
            return records
        if len(wanted) == 1 or len(records) < self.page_size:
            raise FetchError(f"OpenAlex sent {len(records)} of the {total} that it announced for a batch")
        half = len(wanted) // 2  # one DOI can be on several records, so a full batch can overflow its page
        return self.batch(wanted[:half], since) + self.batch(wanted[half:], since)

    def single(self, key: str, route: str | None = None) -> bytes:
        if key.startswith("openalex:"):
            path = f"{_ROUTES[keys.value(key)[0]]}/{keys.value(key)}"
        else:
            # An identifier with a prefix, as in doi:10.1/x, is free. Its whole URL has been billed as a list.
            path = f"{route or 'works'}/{keys.scheme(key)}:{path_segment(keys.value(key))}"
        return self.get(path, {}, "any", _record)

    def can_batch(self, key: str) -> bool:
        return not key.startswith("pmid:") and not _FILTER_SYNTAX.search(keys.value(key))

    def may_be_alias(self, key: str) -> bool:
        return key.startswith("openalex:")

    def ask_budget(self) -> None:
        """Ask for the day's remaining credits, unless a response has already given them."""
        if self.credits_left is None:
            with suppress(FetchError):
                self.get("rate-limit", {}, "any", bytes)


def _query_parameters(filter: str, search: str, since: str | None) -> dict[str, str]:
    changed_since = f"from_updated_date:{since}" if since else ""
    filters = ",".join(part for part in (filter, changed_since) if part)
    return {name: value for name, value in (("filter", filters), ("search", search)) if value}


def _record(body: bytes) -> bytes:
    """Return the body unchanged. Raises ValueError unless it is an object with an id."""
    value_of(members(body).get("id"), str)
    return body


class _Selected(msgspec.Struct):
    """A work with only the fields that `select` asked for."""

    id: str
    doi: str | None = None
    referenced_works: list[str] | None = None


def _selected(body: bytes) -> tuple[list[_Selected], int]:
    """Parse a page of works that have only some fields into those works and the list's total."""
    records, total, _ = _results(body)
    return [msgspec.json.decode(record, type=_Selected) for record in records], total


def _results(body: bytes) -> tuple[list[bytes], int, str | None]:
    """Parse a page of results into its records, the list's total and the next cursor."""
    response = members(body)
    meta = members(response.get("meta", b""))
    return (
        elements(response.get("results")),
        value_of(meta.get("count"), int),
        value_of(meta.get("next_cursor"), str | None),
    )
