"""`profile`: turning profiles on and off, and exporting the graph in one."""

from collections.abc import Sequence
from contextlib import closing, nullcontext
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

from pyoxigraph import Quad

from scholargraph.archive.records import Archive
from scholargraph.columns.change_log import ChangeLog
from scholargraph.errors import UsageError
from scholargraph.export.atomic_files import whole_file
from scholargraph.export.exports import Export, Output, selected_works, with_neighbours
from scholargraph.export.profiles import construct, write_profile
from scholargraph.profiles.definitions import BUILT_IN, find_profile, published
from scholargraph.progress import Progress
from scholargraph.rdf.formats import rdf_format
from scholargraph.sparql.client import QueryOptions, QueryRunner
from scholargraph.sparql.results import QueryResult
from scholargraph.store.generation import Generation
from scholargraph.transform.settings import profiles, set_profiles
from scholargraph.update.scratch import write_scratch_graph


def switch_profiles(archive: Archive, given: Sequence[str], *, off: bool) -> None:
    """Turn these profiles on, or off. To turn none off is to turn all off."""
    known = profiles(archive)
    if not off:
        found = [find_profile(one, known) for one in given]
        set_profiles(archive, (known | {profile.name: profile for profile in found}).values())
        return
    names = {one if one in known else Path(one).absolute().name for one in given} or set(known)
    if unknown := names - {*known, *BUILT_IN}:
        raise UsageError(f"There is no profile {min(unknown)!r}. Those on are: {', '.join(known) or 'none'}.")
    set_profiles(archive, (profile for name, profile in known.items() if name not in names))


def export_profile(
    output: Output, export: Export, generation: Generation, selecting: QueryResult | None, progress: Progress
) -> list[str]:
    """Write the graph, or the works in a query's answer, in a profile's model alone. Returns any notes."""
    profile, notes = find_profile(str(export.profile), published(generation.path)), list[str]()
    options = QueryOptions(base_iri=generation.manifest.base_iri)
    with TemporaryDirectory() as name, closing(QueryRunner()) as runner:
        run = partial(runner.run, generation, options=options)
        if selecting is not None:
            store, selected = generation.open_store(), Path(name, "selected")
            works, notes = selected_works(store, selecting)
            triples = with_neighbours(store, works, generation.manifest.base_iri)
            write_scratch_graph(selected, None, (Quad(*triple) for triple in triples))
            run = partial(runner.run_on_draft, selected, options=options)
        construct(profile, run, log := ChangeLog(Path(name)), progress)
        with whole_file(Path(output)) if isinstance(output, str | PathLike) else nullcontext(output) as file:
            write_profile(profile, log, file, rdf_format(export.format))
    return notes
