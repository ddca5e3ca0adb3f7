"""One run of one harvest. Every step can be repeated, so resuming is simply running again."""

from datetime import UTC, date, datetime, timedelta
from itertools import permutations

import msgspec

from scholargraph.archive import harvests
from scholargraph.archive.harvests import HarvestLedger
from scholargraph.archive.records import Archive
from scholargraph.harvest import related
from scholargraph.harvest.client import FetchError
from scholargraph.harvest.fetching import Fetcher, listing_of
from scholargraph.harvest.openalex import GET_A_KEY, MOST_WITHOUT_KEY
from scholargraph.harvest.plan import Services, plan
from scholargraph.harvest.report import Listed, Outcome
from scholargraph.harvest.selection import DEFAULT_SERVICES, REGISTRARS, Selection, filter_faults
from scholargraph.harvest.service import Listing
from scholargraph.model import keys
from scholargraph.model.pasted import typo_in
from scholargraph.plurals import counted
from scholargraph.progress import Progress

_CITED_IN_FILTER = 100


class Run:
    """Takes a harvest through its steps: select, refresh, expand, and fetch related records."""

    def __init__(
        self, archive: Archive, selection: Selection, services: Services, progress: Progress
    ) -> None:
        self._archive = archive
        self._selection = selection
        self._services = services
        self._progress = progress
        self._ledger = HarvestLedger(archive.connection, selection.as_json())
        self._fetcher = Fetcher(archive, self._ledger, selection, services, self._report_progress)
        harvest = self._ledger.harvest
        self._outcome = Outcome(
            harvest.number,
            selection.label,
            is_first=not harvest.completed,
            was_resumed=bool(harvest.is_running),
        )
        self._expected, self._counted_at = 0, -1
        self.is_drained = False
        """Whether it has fetched all that the services would give, even if that was short of their totals."""

    def run(self, *, changes_only: bool) -> Outcome:
        """Run or resume the harvest, and return its outcome.

        With `changes_only`, it asks only for what has changed since the last complete run.
        """
        ledger, outcome = self._ledger, self._outcome
        completed = ledger.harvest.completed
        since = None
        if completed and changes_only:
            # A day early, since the services' clocks and ours need not agree.
            since = str(date.fromisoformat(completed[:10]) - timedelta(days=1))
        # A harvest that an earlier release accepted may have a filter that is now refused.
        outcome.notes += filter_faults(self._selection)
        ledger.begin(datetime.now(UTC).isoformat(timespec="seconds"), since)
        try:
            self.is_drained = self._select() and self._refresh() and self._expand() and self._fetch_related()
        except FetchError as error:
            outcome.problems.append(str(error))
        outcome.problems += self._fetcher.problems
        self._account_for_lists()
        outcome.is_complete = self.is_drained and not any(one.state == "short" for one in ledger.lists())
        if outcome.is_complete:
            self._find_gone()
        self._summarise()
        if outcome.is_first and self._fetcher.is_rejected and not outcome.works:
            ledger.forget()  # otherwise every sync would repeat the mistake
        elif outcome.is_complete:
            ledger.complete()
        self._archive.checkpoint()
        return outcome

    def _select(self) -> bool:
        """Fetch the selection's own DOIs and lists. Like each step, it returns whether it finished."""
        ledger, selection, openalex = self._ledger, self._selection, self._services.openalex
        for service in selection.services:
            ledger.want(service, selection.dois, 0)
        ledger.want("openalex", selection.pmids, 0)
        if not ledger.lists():
            listings, unknown, notes = plan(selection, self._services)
            self._outcome.notes += notes
            for key in unknown:
                ledger.note("unknown", key)
            for listing in listings:
                self._add_list(listing, 0)
        for one in ledger.lists("open"):
            if listing_of(one).service == "openalex" and not openalex.can_continue(one.position):
                ledger.restart(one.number, one.since if openalex.has_key else None)
        self._archive.checkpoint()
        return self._fetcher.drain()

    def _add_list(self, listing: Listing, depth: int) -> None:
        # OpenAlex's filter for changes is a paid one. With a key it is worth a try; a refusal costs nothing.
        can_filter = listing.service != "openalex" or self._services.openalex.has_key
        self._ledger.add_list(
            msgspec.json.encode(listing).decode(), depth, self._ledger.harvest.since if can_filter else None
        )

    def _selecting_lists(self, service: str) -> list[harvests.OpenList]:
        """Return a service's lists for the selection itself, without those of expansion."""
        lists = self._ledger.lists()
        return [one for one in lists if not one.depth and listing_of(one).service == service]

    def _refresh(self) -> bool:
        """Ask again for the records of earlier runs that no list of this run has covered."""
        ledger, since = self._ledger, self._ledger.harvest.since
        for service in self._selection.services:
            lists = self._selecting_lists(service)
            if lists and all(one.since and one.state == "done" for one in lists):
                ledger.move(harvests.STALE, harvests.FOUND, service, only_listed=True)
        # The user's own DOIs are fetched whole, since a DOI that became an alias only shows by its absence.
        own = [key for key in self._selection.dois if ledger.state("crossref", key) == harvests.STALE]
        ledger.set_state("crossref", own, harvests.WANTED)
        ledger.move(harvests.STALE, harvests.RECHECK if since else harvests.WANTED, "crossref")
        ledger.move(harvests.STALE, harvests.WANTED)
        return self._fetcher.drain()

    def _expand(self) -> bool:
        """Follow references and citations, one depth at a time."""
        if not self._selection.expand:
            return True
        for depth in range(self._selection.depth):
            if "references" in self._selection.expand and not self._follow_references(depth):
                return False
            if "citations" in self._selection.expand and not self._follow_citations(depth):
                return False
        return True

    def _follow_references(self, depth: int) -> bool:
        """Fetch the works that those at this depth cite, as far as the cap allows."""
        # OpenAlex's go first: once they are here their DOIs are known, and Crossref's do not count twice.
        for service in self._selection.services:
            # A registrar's references are DOIs, which any service may know.
            services_to_ask = self._selection.services if service in REGISTRARS else (service,)
            cited = related.references(self._archive, self._ledger, service, depth)
            cited = [key for key in cited if not key.startswith("pmid:")]
            while cited := self._not_yet_asked(service, cited):
                room = self._fetcher.room(depth + 1)
                if not room:
                    self._note_cap()
                    return True
                for other in services_to_ask:
                    self._ledger.want(other, cited[:room], depth + 1)
                if not self._fetcher.drain():
                    return False
        return True

    def _not_yet_asked(self, service: str, wanted: list[str]) -> list[str]:
        """Keep the keys that this service has not been asked for, and whose works no other has sent."""
        ledger = self._ledger
        return [key for key in wanted if not ledger.state(service, key) and not ledger.has_work(key)]

    def _follow_citations(self, depth: int) -> bool:
        """Fetch the works that cite those at this depth, as far as the cap allows."""
        cited = sorted(map(keys.value, self._ledger.records("openalex", depth)))
        for start in range(0, len(cited), _CITED_IN_FILTER):
            if not self._fetcher.room(depth + 1):
                self._note_cap()
                break
            group = cited[start : start + _CITED_IN_FILTER]
            self._add_list(Listing("openalex", "cites:" + "|".join(group)), depth + 1)
            if not self._fetcher.drain():
                return False
        return True

    def _note_cap(self) -> None:
        note = f"Expansion stopped at its cap of {counted(self._selection.cap, 'work')}. Raise it with --cap."
        if note not in self._outcome.notes:
            self._outcome.notes.append(note)

    def _fetch_related(self) -> bool:
        if self._selection.related:
            for service in self._selection.services:
                found = related.mentioned(self._archive, self._ledger, service, self._selection.related)
                self._ledger.want(service, found, harvests.RELATED_DEPTH)
        return self._fetcher.drain()

    def _account_for_lists(self) -> None:
        """Add each list's totals to the outcome, with a problem for any list that ended short."""
        for open_list in self._ledger.lists():
            service = self._services[listing_of(open_list).service]
            if open_list.announced is None:
                continue
            if not open_list.depth:
                self._outcome.listed.append(Listed(service.name, open_list.announced, open_list.received))
            if open_list.state == "limited" and open_list.depth:
                self._note_cap()
            elif open_list.state == "short":
                needs_key = service is self._services.openalex and not self._services.openalex.has_key
                announced = counted(open_list.announced, "work")
                reason = f"{service.title} announced {announced} and sent {open_list.received:,}"
                if needs_key and open_list.announced > MOST_WITHOUT_KEY:
                    reason += f": more than {MOST_WITHOUT_KEY:,} results need a key. {GET_A_KEY}"
                self._outcome.problems.append(reason)

    def _find_gone(self) -> None:
        """Note the works that have left the selection, and drop them from the ledger.

        Only a whole list, fetched to its end, shows that something has left it.
        """
        ledger, unlisted = self._ledger, set()
        for service in self._selection.services:
            lists = self._selecting_lists(service)
            if lists and all(one.state == "done" and not one.since for one in lists):
                for key, work in ledger.no_longer_listed(service):
                    ledger.unlist(service, key)
                    unlisted.add(work)
        for work in unlisted - set(self._selection.dois):
            if not ledger.is_listed(work):
                ledger.note("gone", work)
                ledger.drop_work(work)

    def _summarise(self) -> None:
        """Fill in the outcome from the ledger."""
        ledger, outcome = self._ledger, self._outcome
        outcome.works = ledger.count_works()
        new, gone = ledger.noted("new"), ledger.noted("gone")
        outcome.new, outcome.gone = list(map(keys.value, new)), list(map(keys.value, gone))
        outcome.changed = sorted(map(keys.value, set(ledger.noted("changed")) - {*new, *gone}))
        outcome.merged = dict(pair.split("\n") for pair in ledger.noted("merged"))
        self._summarise_missing()

    def _summarise_missing(self) -> None:
        """Tell the outcome which identifiers no service has, and what else each service lacks."""
        ledger, outcome, selection = self._ledger, self._outcome, self._selection
        missing = {name: set(ledger.in_state(name, harvests.MISSING)) for name in selection.services}
        unknown = set(ledger.noted("unknown"))
        nowhere = set(selection.dois).intersection(*missing.values())
        if nowhere and selection.services == DEFAULT_SERVICES:
            outcome.notes.append(
                "DataCite may know the DOIs that were not found. `--source all` asks it too."
            )
        missing.setdefault("openalex", set())
        nowhere |= missing["openalex"].intersection(selection.pmids)
        if not outcome.works:
            nowhere |= unknown
        outcome.not_found = sorted(map(keys.value, nowhere))
        outcome.notes += filter(None, map(typo_in, outcome.not_found))

        missing["openalex"] |= unknown
        merged = {key for key in missing["openalex"] if keys.value(key) in outcome.merged}
        if set(REGISTRARS) <= set(selection.services):
            # A DOI has one registrar, so the other does not lack it.
            for one, other in permutations(REGISTRARS):
                missing[one] = {key for key in missing[one] if ledger.state(other, key) != harvests.FOUND}
        for service, missing_keys in missing.items():
            if lacking := missing_keys - nowhere - merged:
                outcome.lacking[service] = sorted(map(keys.value, lacking))

    def _report_progress(self, done: int) -> None:
        # Counting is slow on a large harvest, so it is done again only after 2% more records.
        if self._counted_at < 0 or done - self._counted_at > done // 50:
            self._counted_at = done
            self._expected = done + self._count_pending()
        self._progress("Fetching records", done, max(done, self._expected))

    def _count_pending(self) -> int:
        """Estimate how many records are still to come, from the open lists and the wanted keys."""
        states = self._ledger.states()
        wanted = sum(states.get(state, 0) for state in (harvests.WANTED, harvests.ALONE, harvests.RECHECK))
        unread = [max(0, (one.announced or 0) - one.received) for one in self._ledger.lists("open")]
        works = max(unread, default=0)
        if self._selection.limit:
            works = min(works, self._selection.limit)
        return works * len(self._selection.services) + wanted
