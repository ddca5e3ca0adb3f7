"""The sources. To add one, write its folder and name it here."""

from collections.abc import Collection
from functools import cache
from importlib import import_module

from scholargraph.loaders.source import Attribution, Role, Source

# A record belongs to the first source that recognises it.
_FOLDERS = (
    "bibliographies",
    "pubmed",
    "datacite",
    "csl",
    "crossref",
    "openalex",
    "ror",
    "corrections",
)

SOURCES: tuple[Source, ...] = tuple(
    exported
    for name in _FOLDERS
    for exported in vars(import_module(f"scholargraph.loaders.{name}")).values()
    if isinstance(exported, Source)
)
BY_NAME = {source.name: source for source in sorted(SOURCES, key=lambda source: source.rank)}
"""The sources by name, best first."""
_UNRANKED = 1 + max(source.rank for source in SOURCES)


def rank_of(name: str, record: str = "") -> int:
    """Return the rank of a source, or of one record of it. What is no source, such as a match, comes last."""
    source = BY_NAME.get(name)
    if source is None:
        return _UNRANKED
    for start, rank in source.ranks_by_id.items():
        if record.startswith(start, len(name) + 1):
            return rank
    return source.rank


@cache
def is_aggregator(name: str) -> bool:
    return name in BY_NAME and BY_NAME[name].role is Role.AGGREGATOR


@cache
def only_fills_gaps(name: str) -> bool:
    """Say whether a source's works come from the user's files, or are copies."""
    source = BY_NAME.get(name)
    return source is not None and source.role in (Role.USER_FILE, Role.COPY) and "work" in source.loaders


@cache
def is_copy(name: str) -> bool:
    return name in BY_NAME and BY_NAME[name].role is Role.COPY


@cache
def standing_of(name: str) -> int:
    """Return how far a source's mentions are believed: 0, 1 or 2. None outvotes one with a lower number."""
    return 2 if only_fills_gaps(name) else int(name in BY_NAME and BY_NAME[name].role is Role.INDEX)


def title_of(name: str) -> str:
    """Return a source's name for people. One that is not registered has only its name."""
    return BY_NAME[name].title if name in BY_NAME else name


def credited(names: Collection[str]) -> list[Attribution]:
    """List the credit of each of these sources that asks for one."""
    return sorted({source.credit for source in SOURCES if source.credit and source.name in names})


def sources_of_works() -> list[str]:
    """List the names that `kg:source` can have."""
    return [name for name, source in BY_NAME.items() if "work" in source.loaders]


def sources_of_records() -> list[str]:
    """List the sources whose records `load` reads and `remove` takes out. Corrections have a command."""
    return [name for name, source in BY_NAME.items() if "correction" not in source.loaders]
