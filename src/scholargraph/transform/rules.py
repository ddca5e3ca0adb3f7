"""The rules that made a graph: everything but its inputs that decides its triples.

An update must equal a rebuild, so a store whose graph was made by other rules is rebuilt first.
"""

import json
import unicodedata
from functools import cache

from scholargraph.loaders import registry
from scholargraph.transform.settings import Settings

RULES_VERSION = 2
"""Raise this when the same inputs give other triples, findings, matches, search words or index tables.

tests/transform/test_rules.py fails if they change while it does not.
"""

# The libraries that decide values, each with the number of parts of its version that count.
_LIBRARIES = {
    "ftfy": 3,
    "msgspec": 2,
    "pycountry": 3,
    "pyoxigraph": 2,
    "rapidfuzz": 3,
    "bibtexparser": 2,
    "pylatexenc": 2,
    "rispy": 2,
}
_ONLY_FOR_LINKING = "rapidfuzz"
_VERSION = "the version of scholargraph's rules"


def rules_of(settings: Settings) -> str:
    """Describe the rules of this installation with these settings, as a manifest keeps them."""
    return json.dumps(
        {
            _VERSION: RULES_VERSION,
            "the list of sources": " ".join(registry.BY_NAME),
            "the base IRI": settings.base_iri,
            "what is omitted": " ".join(settings.omit) or "nothing",
            "Python's Unicode data": unicodedata.unidata_version,  # which decides how text folds
            **_library_versions(),
        }
    )


def change_of_rules(recorded: str, settings: Settings, *, is_linking: bool) -> str | None:
    """Say how the rules differ from those that a manifest records, or return None if they do not."""
    if not recorded.startswith("{"):  # the first release recorded a hash
        return "it was built by an earlier release of scholargraph"
    old, new = json.loads(recorded), json.loads(rules_of(settings))
    for name, value in new.items():
        if old.get(name) != value and (is_linking or name != _ONLY_FOR_LINKING):
            return f"{name} has changed from {old.get(name)} to {value}"
    return None


@cache
def _library_versions() -> dict[str, str]:
    from importlib.metadata import version  # slow to import

    return {name: ".".join(version(name).split(".")[:parts]) for name, parts in _LIBRARIES.items()}
