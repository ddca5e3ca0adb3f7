"""Making the requests that the ledger still owes, to both services side by side.

Threads only wait for HTTP. This thread alone reads their answers, and commits each with the
position that follows it.
"""

import queue
import threading
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import msgspec

from scholargraph.archive import harvests
from scholargraph.archive.harvests import HarvestLedger, OpenList
from scholargraph.archive.records import Archive
from scholargraph.errors import InputError
from scholargraph.harvest.client import BadCursor, FetchError, NotFound, PlanRequired, Rejected, Stopped
from scholargraph.harvest.intake import Fetched, Intake, read
from scholargraph.harvest.plan import Services, has_role
from scholargraph.harvest.selection import Selection
from scholargraph.harvest.service import Listing, Page

_IN_FLIGHT = 8  # for each service; its pacer decides how many of them are on the wire
_MOST_REPEATS = 4
_FAILURES_IN_A_ROW = 3


class _Job(NamedTuple):
    service: str
    holds: set[str | int]
    """The keys, or the list, that no other job may take meanwhile."""
    fetch: Callable[[], Any]
    on_answer: Callable[[Any], None]
    on_error: Callable[[FetchError], None]


def decode_listing(text: str) -> Listing:
    return msgspec.json.decode(text, type=Listing)


class Fetcher:
    def __init__(
        self,
        archive: Archive,
        ledger: HarvestLedger,
        selection: Selection,
        services: Services,
        on_progress: Callable[[int], None],
    ) -> None:
        self._archive, self._ledger, self._selection, self._services = archive, ledger, selection, services
        self._intake, self._on_progress = Intake(archive, ledger, selection), on_progress
        self._answers: queue.SimpleQueue[tuple[_Job, Any, BaseException | None]] = queue.SimpleQueue()
        self._running: list[_Job] = []
        self._stopped: set[str] = set()
        self._given_up: set[int] = set()
        self._repeats: Counter[int] = Counter()
        self._restarts: Counter[int] = Counter()
        self._failures: Counter[str] = Counter()
        self.problems: dict[str, None] = {}
        self.is_rejected = False
        """A service refused the selection itself, so running it again is no use."""

    def drain(self) -> bool:
        """Fetch until nothing is owed or nothing more can be had. Returns whether nothing is owed."""
        while True:
            for service in self._selection.services:
                while service not in self._stopped and (job := self._next_job(service)):
                    self._running.append(job)
                    # A daemon, so that Ctrl-C need not wait for a slow answer.
                    threading.Thread(target=self._perform, args=(job,), daemon=True).start()
            if not self._running:
                self._archive.checkpoint()
                owed = {
                    harvests.WANTED,
                    harvests.ALONE,
                    harvests.RECHECK,
                    harvests.FAILED,
                } & self._ledger.states().keys()
                return not owed and not self._ledger.lists("open")
            self._settle(*self._answers.get())
            self._archive.checkpoint()
            self._on_progress(self._intake.records)

    def _perform(self, job: _Job) -> None:
        try:
            self._answers.put((job, job.fetch(), None))
        except BaseException as error:
            self._answers.put((job, None, error))

    def _settle(self, job: _Job, answer: Any, error: BaseException | None) -> None:
        self._running.remove(job)
        if error is None:
            job.on_answer(answer)
        elif isinstance(error, Stopped):
            self._stop(job.service, str(error))
        elif isinstance(error, FetchError):
            job.on_error(error)
        elif job.service not in self._stopped:
            raise error
        self._failures[job.service] = self._failures[job.service] + 1 if type(error) is FetchError else 0
        if self._failures[job.service] >= _FAILURES_IN_A_ROW:
            self._stop(job.service, str(error))

    def _stop(self, service: str, reason: str) -> None:
        if service not in self._stopped:
            self.problems[reason] = None
            self._stopped.add(service)
            self._services[service].pacer.cancel()

    def _next_job(self, service: str) -> _Job | None:
        ours = [job for job in self._running if job.service == service]
        if len(ours) >= _IN_FLIGHT:
            return None
        held = {one for job in ours for one in job.holds}
        lists = [one for one in self._ledger.lists("open") if one.number not in self._given_up]
        lists = [one for one in lists if decode_listing(one.listing).service not in self._stopped]
        # Under a limit the lists take turns, so that which works are kept does not depend on timing.
        for one in lists[:1] if lists and self.room(lists[0].depth) is not None else lists:
            if one.number not in held and decode_listing(one.listing).service == service:
                return self._page_job(one)
        # A service's own list may yet bring what the other has made us want.
        if any(decode_listing(one.listing).service == service for one in lists):
            return None
        return self._look_up_job(service, held, more_may_come=bool(lists) or len(ours) < len(self._running))

    # Lists

    def _most(self, depth: int) -> int | None:
        return self._selection.cap if depth else self._selection.limit

    def room(self, depth: int) -> int | None:
        """For more works at this depth; None if it has no limit."""
        most = self._most(depth)
        return None if most is None else max(0, most - self._ledger.count_works(expanded=depth > 0))

    def _page_job(self, one: OpenList) -> _Job:
        listing = decode_listing(one.listing)
        service = self._services[listing.service]
        size = min(service.page_size, self._most(one.depth) or service.page_size)
        fetch = partial(service.page, listing, one.position, size, one.since)
        return _Job(
            listing.service,
            {one.number},
            fetch,
            partial(self._take_page, one, listing),
            partial(self._page_failed, one),
        )

    def _take_page(self, one: OpenList, listing: Listing, page: Page) -> None:
        ledger = self._ledger
        fetched = self._read(listing.service, page.records)
        new = [record for record in fetched if ledger.see(one.number, record.key)]
        if page.is_full and fetched and not new:  # the same page again; the position is still good
            self._repeats[one.number] += 1
            if self._repeats[one.number] > _MOST_REPEATS:
                self._page_failed(
                    one, FetchError(f"{self._services[listing.service].title} keeps repeating one page")
                )
            return
        del self._repeats[one.number]
        room, is_limited = self.room(one.depth), False
        for record in new:
            if listing.only and not has_role(record.fields, listing.only):
                continue
            if room is not None and not ledger.has_work(record.work):
                if room <= 0:
                    is_limited = True
                    continue
                room -= 1
            self._intake.take(listing.service, record, one.depth, is_listed=one.depth == 0)
        received = one.received + len(new) + len(page.records) - len(fetched)
        # The total drifts while the service reindexes, so only what it announced throughout is owed.
        announced = page.total if one.announced is None else one.announced
        if page.records:
            announced = min(announced, page.total)
        if is_limited or (room is not None and room <= 0 and received < announced):
            state = "limited"
        else:
            state = "open" if page.next else "done" if received >= announced else "short"
        ledger.save_list(
            one._replace(position=page.next or "", announced=announced, received=received, state=state)
        )

    def _page_failed(self, one: OpenList, error: FetchError) -> None:
        if isinstance(error, PlanRequired) and one.since:
            self._ledger.restart(one.number, None)
        elif isinstance(error, BadCursor) and self._restarts[one.number] < 2:
            self._restarts[one.number] += 1
            self._ledger.restart(one.number, one.since)
        else:
            self._given_up.add(one.number)
            self.problems[str(error)] = None
            self.is_rejected |= isinstance(error, Rejected) and not one.position and not one.depth

    # Look-ups

    def _look_up_job(self, name: str, held: set[str | int], *, more_may_come: bool) -> _Job | None:
        service, most = self._services[name], len(held) + self._services[name].batch_size + 1
        for state in (harvests.WANTED, harvests.RECHECK):
            while True:
                waiting = {
                    key: depth
                    for key, depth in self._ledger.in_state(name, state, most).items()
                    if key not in held
                }
                if not (awkward := [key for key in waiting if not service.can_batch(key)]):
                    break
                self._ledger.set_state(name, awkward, harvests.ALONE)
            first = next(iter(waiting), "")
            kind = "doi:" if first.startswith("doi:") else first[: len("openalex:W")]
            batch = service.first_batch(key for key in waiting if key.startswith(kind))
            # A batch that is not full waits while the other service may add to it.
            if batch and (len(batch) < len(waiting) or not more_may_come):
                wanted = {key: waiting[key] for key in batch}
                since = self._ledger.harvest.since if state == harvests.RECHECK else None
                on_answer = partial(self._take_batch, name, wanted, state)
                return _Job(
                    name,
                    {*batch},
                    partial(service.batch, batch, since),
                    on_answer,
                    partial(self._batch_failed, name, batch),
                )
        for key, depth in self._ledger.in_state(name, harvests.ALONE, len(held) + 1).items():
            if key not in held:
                on_answer = partial(self._take_single, name, key, depth)
                return _Job(
                    name,
                    {key},
                    partial(service.single, key),
                    on_answer,
                    partial(self._single_failed, name, key),
                )
        return None

    def _take_batch(self, service: str, wanted: dict[str, int], state: str, bodies: list[bytes]) -> None:
        by_lower = {key.lower(): key for key in wanted}  # OpenAlex folds more than ASCII
        absent, has_strangers = set(wanted), False
        for record in self._read(service, bodies):
            key = record.key if record.key in wanted else by_lower.get((record.doi or "").lower())
            has_strangers |= key is None
            if key:
                self._ledger.set_state(service, [key], harvests.FOUND)
                self._intake.take(service, record, wanted[key])
                absent.discard(key)
        if_absent = harvests.FOUND if state == harvests.RECHECK else harvests.MISSING  # unchanged, or unknown
        for key in absent:
            # Strangers may mean an answer to another question, so then absence proves nothing.
            is_unsure = has_strangers or (state != harvests.RECHECK and self._services[service].may_hide(key))
            if self._ledger.state(service, key) == state:
                self._ledger.set_state(service, [key], harvests.ALONE if is_unsure else if_absent)

    def _batch_failed(self, service: str, batch: list[str], error: FetchError) -> None:
        """One identifier may be to blame, so each gets a chance of its own."""
        self._ledger.set_state(service, batch, harvests.ALONE)

    def _take_single(self, service: str, key: str, depth: int, body: bytes) -> None:
        for record in self._read(service, [body]):
            if service == "openalex" and key.startswith("doi:") and (record.doi or "").lower() != key.lower():
                break  # a preprint's DOI may find its article, which is another work
            self._ledger.set_state(service, [key], harvests.FOUND)
            self._intake.take(service, record, depth, is_single=True)
            if record.key != key and record.key[:3] == key[:3]:
                self._intake.alias(service, key, record, depth)
            return
        self._ledger.set_state(service, [key], harvests.MISSING)

    def _single_failed(self, service: str, key: str, error: FetchError) -> None:
        is_final = isinstance(error, NotFound | Rejected)
        self._ledger.set_state(service, [key], harvests.MISSING if is_final else harvests.FAILED)
        if not is_final:
            self.problems[f"{error} for {key.partition(':')[2]}"] = None

    def _read(self, service: str, bodies: list[bytes]) -> list[Fetched]:
        found = []
        for body in bodies:
            try:
                found.append(read(body))
            except InputError as error:
                self.problems[f"{self._services[service].title} sent {error}"] = None
        return found
