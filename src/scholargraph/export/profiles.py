"""A profile's triples: running its queries, and writing what they give as a file of RDF."""

from collections.abc import Callable
from pathlib import Path
from typing import IO

from duckdb import DuckDBPyConnection
from pyoxigraph import RdfFormat, parse, serialize

from scholargraph.columns.change_log import ChangeLog
from scholargraph.columns.connection import WRITERS_MEMORY, connect
from scholargraph.columns.lines import write_lines
from scholargraph.columns.tables import lines_in
from scholargraph.errors import InputError, QueryError
from scholargraph.notices import warn
from scholargraph.profiles.definitions import BUILT_IN, Profile
from scholargraph.progress import Progress
from scholargraph.rdf.namespaces import PREFIXES
from scholargraph.sparql.results import QueryResult


def construct(
    profile: Profile, run: Callable[[str], QueryResult], log: ChangeLog, progress: Progress
) -> None:
    """Run each of a profile's queries, and add its triples to a log, which may get a triple twice."""
    for done, (name, text) in enumerate(profile.queries.items()):
        progress(f"Making the profile {profile.name}", done, len(profile.queries))
        try:
            result = run(text)
        except QueryError as error:
            raise InputError(f"In {name} of the profile {profile.name}: {error}") from error
        if profile.name not in BUILT_IN and not len(result):
            said = f"{name} of the profile {profile.name} gives no triples."
            warn(" ".join((said, *result.notes, "A profile does not read the inferences.")))
        with log.taking() as file:
            result.write(file, "nt")


def write_profile(profile: Profile, log: ChangeLog, output: IO[bytes], format: RdfFormat) -> None:
    """Write the triples that `construct` has logged, each once and in order."""
    with connect(log.folder, WRITERS_MEMORY) as connection:
        path = _sorted_lines(connection, log)
    triples = parse(path=path, format=RdfFormat.N_TRIPLES, lenient=True)
    serialize(triples, output, format, prefixes=PREFIXES | profile.prefixes())


def _sorted_lines(connection: DuckDBPyConnection, log: ChangeLog) -> Path:
    """Write a log's distinct lines to a file in its folder, sorted, and return the file's path."""
    lines, parameters = lines_in(log.files, log.longest_line)
    connection.execute("SET preserve_insertion_order = true")
    path = log.folder / "sorted.nt"
    write_lines(connection, f"SELECT DISTINCT line FROM ({lines}) ORDER BY line", path, parameters)
    return path
