"""What a harvest would take, from one request for each list's total."""

from collections import Counter
from math import ceil

from scholargraph.harvest.cited_ids import allowance
from scholargraph.harvest.filters import is_search
from scholargraph.harvest.openalex import GET_A_KEY, MOST_WITHOUT_KEY, SEARCH_CREDITS, OpenAlex
from scholargraph.harvest.plan import Services, plan
from scholargraph.harvest.report import Estimate
from scholargraph.harvest.selection import Selection
from scholargraph.harvest.service import Service
from scholargraph.model import keys
from scholargraph.plurals import counted

_USUAL_CITED_IDS = 30.0
"""How many distinct works each harvested work is taken to cite, if no list of OpenAlex's gives a sample."""


def estimate(selection: Selection, services: Services) -> Estimate:
    """Estimate a harvest's works, requests and OpenAlex credits, without fetching its records."""
    listings, unknown, notes = plan(selection, services)
    requests: Counter[str] = Counter({name: services[name].requests for name in selection.services})
    announced: Counter[str] = Counter()
    notes += [f"OpenAlex does not know {keys.value(key)}." for key in unknown]
    credits, cited_by_each = 0, _USUAL_CITED_IDS
    for listing in listings:
        service = services[listing.service]
        total, cited_ids = service.count(listing)
        if cited_ids is not None:
            cited_by_each = cited_ids
        announced[service.name] += total
        total = min(total, selection.limit or total)
        if service is services.openalex and total > MOST_WITHOUT_KEY and not services.openalex.has_key:
            notes.append(
                f"OpenAlex gives more than {MOST_WITHOUT_KEY:,} results only with a key. {GET_A_KEY}."
            )
        pages = max(1, ceil(total / service.page_size))
        requests[service.name] += pages
        if service is services.openalex:
            credits += pages * (SEARCH_CREDITS if listing.search or is_search(listing.filter) else 1)
    # OpenAlex's lists lack most of what DataCite has.
    longest_list = max(announced["openalex"], announced["crossref"]) + announced["datacite"]
    works = min(longest_list, selection.limit or longest_list)
    expanded = selection.cap if selection.expand else 0
    for name in selection.services:
        service = services[name]
        batches, singles = _look_ups(service, selection.dois)
        if service is services.openalex:
            singles += len(selection.pmids)
        # The works that its own lists lack are looked up by DOI.
        batches += ceil((max(0, works - announced[name]) + expanded) / service.batch_size)
        requests[name] += batches + singles
        if service is services.openalex:
            credits += batches
    if expanded:
        notes.append(f"Expansion is counted at its cap of {counted(expanded, 'work')}.")
    if announced.keys() >= {"openalex", "crossref"}:
        notes.append(
            "Crossref's list is taken to overlap OpenAlex's as far as it can; there may be more works."
        )
    if selection.related:
        notes.append(
            "Related records add about one request for each 100, which cannot be counted beforehand."
        )
    works += len(selection.dois) + len(selection.pmids) + expanded
    if "openalex" in selection.services:
        services.openalex.ask_budget()
    if "openalex" in selection.services and selection.resolve_references:
        batches = _cited_id_batches(services.openalex, round(works * cited_by_each), credits, notes)
        if batches:
            requests["openalex"] += batches + 1  # one more asks for the budget, and is free
        credits += batches
    return Estimate(
        works=works,
        announced=dict(announced),
        requests=dict(requests),
        credits=credits,
        credits_left=services.openalex.credits_left,
        credits_a_day=services.openalex.credits_a_day,
        notes=notes,
    )


def _cited_id_batches(openalex: OpenAlex, ids: int, spent: int, notes: list[str]) -> int:
    """Count the requests that would find the DOIs of `ids` cited works, and add a note on them.

    `spent` is the credits that the rest of the harvest would have used by then.
    """
    needed = ceil(ids / openalex.batch_size)
    credits_left = None if openalex.credits_left is None else openalex.credits_left - spent
    made = min(needed, allowance(credits_left))
    if needed:
        cited = counted(ids, "cited work")
        later = f" Another {needed - made:,} would be left for `sync`." if needed > made else ""
        notes.append(
            f"Of the OpenAlex requests, {made:,} would find the DOIs of about {cited}.{later} "
            "--no-resolve-references skips that."
        )
    return made


def _look_ups(service: Service, dois: tuple[str, ...]) -> tuple[int, int]:
    """Count the batch requests and the single requests that these DOIs need."""
    batchable = [key for key in dois if service.can_batch(key)]
    batches = start = 0
    while start < len(batchable):
        start += len(service.first_batch(batchable[start : start + service.batch_size]))
        batches += 1
    return batches, len(dois) - len(batchable)
