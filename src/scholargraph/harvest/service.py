"""What a harvest needs of a service that has works."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec

from scholargraph.harvest.client import Client

_members = msgspec.json.Decoder(dict[str, msgspec.Raw])
_elements = msgspec.json.Decoder(list[msgspec.Raw])


class Page(NamedTuple):
    """One page of a listing's records, with the total that the service announces for the listing."""

    records: list[bytes]
    total: int
    next: str | None
    """The position of the following page; None at the end."""
    is_full: bool


class Count(NamedTuple):
    """The size of a listing."""

    works: int
    cited_ids: float | None = None
    """How many distinct OpenAlex ids the works of its first page cite, divided by their number."""


class Listing(NamedTuple):
    """One filter and search, whose works a service gives in pages."""

    service: str
    filter: str
    search: str = ""
    only: tuple[str, ...] = ()
    """A role and then ROR ids, one of which a record must name in that role to be kept.

    Crossref's filter cannot tell an affiliation from a funder, so each record is checked when it arrives.
    """
    funders: tuple[str, ...] = ()
    """Funder IDs, one of which a record must name. DataCite cannot ask for an affiliation and a funder."""
    years: tuple[int, ...] = ()
    """The first and the last year that a record may have. DataCite cannot ask for an open range."""


class Service(Client, ABC):
    """A client for a service that can list works and look records up by key."""

    page_size: int
    batch_size: int
    batch_bytes: int
    """How many bytes a batch's identifiers may take up in a URL."""

    @abstractmethod
    def page(self, listing: Listing, position: str, size: int, since: str | None) -> Page:
        """Fetch the page of a listing at this position. The first page's position is the empty string."""

    @abstractmethod
    def count(self, listing: Listing) -> Count:
        """Ask how many works a listing has."""

    @abstractmethod
    def batch(self, wanted: list[str], since: str | None) -> list[bytes]:
        """Fetch the records of several keys of one kind. Those that are not found are left out."""

    @abstractmethod
    def single(self, key: str) -> bytes:
        """Fetch one key's record, by a request of its own."""

    @abstractmethod
    def can_batch(self, key: str) -> bool:
        """Say whether this key can be asked for in a batch's filter."""

    @abstractmethod
    def may_be_alias(self, key: str) -> bool:
        """Say whether a key that a batch lacks may be an alias, which only a single request follows."""

    def first_batch(self, wanted: Iterable[str]) -> list[str]:
        """Take as many keys from the start of `wanted` as one request can carry."""
        batch: list[str] = []
        size = 0
        for key in wanted:
            size += len(quote(key, safe="")) + 3
            if batch and (size > self.batch_bytes or len(batch) == self.batch_size):
                break
            batch.append(key)
        return batch


def members(body: bytes) -> dict[str, bytes]:
    """Split a JSON object into its members, each as it was written. Raises ValueError for other JSON."""
    try:
        return {name: bytes(raw) for name, raw in _members.decode(body).items()}
    except msgspec.DecodeError:  # msgspec refuses half a surrogate pair, which must not lose the page
        return {name: json.dumps(value).encode() for name, value in _expect(json.loads(body), dict).items()}


def elements(body: bytes | None) -> list[bytes]:
    """Split a JSON array into its elements, each as it was written. Raises ValueError for other JSON."""
    try:
        return [bytes(raw) for raw in _elements.decode(body or b"")]
    except msgspec.DecodeError:
        return [json.dumps(value).encode() for value in _expect(json.loads(body or b""), list)]


def value_of(body: bytes | None, kind: Any) -> Any:
    """Parse a JSON value, with None read as null. Raises ValueError unless it is of this type."""
    return _expect(json.loads(body or b"null"), kind)


def _expect(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError("not the expected JSON")
    return value


def path_segment(text: str) -> str:
    """Escape text, slashes included, so that it is one segment of a URL's path."""
    return quote(text, safe="")
