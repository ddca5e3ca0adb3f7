"""The steps of merging, as shuffles: first the works, and then everything that merged works mention."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import msgspec

from scholargraph.cluster.described import Counted, described_rows, flags_of
from scholargraph.cluster.identity import Resolved
from scholargraph.cluster.lookups import answers_in, as_dict, look_up, questions
from scholargraph.cluster.output import Output, Written
from scholargraph.cluster.tables import Rows, Table, Tables, by_key, pairs, rows
from scholargraph.model.descriptions import WATCH, Work
from scholargraph.model.findings import Finding
from scholargraph.model.keys import MAY_HIDE_DOI
from scholargraph.model.links import linked_keys
from scholargraph.rdf.iris import term_of
from scholargraph.rdf.works import citation_count_line
from scholargraph.resolve.context import Context
from scholargraph.resolve.merge import kind_of
from scholargraph.transform.encoding import OWN_WORK, Encoded, decode_description, encode, is_loaded
from scholargraph.transform.entities import MergeInput, build
from scholargraph.transform.settings import Settings

# Each row of an entity is one of its aliases or one of its descriptions.
_decode_member = msgspec.msgpack.Decoder(str | Counted).decode
_IS_PUBLICATION = b""
_NO_DOI = "!"  # goes before a key, to ask whether its work is known to have no DOI


@dataclass(frozen=True)
class Shared:
    """What every task that writes entities needs."""

    output: Output
    settings: Settings


class _Entity(NamedTuple):
    key: str
    aliases: list[str]
    described: list[Counted]


class MergedWorks(NamedTuple):
    """What merging the works leaves for merging the rest."""

    entities: Table
    """The aliases and descriptions of every entity, by its canonical key."""
    known: Table
    """What a context is made from: the aliases, the watched works that are loaded, and those with no DOI."""
    mentions: Table
    written: list[Written]


def write_works(
    tables: Tables, described: Table, resolved: Resolved, shared: Shared, own: object
) -> MergedWorks:
    """Write the works and their citation counts.

    `described` must be shuffled. `own` stands for the lines of the user's own RDF.
    """
    numbers, aliases = range(tables.partitions), resolved.aliases
    entities = tables.shuffle(
        tables.step(_by_entity, described, aliases), tables.step(_alias_members, aliases)
    )
    known = tables.shuffle(
        aliases, tables.step(_loaded, entities), tables.step(_marked, resolved.without_doi)
    )
    answers = look_up(tables, tables.step(_ask_for_works, entities), known)
    writing = tables.step(_write_works, entities, answers, numbers, shared=shared, own=own)
    mentions, citations, works = tables.split(writing, 3)
    counts = tables.step(_write_counts, tables.shuffle(citations), numbers, shared=shared, own=own)
    mentions = tables.shuffle(tables.step(_by_entity, tables.shuffle(mentions), aliases))
    return MergedWorks(entities, known, mentions, tables.gather("Merging works", works + counts))


def write_things(tables: Tables, works: MergedWorks, shared: Shared, own: object) -> list[Written]:
    """Write every entity that is no work."""
    answers = look_up(tables, tables.step(_ask_for_things, works.entities, works.mentions), works.known)
    numbers = range(tables.partitions)
    things = tables.step(
        _write_things, works.entities, works.mentions, answers, numbers, shared=shared, own=own
    )
    return tables.gather("Merging people, organisations and subjects", things)


def _by_entity(described: Rows, aliases: Rows) -> Rows:
    canonical = as_dict(aliases)
    return rows((canonical.get(key, key), value) for key, value in pairs(described))


def _alias_members(aliases: Rows) -> Rows:
    return rows((canonical, encode(key)) for key, canonical in as_dict(aliases).items())


def _entities(*partitions: Rows) -> Iterator[_Entity]:
    members: dict[str, list[str | Counted]] = {}
    for partition in partitions:
        for key, some in by_key(partition, _decode_member).items():
            members.setdefault(key, []).extend(some)
    for key in sorted(members):
        found = members.pop(key)
        counts: Counter[Encoded] = Counter()
        for one in found:
            if isinstance(one, Counted):
                counts[one.encoded] += one.count
        described = [Counted(encoded, counts[encoded]) for encoded in sorted(counts, key=lambda one: one[:2])]
        if described:
            yield _Entity(key, sorted(one for one in found if isinstance(one, str)), described)


def _is_work(entity: _Entity) -> bool:
    """Say whether an entity's own record makes it a work. Then no mention can change it."""
    are_own = [flags & OWN_WORK for flags in flags_of(entity.described)]
    if not any(are_own):
        return False
    return all(are_own) or kind_of(decode_description(one.encoded.body) for one in entity.described) is Work


def _works(entities: Rows) -> Iterator[_Entity]:
    return filter(_is_work, _entities(entities))


def _things(entities: Rows, mentions: Rows) -> Iterator[_Entity]:
    return (entity for entity in _entities(entities, mentions) if not _is_work(entity))


def _loaded(entities: Rows) -> Rows:
    """Make a row for each key of each loaded work, as a watching work will ask for it."""
    loaded = (one for one in _entities(entities) if is_loaded(flags_of(one.described)))
    return rows((WATCH + key, one.key.encode()) for one in loaded for key in (one.key, *one.aliases))


def _marked(without_doi: Rows) -> Rows:
    return rows((_NO_DOI + key, b"") for key, _ in pairs(without_doi))


def _links(entities: Iterable[_Entity]) -> Iterator[str]:
    for entity in entities:
        for one in entity.described:
            if one.encoded.links:
                yield from linked_keys(decode_description(one.encoded.body))


def _ask_for_works(entities: Rows) -> Rows:
    links = set(_links(_works(entities)))
    return questions(chain(links, (_NO_DOI + key for key in links if key.startswith(MAY_HIDE_DOI))), entities)


def _ask_for_things(entities: Rows, mentions: Rows) -> Rows:
    return questions(_links(_things(entities, mentions)), entities if len(entities) else mentions)


class _Building:
    """Builds and writes one partition's entities, and collects what they mention and cite."""

    def __init__(self, answers: Rows, shared: Shared, own: frozenset[str]) -> None:
        found = answers_in(answers)
        loaded = {canonical for key, canonical in found.items() if key.startswith(WATCH)}
        without_doi = {key.removeprefix(_NO_DOI) for key in found if key.startswith(_NO_DOI)}
        self._context = Context(found, loaded=loaded, without_doi=without_doi)
        self._shared, self._own = shared, own
        self._findings: list[Finding] = []
        self._totals: Counter[str] = Counter()
        self.mentions: Counter[Encoded] = Counter()
        self.cited: Counter[str] = Counter()
        self.publications: list[str] = []

    def write(self, name: str, entities: Iterable[_Entity]) -> Written:
        written = Written()
        self._shared.output.write_part(name, map(self._lines, entities), written)
        self._shared.output.write_findings(name, self._findings, written)
        written.report.totals = self._totals
        return written

    def _lines(self, entity: _Entity) -> list[str]:
        given = MergeInput(
            entity.key, entity.aliases, [(one.encoded.body, one.count) for one in entity.described]
        )
        built = build(given, self._context, self._shared.settings)
        self._findings += built.findings
        for name, count in built.totals.items():
            self._totals[name] += count
        if "publications" in built.totals:
            self.publications.append(entity.key)
            self.mentions.update(built.mentions.values())
            self.cited.update(built.cites)
        return _not_among(self._own, built.lines)


def _not_among(own: frozenset[str], lines: list[str]) -> list[str]:
    """Leave out the user's own lines, and sort the rest, since a worker's sets have an order of their own."""
    return sorted(set(lines) - own if own else lines)


def _write_works(
    entities: Rows, answers: Rows, number: int, *, shared: Shared, own: frozenset[str]
) -> tuple[Rows, Rows, Written]:
    building = _Building(answers, shared, own)
    written = building.write(f"works-{number:05}", _works(entities))
    citations = chain(
        ((key, b"%d" % count) for key, count in building.cited.items()),
        ((key, _IS_PUBLICATION) for key in building.publications),
    )
    return described_rows(building.mentions), rows(citations), written


def _write_things(
    entities: Rows, mentions: Rows, answers: Rows, number: int, *, shared: Shared, own: frozenset[str]
) -> Written:
    return _Building(answers, shared, own).write(f"things-{number:05}", _things(entities, mentions))


def _write_counts(citations: Rows, number: int, *, shared: Shared, own: frozenset[str]) -> Written:
    lines = [
        citation_count_line(term_of(key, shared.settings.base_iri), sum(map(int, filter(None, counts))))
        for key, counts in by_key(citations, bytes).items()
        if _IS_PUBLICATION in counts
    ]
    written = Written()
    shared.output.write_part(f"counts-{number:05}", [_not_among(own, lines)], written)
    written.report.totals = {"triples": len(lines)}
    return written
