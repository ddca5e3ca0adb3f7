"""Signatures: each authorship with what could tell whose it is."""

from collections.abc import Callable, Iterator
from zlib import crc32

import msgspec
from msgspec import Struct

from scholargraph.cleaning.text import fold
from scholargraph.joining.names import Name, name_of
from scholargraph.linking.words import address_words
from scholargraph.resolve.context import Context
from scholargraph.resolve.entities import Author, WorkEntity
from scholargraph.resolve.joins import is_unidentified

# These limits keep a signature small, however many authors or references its work has.
_NEIGHBOURS = 10
_REFERENCES = 80
_WORDS = 24

_STEM = 7  # letters
_EMPTY_WORDS = frozenset(
    word[:_STEM]
    for word in """
    the and for with from into over under between among during after before through via versus its their
    this that these what when how why who which are not can may more than use using used based towards toward
    new novel study studies analysis approach method methods model models system systems effect effects
    evaluation case cases report review results role application applications design development performance
    efficient patient patients treatment clinical human data high low two three first part reply editor
    editorial introduction preface comment response correction erratum letter note research associated
    title work paper article
    """.split()
)


class Signature(Struct, frozen=True, array_like=True, gc=False):
    """One authorship."""

    work: str
    position: int
    name: Name
    person: str | None
    """Who a source or a correction says that it is."""
    year: int | None
    coauthors: tuple[Name, ...]
    institutions: tuple[str, ...]
    address: tuple[str, ...]
    """The telling words of its affiliations."""
    venue: str | None
    title: tuple[str, ...]
    """The stems of the title's telling words."""
    references: tuple[int, ...]
    """The `checksum` of works that it cites."""


decode_signature: Callable[[bytes], Signature] = msgspec.msgpack.Decoder(Signature).decode


def checksum(key: str) -> int:
    """Return a small number that stands for a work's key in a signature."""
    return crc32(key.encode())


def signatures_of(entity: WorkEntity, context: Context) -> Iterator[Signature]:
    """Describe each author of a work who is a person with a name, and whom matching may use."""
    work = entity.work
    names = [name_of(author.printed or author.person, author.byline) for author in entity.authors]
    stems = (
        word[:_STEM].rstrip("s")
        for word in fold(work.title or "").split()
        if word[:_STEM] not in _EMPTY_WORDS
    )
    title = tuple(dict.fromkeys(stem for stem in stems if len(stem) > 2 and not stem.isdigit()))[:_WORDS]
    references = tuple(sorted(map(checksum, (*work.cites, *entity.unresolved_references)))[:_REFERENCES])
    is_published = work.venue and work.venue.kind != "repository"
    for place, (author, name) in enumerate(zip(entity.authors, names, strict=True)):
        if name is None or not (author.person.keys or is_unidentified(author)):
            continue
        near = (*names[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1], names[0], names[-1])
        yield Signature(
            entity.key,
            position=place + 1,
            name=name,
            person=context.of(author.person) if author.person.keys else None,
            year=work.year,
            coauthors=tuple(sorted({other for other in near if other and other.short != name.short})),
            institutions=tuple(sorted(set(map(context.of, author.institutions)))),
            address=_address(author),
            venue=context.of(work.venue) if work.venue and is_published else None,
            title=title,
            references=references,
        )


def _address(author: Author) -> tuple[str, ...]:
    words = (word for text in sorted(author.affiliations) for word in address_words(text))
    return tuple(dict.fromkeys(word for word in words if len(word) > 1))[:_WORDS]
