"""Bibliometric networks among some works."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.cleaning.countries import country_name
from scholargraph.errors import DamagedArchiveError, UsageError
from scholargraph.export import network_links
from scholargraph.export.cited_works import CitedWork, from_references, printed_references
from scholargraph.export.network_links import Links, Lists
from scholargraph.export.network_nodes import Node, bare_id, with_means, work_nodes
from scholargraph.export.text_references import is_from_files, with_text_references
from scholargraph.rdf import stored
from scholargraph.rdf.namespaces import PREFIXES

_OF_WORKS = ("citation", "co-citation", "coupling")
_OF_AUTHORS = {"coauthorship": "authors", "institutions": "institutions", "countries": "countries"}
"""The networks of collaboration, each with the word for its nodes."""
_OF_KEYWORDS = {"keywords": "prism:keyword", "index-keywords": "kg:indexKeyword"}
NETWORKS = ("coauthorship", *_OF_WORKS, "institutions", "countries", "topics", *_OF_KEYWORDS)
COUNTINGS = ("full", "fractional")


class Network(NamedTuple):
    """A network's nodes, heaviest first, and the weighted edges between them."""

    nodes: list[Node]
    edges: list[tuple[int, int, float]]
    """Each edge's source and target, as positions in `nodes`, and its strength."""
    is_directed: bool
    is_fractional: bool
    weight: str
    """What a node's weight counts."""
    notes: list[str]


class NetworkOptions(NamedTuple):
    """Which network to build. A limit of 0 means no limit."""

    kind: str
    counting: str
    most_nodes: int
    most_authors: int

    def check(self) -> None:
        """Raise UsageError if an option is unknown, or does not suit the network."""
        if self.kind not in NETWORKS:
            raise UsageError(f"{self.kind!r} is not a network. Choose one of {', '.join(NETWORKS)}.")
        if self.counting not in COUNTINGS:
            raise UsageError(f"{self.counting!r} is not a way of counting. Choose {' or '.join(COUNTINGS)}.")
        if self.is_fractional and self.kind == "citation":
            raise UsageError("A citation joins just two works, so that network has no fractional counting.")
        if min(self.most_nodes, self.most_authors) < 0:
            raise UsageError("A network's limits are whole numbers, with 0 for no limit.")

    @property
    def is_fractional(self) -> bool:
        return self.counting == "fractional"


def build_network(store: Store, archive: Path, works: Sequence[str], options: NetworkOptions) -> Network:
    """Build a network among these works. The archive has the references that name cited works."""
    options.check()
    if options.kind in _OF_WORKS:
        return _of_works(store, archive, sorted(works), options)
    return _of_members(store, sorted(works), options)


def _of_members(store: Store, works: list[str], options: NetworkOptions) -> Network:
    """Link the people, institutions, countries or subjects that are on a work together."""
    kind, notes = options.kind, []
    lists, make_node = (_keywords if kind in _OF_KEYWORDS else _members)(store, works, kind)
    if without := [work for work, members in lists.items() if not members]:
        notes.append(
            f"Works with no known {_OF_AUTHORS.get(kind, kind.replace('-', ' '))}: {len(without):,} of "
            f"{len(works):,}.{_way_to_more(store, without, kind)}"
        )
    if kind in _OF_AUTHORS and (most := options.most_authors):
        lists = {work: members for work, members in lists.items() if len(members) <= most}
        if left_out := len(works) - len(lists):
            too_many = f"more than {most} {_OF_AUTHORS[kind]}" if most > 1 else f"several {_OF_AUTHORS[kind]}"
            notes.append(f"Works with {too_many} were left out ({left_out:,}): see --max-authors.")
    works_of = network_links.works_by_member(lists)
    weights = _heaviest({one: len(its) for one, its in works_of.items()}, "Documents", options, notes)
    links = network_links.shared_lists(lists.values(), _positions(weights), options.is_fractional)
    nodes = with_means(store, (make_node(id, weight) for id, weight in weights.items()), works_of)
    return Network(nodes, _edges(links), False, options.is_fractional, "Documents", notes)


def _way_to_more(store: Store, without: list[str], kind: str) -> str:
    """Say how to map the works that have none of a network's members, if there is a way."""
    if kind == "keywords":
        if indexed := sum(stored.has(store, work, "kg:indexKeyword") for work in without):
            return (
                f" Those with only a database's own keywords ({indexed:,}) are in --network index-keywords."
            )
    elif kind in ("institutions", "countries"):
        authorships = (one for work in without for one in stored.linked(store, work, "kg:authorship"))
        if any(stored.has(store, one, "kg:affiliationText") for one in authorships):
            return " Some have addresses as text, which `scholargraph link` matches if ROR's dump is loaded."
    return ""


def _members(store: Store, works: list[str], kind: str) -> tuple[Lists, Callable[[str, int], Node]]:
    """List each work's members, and return the function that makes a node from one and its weight."""
    if kind == "countries":
        country = cache(lambda iri: stored.text(store, iri, "frapo:hasCountryCode"))
        places = _linked(store, works, "kg:institution")
        return (
            {work: sorted({code for one in its if (code := country(one))}) for work, its in places.items()},
            lambda code, weight: Node(code, country_name(code), weight),
        )
    if kind == "topics":
        topics = set(stored.linking(store, "skos:inScheme", PREFIXES["kg"] + "OpenAlexTopics"))
        terms = _linked(store, works, "fabio:hasSubjectTerm")
        lists = {work: [one for one in its if one in topics] for work, its in terms.items()}
    else:
        lists = _linked(store, works, "dcterms:creator" if kind == "coauthorship" else "kg:institution")
    return lists, lambda iri, weight: Node(iri, stored.text(store, iri, "rdfs:label") or iri, weight, iri)


def _keywords(store: Store, works: list[str], kind: str) -> tuple[Lists, Callable[[str, int], Node]]:
    """List each work's keywords without regard to case, and return the function that makes their nodes.

    A node's label is the keyword's commonest spelling.
    """
    spelled = {work: stored.texts(store, work, _OF_KEYWORDS[kind]) for work in works}
    uses = Counter(word for words in spelled.values() for word in words)
    labels = {word.casefold(): word for word in sorted(uses, key=lambda word: (uses[word], word))}
    return (
        {work: sorted(set(map(str.casefold, words))) for work, words in spelled.items()},
        lambda word, weight: Node(word, labels[word], weight),
    )


def _of_works(store: Store, archive: Path, works: list[str], options: NetworkOptions) -> Network:
    """Link works by citation, by co-citation or by the references that they share."""
    kind, is_fractional = options.kind, options.is_fractional
    notes: list[str] = []
    cites = _linked(store, works, "cito:cites")
    from_texts: dict[str, CitedWork] = {}
    if kind != "citation":
        cites, from_texts = _with_texts(store, archive, cites, notes)
    if kind == "coupling":
        weight = "Shared references"
        unresolved = _unresolved(store, works, options, notes)
        weights = _heaviest(network_links.shared_references(cites, unresolved), weight, options, notes)
        links = network_links.couplings(cites, unresolved, _positions(weights), is_fractional)
        return Network(work_nodes(store, weights, {}), _edges(links), False, is_fractional, weight, notes)
    weight = "Citations"
    times_cited = Counter(one for references in cites.values() for one in references)
    if kind == "citation":
        weights = _heaviest({work: times_cited[work] for work in works}, weight, options, notes)
        links = network_links.citations(cites, _positions(weights))
        return Network(work_nodes(store, weights, {}), _edges(links), True, is_fractional, weight, notes)
    _unresolved(store, works, options, notes)  # only for its note, since co-citation leaves them out
    weights = _heaviest(times_cited, weight, options, notes)
    links = network_links.shared_lists(cites.values(), _positions(weights), is_fractional)
    nodes = _cited_nodes(store, archive, weights, cites, from_texts, notes)
    return Network(nodes, _edges(links), False, is_fractional, weight, notes)


def _with_texts(
    store: Store, archive: Path, cites: Lists, notes: list[str]
) -> tuple[Lists, dict[str, CitedWork]]:
    """Count in the references that are given as text, with notes on them. See `with_text_references`."""
    exported = (work for work in cites if is_from_files(store, work))
    try:
        found = with_text_references(store, cites, printed_references(store, archive, exported))
    except DamagedArchiveError as error:
        notes.append(f"References as text could not be compared with those that have a DOI. {error}")
        found = with_text_references(store, cites, ())
    if found.counted:
        notes.append(
            f"References with no identifier that were compared by their texts: {found.counted:,}. Two that "
            "are written very differently count as two works, so a link may be too weak."
        )
    if found.left_out:
        notes.append(
            f"References with no identifier that were left out: {found.left_out:,}. `scholargraph link` "
            "matches those that are to loaded works."
        )
    return found.cites, found.described


def _cited_nodes(
    store: Store,
    archive: Path,
    weights: dict[str, int],
    cites: Lists,
    from_texts: dict[str, CitedWork],
    notes: list[str],
) -> list[Node]:
    """Make the nodes of cited works, with the means of the works that cite each."""
    unloaded = [work for work in weights if not stored.has(store, work, "kg:source")]
    described = dict(from_texts)
    if identified := [work for work in unloaded if work not in from_texts]:
        try:
            described |= from_references(store, archive, identified, cites)
        except DamagedArchiveError as error:  # an export is the way to save such a store's graph
            notes.append(f"The references could not be read for labels. {error}")
    nodes = work_nodes(store, weights, described)
    if unloaded:
        bare = len({node.id for node in nodes if node.label == bare_id(node.id)}.intersection(unloaded))
        notes.append(
            f"Cited works that are not loaded: {len(unloaded):,} of {len(nodes):,}, with "
            f"{len(unloaded) - bare:,} labelled from references and {bare:,} by a bare identifier. To fetch "
            "those that have an identifier, export the same works as works.csv and run `scholargraph harvest "
            "--from-file works.csv --expand references`."
        )
    return with_means(store, nodes, network_links.works_by_member(cites))


def _linked(store: Store, works: list[str], property: str) -> Lists:
    return {work: stored.linked(store, work, property) for work in works}


def _unresolved(store: Store, works: list[str], options: NetworkOptions, notes: list[str]) -> Lists:
    """List each work's unresolved references, with a note on how they bear on the network."""
    found = {work: ids for work, ids in _linked(store, works, "kg:unresolvedReference").items() if ids}
    if found:
        if options.kind == "co-citation":
            effect = "They were left out"
        else:
            accuracy = "an estimate" if options.is_fractional else "a lower bound"
            effect = f"A link has the larger of the overlaps in DOIs and in ids, which is {accuracy}"
        notes.append(
            f"References that are OpenAlex ids and may repeat a DOI: {sum(map(len, found.values())):,}, in "
            f"{len(found):,} of the works. {effect}. A harvest of those works resolves them."
        )
    return found


def _heaviest(
    weights: Mapping[str, int], name: str, options: NetworkOptions, notes: list[str]
) -> dict[str, int]:
    """Keep the heaviest nodes, in order, with a note if any are left out."""
    ranked = sorted(weights, key=lambda id: (-weights[id], id))
    if 0 < options.most_nodes < len(ranked):
        verb = "was" if options.most_nodes == 1 else "were"
        notes.append(
            f"Of {len(ranked):,} nodes, the {options.most_nodes:,} with the most {name.lower()} {verb} kept: "
            "see --max-nodes."
        )
        del ranked[options.most_nodes :]
    return {id: weights[id] for id in ranked}


def _positions(weights: dict[str, int]) -> dict[str, int]:
    return {id: position for position, id in enumerate(weights)}


def _edges(links: Links) -> list[tuple[int, int, float]]:
    return sorted((source, target, round(strength, 10)) for (source, target), strength in links.items())
