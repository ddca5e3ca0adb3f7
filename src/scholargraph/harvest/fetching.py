"""Making the ledger's pending requests, to the services side by side.

Threads only wait for HTTP. The calling thread alone reads their answers, and commits each with the position
that follows it.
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
from scholargraph.harvest.plan import Services, belongs_in
from scholargraph.harvest.selection import Selection
from scholargraph.harvest.service import Listing, Page
from scholargraph.model import keys

_IN_FLIGHT = 8  # for each service; its pacer decides how many of them are on the wire
_MOST_REPEATS = 4  # of one page, before its list is given up
_MOST_RESTARTS = 2  # of a list whose cursor has expired
_PENDING_STATES = (harvests.WANTED, harvests.ALONE, harvests.RECHECK, harvests.FAILED)
_FAILURES_IN_A_ROW = 3  # after which a service is asked no more


class _Request(NamedTuple):
    """One request for a thread to make, with the callbacks that handle its result."""

    service: str
    holds: set[str | int]
    """The keys, or the number of the list, that no other request may ask for while this one runs."""
    fetch: Callable[[], Any]
    on_answer: Callable[[Any], None]
    on_error: Callable[[FetchError], None]


def listing_of(open_list: OpenList) -> Listing:
    """Decode the listing that the ledger keeps as JSON for a list."""
    return msgspec.json.decode(open_list.listing, type=Listing)


class Fetcher:
    """Fetches a harvest's open lists and wanted keys, and collects the problems that it meets."""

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
        self._answers: queue.SimpleQueue[tuple[_Request, Any, BaseException | None]] = queue.SimpleQueue()
        self._running: list[_Request] = []
        self._stopped: set[str] = set()
        self._given_up: set[int] = set()
        self._repeats: Counter[int] = Counter()
        self._restarts: Counter[int] = Counter()
        self._failures: Counter[str] = Counter()
        self.problems: dict[str, None] = {}
        self.is_rejected = False
        """Whether a service refused the selection itself, so that running it again is no use."""

    def drain(self) -> bool:
        """Fetch until nothing is pending or nothing more can be had. Returns whether all is done."""
        while True:
            for service in self._selection.services:
                while service not in self._stopped and (request := self._next_request(service)):
                    self._running.append(request)
                    # A daemon, so that Ctrl-C need not wait for a slow answer.
                    threading.Thread(target=self._perform, args=(request,), daemon=True).start()
            if not self._running:
                self._archive.checkpoint()
                states = self._ledger.states()
                has_pending_keys = any(state in states for state in _PENDING_STATES)
                return not has_pending_keys and not self._ledger.lists("open")
            self._handle_result(*self._answers.get())
            self._archive.checkpoint()
            self._on_progress(self._intake.records)

    def _perform(self, request: _Request) -> None:
        try:
            self._answers.put((request, request.fetch(), None))
        except BaseException as error:
            self._answers.put((request, None, error))

    def _handle_result(self, request: _Request, answer: Any, error: BaseException | None) -> None:
        """Pass a request's answer or error to its callback, and stop a service that keeps failing."""
        self._running.remove(request)
        if error is None:
            request.on_answer(answer)
        elif isinstance(error, Stopped):
            self._stop(request.service, str(error))
        elif isinstance(error, FetchError):
            request.on_error(error)
        elif request.service not in self._stopped:
            raise error
        if type(error) is FetchError:
            self._failures[request.service] += 1
        else:
            self._failures[request.service] = 0
        if self._failures[request.service] >= _FAILURES_IN_A_ROW:
            self._stop(request.service, str(error))

    def _stop(self, service: str, reason: str) -> None:
        if service not in self._stopped:
            self.problems[reason] = None
            self._stopped.add(service)
            self._services[service].pacer.cancel()

    def _next_request(self, service: str) -> _Request | None:
        """Choose a service's next request, or return None if it has nothing to ask for now."""
        ours = [request for request in self._running if request.service == service]
        if len(ours) >= _IN_FLIGHT:
            return None
        held = {item for request in ours for item in request.holds}
        lists = [
            one
            for one in self._ledger.lists("open")
            if one.number not in self._given_up and listing_of(one).service not in self._stopped
        ]
        # Under a limit the lists take turns, so that which works are kept does not depend on timing.
        is_limited = bool(lists) and self.room(lists[0].depth) is not None
        eligible = lists[:1] if is_limited else lists
        for one in eligible:
            if one.number not in held and listing_of(one).service == service:
                return self._page_request(one)
        # Look-ups wait, since a service's own list may yet bring the works that another service found.
        if any(listing_of(one).service == service for one in lists):
            return None
        is_other_busy = len(ours) < len(self._running)
        return self._look_up_request(service, held, more_may_come=bool(lists) or is_other_busy)

    # Lists

    def _work_limit(self, depth: int) -> int | None:
        return self._selection.cap if depth else self._selection.limit

    def room(self, depth: int) -> int | None:
        """Return how many more works may be fetched at this depth, or None if there is no limit."""
        most = self._work_limit(depth)
        return None if most is None else max(0, most - self._ledger.count_works(expanded=depth > 0))

    def _page_request(self, open_list: OpenList) -> _Request:
        listing = listing_of(open_list)
        service = self._services[listing.service]
        size = min(service.page_size, self._work_limit(open_list.depth) or service.page_size)
        fetch = partial(service.page, listing, open_list.position, size, open_list.since)
        return _Request(
            listing.service,
            {open_list.number},
            fetch,
            partial(self._take_page, open_list, listing),
            partial(self._page_failed, open_list),
        )

    def _take_page(self, open_list: OpenList, listing: Listing, page: Page) -> None:
        """Archive a page's new records, as far as the limit allows, and save the list's new state."""
        ledger = self._ledger
        fetched = self._read(listing.service, page.records)
        new = [record for record in fetched if ledger.see(open_list.number, record.key)]
        if page.is_full and fetched and not new:  # the same page again; the position is still good
            self._repeats[open_list.number] += 1
            if self._repeats[open_list.number] > _MOST_REPEATS:
                self._page_failed(
                    open_list, FetchError(f"{self._services[listing.service].title} keeps repeating one page")
                )
            return
        del self._repeats[open_list.number]
        room, is_limited = self.room(open_list.depth), False
        for record in new:
            if not belongs_in(listing, record.fields):
                continue
            if room is not None and not ledger.has_work(record.work):
                if room <= 0:
                    is_limited = True
                    continue
                room -= 1
            self._intake.take(listing.service, record, open_list.depth, is_listed=open_list.depth == 0)
        unreadable = len(page.records) - len(fetched)
        received = open_list.received + len(new) + unreadable
        # The total drifts while the service reindexes, so only the least that it announced is expected.
        announced = page.total if open_list.announced is None else open_list.announced
        if page.records:
            announced = min(announced, page.total)
        if is_limited or (room is not None and room <= 0 and received < announced):
            state = "limited"
        elif page.next:
            state = "open"
        elif received >= announced:
            state = "done"
        else:
            state = "short"
        ledger.save_list(
            open_list._replace(position=page.next or "", announced=announced, received=received, state=state)
        )

    def _page_failed(self, open_list: OpenList, error: FetchError) -> None:
        """Start a list again if that can mend the error, or else give it up."""
        if isinstance(error, PlanRequired) and open_list.since:
            self._ledger.restart(open_list.number, None)
        elif isinstance(error, BadCursor) and self._restarts[open_list.number] < _MOST_RESTARTS:
            self._restarts[open_list.number] += 1
            self._ledger.restart(open_list.number, open_list.since)
        else:
            self._given_up.add(open_list.number)
            self.problems[str(error)] = None
            if isinstance(error, Rejected) and not open_list.position and not open_list.depth:
                self.is_rejected = True

    # Look-ups

    def _look_up_request(self, name: str, held: set[str | int], *, more_may_come: bool) -> _Request | None:
        """Choose the next request for wanted keys: a batch if one is ready, or else a single key."""
        for state in (harvests.WANTED, harvests.RECHECK):
            if request := self._batch_request(name, state, held, more_may_come=more_may_come):
                return request
        for key, depth in self._ledger.in_state(name, harvests.ALONE, len(held) + 1).items():
            if key not in held:
                return _Request(
                    name,
                    {key},
                    partial(self._services[name].single, key),
                    partial(self._take_single, name, key, depth),
                    partial(self._single_failed, name, key),
                )
        return None

    def _batch_request(
        self, name: str, state: str, held: set[str | int], *, more_may_come: bool
    ) -> _Request | None:
        """Make a request for the first keys in this state that are of one kind, if they are ready to go."""
        service = self._services[name]
        waiting = self._batchable_keys(name, state, held)
        first = next(iter(waiting), "")
        kind = "doi:" if first.startswith("doi:") else first[: len("openalex:W")]
        batch = service.first_batch(key for key in waiting if key.startswith(kind))
        # A batch that is not full waits while another service may add to it.
        if not batch or (len(batch) == len(waiting) and more_may_come):
            return None
        since = self._ledger.harvest.since if state == harvests.RECHECK else None
        return _Request(
            name,
            {*batch},
            partial(service.batch, batch, since),
            partial(self._take_batch, name, {key: waiting[key] for key in batch}, state),
            partial(self._batch_failed, name, batch),
        )

    def _batchable_keys(self, name: str, state: str, held: set[str | int]) -> dict[str, int]:
        """Return the first keys in this state that no request holds, each with its depth.

        Any key that cannot be in a batch is queued for a request of its own instead.
        """
        service = self._services[name]
        most = len(held) + service.batch_size + 1  # one more than a batch, which shows that it is full
        while True:
            first_keys = self._ledger.in_state(name, state, most)
            waiting = {key: depth for key, depth in first_keys.items() if key not in held}
            unbatchable = [key for key in waiting if not service.can_batch(key)]
            if not unbatchable:
                return waiting
            self._ledger.set_state(name, unbatchable, harvests.ALONE)

    def _take_batch(self, service: str, wanted: dict[str, int], state: str, bodies: list[bytes]) -> None:
        """Archive a batch's records, and decide what the absence of each other key means."""
        by_lower = {key.lower(): key for key in wanted}  # OpenAlex folds more than ASCII
        absent, has_unrequested = set(wanted), False
        for record in self._read(service, bodies):
            key = record.key if record.key in wanted else by_lower.get((record.doi or "").lower())
            if key is None:
                has_unrequested = True
            else:
                self._ledger.set_state(service, [key], harvests.FOUND)
                self._intake.take(service, record, wanted[key])
                absent.discard(key)
        # A request for changes leaves out what is unchanged. Any other leaves out what is unknown.
        if_absent = harvests.FOUND if state == harvests.RECHECK else harvests.MISSING
        for key in absent:
            # Unrequested records may mean an answer to another question, so then absence proves nothing.
            is_unsure = has_unrequested or (
                state != harvests.RECHECK and self._services[service].may_be_alias(key)
            )
            if self._ledger.state(service, key) == state:
                self._ledger.set_state(service, [key], harvests.ALONE if is_unsure else if_absent)

    def _batch_failed(self, service: str, batch: list[str], error: FetchError) -> None:
        """Queue each key for a request of its own, since one identifier may be to blame."""
        self._ledger.set_state(service, batch, harvests.ALONE)

    def _take_single(self, service: str, key: str, depth: int, body: bytes) -> None:
        """Archive the answer for one key, and a merge record if it came under another id."""
        for record in self._read(service, [body]):
            if service == "openalex" and key.startswith("doi:") and (record.doi or "").lower() != key.lower():
                break  # a preprint's DOI may find its article, which is another work
            self._ledger.set_state(service, [key], harvests.FOUND)
            self._intake.take(service, record, depth, is_single=True)
            if record.key != key and keys.scheme(record.key) == keys.scheme(key):
                self._intake.alias(service, key, record, depth)
            return
        self._ledger.set_state(service, [key], harvests.MISSING)

    def _single_failed(self, service: str, key: str, error: FetchError) -> None:
        is_final = isinstance(error, NotFound | Rejected)
        self._ledger.set_state(service, [key], harvests.MISSING if is_final else harvests.FAILED)
        if not is_final:
            self.problems[f"{error} for {keys.value(key)}"] = None

    def _read(self, service: str, bodies: list[bytes]) -> list[Fetched]:
        """Parse the bodies. One that is not a record is left out, and noted as a problem."""
        found = []
        for body in bodies:
            try:
                found.append(read(body))
            except InputError as error:
                self.problems[f"{self._services[service].title} sent {error}"] = None
        return found
