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
    records: list[bytes]
    total: int
    next: str | None
    """The position of the following page; None at the end."""
    is_full: bool


class Listing(NamedTuple):
    """One question that a service answers in pages."""

    service: str
    filter: str
    search: str = ""
    only: tuple[str, ...] = ()
    """A role and ROR ids: Crossref's filter cannot tell an affiliation from a funder, so we must."""


class Service(Client, ABC):
    page_size: int
    batch_size: int
    batch_bytes: int
    """The most that a batch's identifiers may take in a URL."""

    @abstractmethod
    def page(self, listing: Listing, position: str, size: int, since: str | None) -> Page:
        """The first page's position is ""."""

    @abstractmethod
    def count(self, listing: Listing) -> int: ...

    @abstractmethod
    def batch(self, wanted: list[str], since: str | None) -> list[bytes]:
        """The records of those keys that it finds. They are all of one kind."""

    @abstractmethod
    def single(self, key: str) -> bytes: ...

    @abstractmethod
    def can_batch(self, key: str) -> bool: ...

    @abstractmethod
    def may_hide(self, key: str) -> bool:
        """Whether a key that a batch lacks may be an alias, which only a single request follows."""

    def first_batch(self, wanted: Iterable[str]) -> list[str]:
        """As many as one request can carry."""
        batch: list[str] = []
        size = 0
        for key in wanted:
            size += len(quote(key, safe="")) + 3
            if batch and (size > self.batch_bytes or len(batch) == self.batch_size):
                break
            batch.append(key)
        return batch


def members(body: bytes) -> dict[str, bytes]:
    """An object's members, each as it was written. Raises ValueError if it is not one."""
    try:
        return {name: bytes(raw) for name, raw in _members.decode(body).items()}
    except msgspec.DecodeError:  # half a surrogate pair, perhaps, which must not cost the page
        return {name: json.dumps(value).encode() for name, value in _expect(json.loads(body), dict).items()}


def elements(body: bytes | None) -> list[bytes]:
    try:
        return [bytes(raw) for raw in _elements.decode(body or b"")]
    except msgspec.DecodeError:
        return [json.dumps(value).encode() for value in _expect(json.loads(body or b""), list)]


def value_of(body: bytes | None, kind: Any) -> Any:
    return _expect(json.loads(body or b"null"), kind)


def _expect(value: Any, kind: Any) -> Any:
    if not isinstance(value, kind):
        raise ValueError("not the expected JSON")
    return value


def path_segment(text: str) -> str:
    return quote(text, safe="")
