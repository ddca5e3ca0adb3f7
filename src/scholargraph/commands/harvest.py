"""Harvesting and syncing: fetch into the archive, then publish whatever arrived."""

import tempfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from scholargraph.archive.harvests import HarvestLedger, remembered, selected_works
from scholargraph.archive.records import Archive
from scholargraph.commands.load import load_inputs
from scholargraph.errors import DamagedError, NotFoundError, ServiceError
from scholargraph.harvest.cited_ids import resolve_cited_ids
from scholargraph.harvest.client import FetchError
from scholargraph.harvest.estimate import estimate
from scholargraph.harvest.openalex import OpenAlex
from scholargraph.harvest.plan import Services
from scholargraph.harvest.report import Estimate, Outcome
from scholargraph.harvest.ror import RorDump
from scholargraph.harvest.run import Run
from scholargraph.harvest.selection import REGISTRARS, Selection, select, several
from scholargraph.keywords import HarvestOptions, Paths, flat
from scholargraph.loaders.wanted import read_wanted
from scholargraph.model import keys
from scholargraph.progress import Progress
from scholargraph.snapshots.retractions import Flagged, flagged
from scholargraph.store.folder import StoreFolder
from scholargraph.transform.report import LoadReport
from scholargraph.update.transaction import Update, change_store
from scholargraph.update.writer import writing


@dataclass(frozen=True)
class HarvestReport:
    """The outcome of `harvest` or `sync`."""

    harvests: list[Outcome]
    newly_retracted: list[str]
    """The IRIs of all works in the store that are retracted now, and were not before."""
    requests: dict[str, int]
    load: LoadReport
    _is_sync: bool = field(default=False, repr=False)
    """Whether it repeated remembered harvests. One that found nothing must not fail every later sync."""

    @property
    def ok(self) -> bool:
        """Whether all that the services have was fetched and loaded, and not everything was unknown."""
        is_all_unknown = any(
            one.not_found and not one.works for one in self.harvests if one.is_first or not self._is_sync
        )
        is_whole = all(one.is_complete and not one.problems for one in self.harvests)
        return self.load.ok and is_whole and not is_all_unknown


class Harvest(NamedTuple):
    """A harvest that the store remembers."""

    number: int
    label: str
    completed: str | None
    is_unfinished: bool


class Asked(NamedTuple):
    """What the user has asked a harvest for."""

    selection: Selection
    notes: list[str]
    """The notes on the entries of its files that have no DOI."""


def read_selection(files: Paths, options: HarvestOptions) -> Asked:
    dois, pmids, notes = several(options.get("doi", ())), [], []
    takes_pmids = options.get("source", "").strip().lower() not in REGISTRARS
    for path in map(Path, flat([files])):
        found = read_wanted(path, takes_pmids=takes_pmids)
        dois += [key for key in found.keys if key.startswith("doi:")]
        pmids += [key for key in found.keys if key.startswith("pmid:")]
        if found.without:
            lines = ", ".join(
                map(str, found.without if len(found.without) <= 20 else [*found.without[:20], "…"])
            )
            notes.append(f"{path}: entries with no DOI: {len(found.without):,}, at line {lines}.")
        notes += map(str, found.problems[:20])
        if len(found.problems) > 20:
            notes.append(f"{path}: {len(found.problems) - 20:,} more entries could not be read.")
    return Asked(select(pmid=pmids, **(options | {"doi": dois})), notes)


def dry_run(asked: Asked) -> Estimate:
    with Services() as services:
        try:
            found = estimate(asked.selection, services)
        except FetchError as error:
            raise ServiceError(f"{error}.") from None
    found.notes.extend(asked.notes)
    return found


def harvest(
    folder: StoreFolder,
    asked: Asked | None,
    progress: Progress,
    workers: int | None,
    *,
    changes_only: bool,
    resolve_references: bool = True,
) -> HarvestReport:
    """Fetch and load one selection, or else every one that the store remembers."""
    outcomes: list[Outcome] = []
    requests = {"crossref": 0, "openalex": 0}
    with Services():
        pass  # which checks the environment before the store is touched
    with writing(folder) as archive:
        selections = (
            [asked.selection]
            if asked
            else [Selection.from_json(one.selection) for one in remembered(archive.connection)]
        )
        citing = []
        for one in selections:
            with Services() as services:
                run = Run(archive, one, services, progress)
                outcomes.append(run.run(changes_only=changes_only))
                if run.is_drained and one.resolve_references and "openalex" in one.services:
                    citing.append((HarvestLedger(archive.connection, one.as_json()), outcomes[-1]))
                for name in one.services:
                    requests[name] = requests.get(name, 0) + services[name].requests
        if citing and resolve_references:
            with closing(OpenAlex()) as openalex:
                resolve_cited_ids(
                    archive, citing, openalex, progress, ask_again=not asked and not changes_only
                )
                requests["openalex"] += openalex.requests
        selected = [selected_works(archive.connection, outcome.number) for outcome in outcomes]
    if asked:
        outcomes[0].notes += asked.notes
    try:
        before, is_damaged = flagged(folder).retracted, False
    except DamagedError:
        before, is_damaged = {}, True
    wants_dump = [outcome for one, outcome in zip(selections, outcomes, strict=True) if one.ror_dump]
    change = _load_ror_dump(wants_dump)
    report = change_store(folder, change, progress=progress, workers=workers, rebuild=is_damaged)
    now = flagged(folder) if report.generation else Flagged({}, {})
    for outcome, works in zip(outcomes, selected, strict=True):
        outcome.retracted, outcome.concerns = (_among(works, some) for some in now)
    return HarvestReport(outcomes, sorted(now.retracted.keys() - before), requests, report, asked is None)


def _among(works: set[str], some: dict[str, set[str]]) -> list[str]:
    return sorted(keys.value(min(found)) for known in some.values() if (found := known & works))


def _load_ror_dump(wanted_by: list[Outcome]) -> Callable[[Update], None]:
    def change(update: Update) -> None:
        if not wanted_by:
            return
        update.progress("Fetching the ROR registry", 0, None)
        with tempfile.TemporaryDirectory() as scratch, closing(RorDump()) as zenodo:
            try:
                load_inputs(update, [zenodo.download(Path(scratch))], None)
            except FetchError as error:
                wanted_by[0].problems.append(f"The ROR registry could not be fetched: {error}")

    return change


def harvests(folder: StoreFolder) -> list[Harvest]:
    with closing(Archive(folder.archive_path)) as archive:
        found = remembered(archive.connection)
    return [
        Harvest(one.number, Selection.from_json(one.selection).label, one.completed, bool(one.is_running))
        for one in found
    ]


def forget(folder: StoreFolder, number: int) -> None:
    with writing(folder) as archive:
        found = [one for one in remembered(archive.connection) if one.number == number]
        if not found:
            raise NotFoundError(
                f"There is no harvest {number}. `scholargraph sync --list` gives their numbers."
            )
        HarvestLedger(archive.connection, found[0].selection).forget()
        archive.commit()
