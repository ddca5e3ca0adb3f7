"""The first stage: putting what changed records contribute into the index, in place of what they did."""

from collections import Counter
from collections.abc import Sequence

from scholargraph.index.index import Index
from scholargraph.model.claims import Claim
from scholargraph.rdf.terms import split_lines
from scholargraph.transform.encoding import DescriptionId
from scholargraph.transform.records import Contribution


class RecordChanges:
    """What changed records have done to the index, which the later stages must follow up."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self.described = index.key_list()
        """The keys whose descriptions have changed."""
        self.claims = index.claims.no_changes()
        self.own_lines = index.key_set()
        """The lines of the user's own RDF that some file has gained or lost."""

    def replace(self, changed: Sequence[tuple[int, Contribution | None]]) -> None:
        """Give each record, by its number, a new contribution; or none, if it has been removed."""
        index, latest = self._index, dict(changed)
        described: Counter[DescriptionId] = Counter()
        claimed: Counter[Claim] = Counter()

        for ledger in index.records.take(list(latest)):
            described.subtract(ledger.descriptions)
            claimed.subtract(ledger.claims)
        index.findings.forget(latest)
        index.own_lines.remove_files(list(latest), self.own_lines)

        current = [(number, new) for number, new in latest.items() if new]
        encoded = {}
        for number, new in current:
            if new.quads:
                lines = split_lines(new.quads)
                index.own_lines.add_file(number, lines)
                self.own_lines.add(lines)
            claimed.update(new.claims)
            for one in new.descriptions:
                encoded[one.key, one.digest] = one
                described[one.key, one.digest] += 1
        index.records.add((number, new.ledger) for number, new in current)
        index.findings.add((number, finding) for number, new in current for finding in new.findings)

        more = [(encoded[id], count) for id, count in described.items() if count > 0]
        fewer = [(id, -count) for id, count in described.items() if count < 0]
        self.described.add(index.descriptions.change_counts(more, fewer))
        index.claims.change_counts(claimed, self.claims)
