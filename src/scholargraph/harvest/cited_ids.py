"""Asking OpenAlex for the DOI of each work that the harvested works cite by id.

Each answer is archived as a small record of its own, so what is left to ask follows from the archive.
"""

from collections import Counter
from collections.abc import Iterator
from multiprocessing.pool import ThreadPool

import msgspec

from scholargraph.archive.harvests import HarvestLedger
from scholargraph.archive.records import Archive, pack
from scholargraph.harvest import related
from scholargraph.harvest.client import FetchError, Stopped
from scholargraph.harvest.openalex import CREDITS_WITHOUT_KEY, OpenAlex
from scholargraph.harvest.report import Outcome
from scholargraph.loaders.openalex import cited_ids
from scholargraph.model import keys
from scholargraph.model.records import RecordId
from scholargraph.progress import Progress

_PARTS_OF_BUDGET = 4  # the cited ids may take one of these parts of the day's remaining credits
_THREADS = 4
_WEIGHT_IF_IN_CROSSREF = 1_000_000


def allowance(credits_left: int | None) -> int:
    """Return how many requests the cited ids may take. An unknown budget is taken to be a small one."""
    return max(0, CREDITS_WITHOUT_KEY if credits_left is None else credits_left) // _PARTS_OF_BUDGET


def resolve_cited_ids(
    archive: Archive,
    harvests: list[tuple[HarvestLedger, Outcome]],
    openalex: OpenAlex,
    progress: Progress,
    *,
    ask_again: bool,
) -> None:
    """Resolve the ids that some harvests' works cite, within one allowance, and add to their outcomes.

    With `ask_again`, the ids that had no DOI last time are asked for too, after the others.
    """
    cited = [_weighted_ids(archive, ledger) for ledger, _ in harvests]
    weights = sum(cited, Counter[str]())
    heaviest_first = sorted(weights, key=lambda key: (-weights[key], key))
    answers = {key: _archived_answer(archive, key) for key in heaviest_first}
    wanted = [key for key, is_resolved in answers.items() if is_resolved is None]
    if ask_again:
        wanted += [key for key, is_resolved in answers.items() if is_resolved is False]
    answered: set[str] = set()
    reason = "they may take only a quarter of the day's remaining OpenAlex budget"
    try:
        for batch, dois in _answers(openalex, wanted):
            _archive_answers(archive, batch, dois, f"harvest {harvests[0][1].number}")
            answered.update(batch)
            progress("Finding the DOIs of cited works", len(answered), len(wanted))
    except FetchError as error:
        reason = str(error)
    for own, (_, outcome) in zip(cited, harvests, strict=True):
        outcome.references_resolved = len(answered.intersection(own))
        outcome.references_left = sum(answers[key] is None and key not in answered for key in own)
        if outcome.references_left:
            outcome.notes.append(
                f"Cited works that are still known only by their OpenAlex ids: {outcome.references_left:,} "
                f"({reason}). `scholargraph sync` goes on with them."
            )


def _weighted_ids(archive: Archive, ledger: HarvestLedger) -> Counter[str]:
    """Weigh each cited id by the number of harvested works that cite it.

    A work whose references Crossref lists too counts far more, since it may cite the same work by its DOI.
    """
    in_crossref = {work.keys[0] for work in related.works(archive, ledger, "crossref", None) if work.cites}
    also_in_crossref = {key for key, work in ledger.works_of("openalex") if work in in_crossref}
    weights: Counter[str] = Counter()
    for work in related.works(archive, ledger, "openalex", None):
        weight = _WEIGHT_IF_IN_CROSSREF if work.keys[0] in also_in_crossref else 1
        weights.update(dict.fromkeys(work.cites, weight))
    return weights


def _archived_answer(archive: Archive, key: str) -> bool | None:
    """Say whether the archive has the DOI or the whole record of a cited id.

    Returns None if OpenAlex has not been asked yet, and False if it was asked and gave no DOI.
    """
    found = archive.find("openalex", keys.value(key))
    if not found:
        return None
    return any(one.record.kind != cited_ids.KIND or cited_ids.decode_answer(one.body).doi for one in found)


def _answers(openalex: OpenAlex, wanted: list[str]) -> Iterator[tuple[list[str], dict[str, str | None]]]:
    """Yield batches of the first ids, as many as the allowance covers, each with the DOIs that came."""
    if not wanted:
        return
    openalex.ask_budget()
    most, size = allowance(openalex.credits_left), openalex.batch_size
    credits_to_keep = (openalex.credits_left or 0) - most

    def ask(batch: list[str]) -> tuple[list[str], dict[str, str | None]]:
        # Retries cost credits too, so the allowance can run out before the batches do.
        if openalex.credits_left is not None and openalex.credits_left <= credits_to_keep:
            raise Stopped("they have had a quarter of the day's remaining OpenAlex budget")
        return batch, openalex.dois_of(batch)

    batches = [wanted[start : start + size] for start in range(0, min(len(wanted), most * size), size)]
    with ThreadPool(_THREADS) as threads:  # its threads are daemons, so Ctrl-C need not wait for an answer
        yield from threads.imap(ask, batches)


def _archive_answers(archive: Archive, batch: list[str], dois: dict[str, str | None], origin: str) -> None:
    for key in batch:
        id = keys.value(key)
        body = msgspec.json.encode(cited_ids.Answer(id, dois.get(key), is_listed=key in dois))
        archive.put(pack(RecordId("openalex", cited_ids.KIND, id), "", origin, body), replace=True)
    archive.checkpoint()
