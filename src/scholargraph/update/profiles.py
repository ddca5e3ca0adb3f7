"""Keeping a profile's graphs current: its queries run afresh, and the difference is applied."""

from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from pyoxigraph import DefaultGraph, NamedNode, QueryTriples, RdfFormat, Store, parse

from scholargraph.columns.change_log import ChangeLog
from scholargraph.columns.connection import WRITERS_MEMORY, connect
from scholargraph.columns.lines import write_lines
from scholargraph.columns.tables import lines_in
from scholargraph.export.profiles import construct
from scholargraph.profiles.definitions import Profile
from scholargraph.progress import Progress
from scholargraph.rdf.namespaces import INFERRED, profile_graphs
from scholargraph.sparql.results import QueryResult
from scholargraph.store.draft import Draft

_BATCH = 50_000


def keep_profile(
    profile: Profile, draft: Draft, run: Callable[[str], QueryResult], scratch: Path, progress: Progress
) -> int:
    """Give a draft the triples that a profile adds to its default graph. Returns by how many they have grown.

    The draft's inferences must be final.
    """
    draft.drain()
    log, alone, also_inferred = ChangeLog(scratch), *profile_graphs(profile.name)
    construct(profile, run, log, progress)
    progress(f"Storing the profile {profile.name}", 0, None)
    added, removed = scratch / "added.nq", scratch / "removed.nq"
    with connect(scratch, WRITERS_MEMORY) as connection:
        lines, parameters = lines_in(log.files, log.longest_line)
        used = connection.execute(f"SELECT DISTINCT split_part(line, ' ', 2) FROM ({lines})", parameters)
        predicates = [predicate for (predicate,) in used.fetchall()]

        # The log takes the lines of each graph in turn, so a line's step tells where it is.
        found_in = [f"bool_or(step <= {len(log.files)})"]
        for graph, wanted in (
            (None, predicates),
            (INFERRED, predicates),
            (alone, ["?p"]),
            (also_inferred, ["?p"]),
        ):
            first = len(log.files) + 1
            _log_triples(draft.store, graph, wanted, log)
            found_in.append(f"bool_or(step BETWEEN {first} AND {len(log.files)})")
        is_made, is_asserted, is_inferred, was_alone, was_inferred = found_in
        lines, parameters = lines_in(log.files, log.longest_line)
        connection.execute(
            f"""CREATE TEMP TABLE moved AS
            SELECT line,
                CASE WHEN {was_alone} THEN 1 WHEN {was_inferred} THEN 2 ELSE 0 END AS old,
                CASE WHEN {is_asserted} OR NOT {is_made} THEN 0 WHEN {is_inferred} THEN 2 ELSE 1 END AS new
            FROM ({lines}) GROUP BY line HAVING old <> new""",
            parameters,
        )
        for place, path in (("old", removed), ("new", added)):
            quads = f"SELECT line[:-2] || ['<{alone}> .', '<{also_inferred}> .'][{place}] FROM moved"
            write_lines(connection, f"{quads} WHERE {place} > 0", path, {})

    lost, gone = 0, parse(path=removed, format=RdfFormat.N_QUADS, lenient=True)
    while some := list(islice(gone, _BATCH)):
        draft.remove_quads(some)
        lost += len(some)
    return draft.add_file(added) - lost


def _log_triples(store: Store, graph: str | None, predicates: Iterable[str], log: ChangeLog) -> None:
    for predicate in predicates:
        triples = store.query(
            f"CONSTRUCT WHERE {{ ?s {predicate} ?o }}",
            default_graph=NamedNode(graph) if graph else DefaultGraph(),
        )
        assert isinstance(triples, QueryTriples)
        with log.taking() as file:
            triples.serialize(file, RdfFormat.N_TRIPLES)
