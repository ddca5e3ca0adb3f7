"""Reading a profile: one of the folders beside this file, or one of the user's."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import BlankNode, NamedNode, Variable

from scholargraph.algebra.cursor import Unreadable
from scholargraph.algebra.parser import parse_query
from scholargraph.algebra.tokens import keywords, tokens
from scholargraph.algebra.tree import PathPattern, Query, Triple, Values
from scholargraph.algebra.walking import descendants
from scholargraph.errors import InputError, UsageError
from scholargraph.rdf.iris import DEFAULT_BASE
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.store.manifest import DERIVED_FOLDER, PROFILES_FILE

BUILT_IN = ("bibo", "opencitations", "vivo")
_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,63}", re.ASCII)
_OF_EVERY_MODEL = (PREFIXES["rdf"], PREFIXES["rdfs"])
_UNREPEATABLE = {"SERVICE", "NOW", "RAND", "UUID", "STRUUID", "BNODE"}


class Profile(NamedTuple):
    """A model of the graph, as the queries that make its triples."""

    name: str
    queries: Mapping[str, str]
    """The text of each CONSTRUCT, by its file's name."""

    def prefixes(self) -> dict[str, str]:
        """Return the prefixes that its queries declare, other than those that every query has."""
        declared = {
            name.text[:-1]: iri.text[1:-1]
            for text in self.queries.values()
            for name, iri in pairwise(tokens(text))
            if name.kind == "name" and iri.kind == "iri" and _is_declaration(text, name.start)
        }
        return {name: iri for name, iri in declared.items() if name not in PREFIXES and ":" in iri}

    def terms(self) -> set[str]:
        """Return the IRIs of the classes and properties that it adds to the graph.

        These are the IRIs in its queries, other than those that any of them, or any built-in profile's,
        looks for in the graph.
        """
        named = {iri.value for text in self.queries.values() for iri in descendants(_tree(text), NamedNode)}
        for profile in (self, *map(built_in, BUILT_IN)):
            for text in profile.queries.values():
                named -= _read_by(text)
        return {iri for iri in named if not iri.startswith(_OF_EVERY_MODEL)}


@cache
def _tree(text: str) -> Query:
    return parse_query(text, PREFIXES, DEFAULT_BASE)


@cache
def _read_by(text: str) -> set[str]:
    """Find the IRIs that a query looks for: those in its patterns, and those that VALUES puts there."""
    select = _tree(text).select
    patterns = (*descendants(select, Triple), *descendants(select, PathPattern))
    variables = set(descendants(patterns, Variable))
    listed = [
        row[place]
        for values in descendants(select, Values)
        for place, variable in enumerate(values.variables)
        if variable in variables
        for row in values.rows
    ]
    return {iri.value for iri in descendants((*patterns, *listed), NamedNode)}


def _is_declaration(text: str, start: int) -> bool:
    return text[:start].rstrip().upper().endswith("PREFIX")


@cache
def built_in(name: str) -> Profile:
    return _read_folder(Path(__file__).with_name(name))


def find_profile(given: str, known: Mapping[str, Profile]) -> Profile:
    """Return the profile that the user means.

    `given` is tried as a built-in profile's name, then as a folder, and then as the name of a `known` one.
    """
    if given in BUILT_IN:
        return built_in(given)
    folder = Path(given).expanduser().absolute()
    if given and folder.is_dir():
        profile = _read_folder(folder.resolve())
        _check(profile, folder)
        return profile
    if given in known:
        return known[given]
    choices = ", ".join(dict.fromkeys((*BUILT_IN, *known)))
    raise UsageError(
        f"{given!r} is neither a profile nor a folder. Choose {choices} or a folder of .rq files."
    )


def published(generation: Path) -> dict[str, Profile]:
    """Return the profiles that a generation holds."""
    with suppress(FileNotFoundError):
        kept = json.loads((generation / DERIVED_FOLDER / PROFILES_FILE).read_bytes())
        return {name: Profile(name, queries) for name, queries in kept.items()}
    return {}


def _read_folder(folder: Path) -> Profile:
    from scholargraph.formats.text import read_text  # which a query's worker need not import

    files = sorted(
        path for path in folder.iterdir() if path.suffix in (".rq", ".sparql") and path.name[0] != "."
    )
    return Profile(folder.name, {path.name: read_text(path) for path in files})


def _check(profile: Profile, folder: Path) -> None:
    """Refuse a profile that has a bad name, cannot be run, or would not give the same triples each time."""
    if profile.name in BUILT_IN or not _NAME.fullmatch(profile.name):
        raise UsageError(
            f"A profile takes its folder's name, and {profile.name!r} cannot be one. Use letters, digits, "
            f"- and _, and none of {', '.join(BUILT_IN)}."
        )
    if not profile.queries:
        raise InputError(f"{folder} has no .rq files. Put the profile's CONSTRUCT queries there.")
    for name, text in profile.queries.items():
        try:
            query = _tree(text)
        except Unreadable as error:
            raise InputError(
                f"{folder / name} cannot be used: {error}. Try it with `scholargraph query`, and mend it."
            ) from None
        if query.form != "CONSTRUCT" or query.dataset:
            raise InputError(f"{folder / name} must be a CONSTRUCT query, with no FROM.")
        if unrepeatable := sorted(_UNREPEATABLE.intersection(keywords(text))):
            raise InputError(
                f"{folder / name} has {unrepeatable[0]}, but a profile must follow from the graph alone. "
                "Take it out."
            )
        if any(descendants(query.template, BlankNode)):
            raise InputError(
                f"{folder / name} makes blank nodes, which would differ each time. Give each an IRI, as in "
                "BIND(IRI(CONCAT(STR(<id/note/>), MD5(STR(?work)))) AS ?note)."
            )
