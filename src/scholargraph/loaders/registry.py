"""The sources. To add one, write its folder and name it here."""

from functools import cache
from importlib import import_module

from scholargraph.loaders.source import Credit, Role, Source

# A record belongs to the first source that recognises it.
_FOLDERS = (
    "csl",
    "crossref",
    "openalex",
    "ror",
    "corrections",
)

SOURCES: tuple[Source, ...] = tuple(import_module(f"scholargraph.loaders.{name}").SOURCE for name in _FOLDERS)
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


def title_of(name: str) -> str:
    """Return a source's name for people. One that is not registered has only its name."""
    return BY_NAME[name].title if name in BY_NAME else name


def credited() -> list[Credit]:
    """List the credit of each source that asks for one."""
    return sorted(source.credit for source in SOURCES if source.credit)


def sources_of_works() -> list[str]:
    """List the names that `kg:source` can have."""
    return [name for name, source in BY_NAME.items() if "work" in source.loaders]


def sources_of_records() -> list[str]:
    """List the sources whose records `load` reads and `remove` takes out. Corrections have a command."""
    return [name for name, source in BY_NAME.items() if "correction" not in source.loaders]
