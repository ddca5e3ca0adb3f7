"""Named questions, worked out from a graph's triples with sets and exact fractions, and no SPARQL.

Each answer is a set of rows, with no limit, no names or titles, and little rounding.
"""

from collections import Counter, defaultdict
from datetime import date
from fractions import Fraction
from itertools import combinations
from math import floor
from statistics import mean, median

from scholargraph.rdf.namespaces import named

PART_OF = "org:transitiveSubOrganizationOf"


class WorkedOut:
    def __init__(self, triples):
        self._forward, self._backward = defaultdict(list), defaultdict(list)
        for triple in triples:
            subject, predicate, value = triple.subject.value, triple.predicate.value, triple.object.value
            self._forward[subject, predicate].append(value)
            self._backward[predicate, value].append(subject)
        self._outputs = set(self.subjects("rdf:type", named("kg:ResearchOutput").value))

    def values(self, subject, predicate):
        return self._forward.get((subject, named(predicate).value), [])

    def subjects(self, predicate, value):
        return self._backward.get((named(predicate).value, value), [])

    def _reached(self, start, step):
        found, waiting = {start}, [start]
        while waiting:
            waiting += (new := set(step(waiting.pop())) - found)
            found |= new
        return found

    def _with_named_parents(self, unit, links):
        above = self._reached(unit, lambda one: [up for link in links for up in self.values(one, link)])
        return {one for one in above if one == unit or self.values(one, "rdfs:label")}

    def _numbers(self, subjects, predicate):
        return [Fraction(value) for one in subjects for value in self.values(one, predicate)]

    def _units_of(self, institution):
        return self._reached(institution, lambda one: self.subjects(PART_OF, one))

    def _works_of(self, institution):
        units = self._units_of(institution)
        return {work for unit in units for work in self.subjects("kg:institution", unit)} & self._outputs

    def _authorships_at(self, institution):
        units = self._units_of(institution)
        return [
            (work, authorship)
            for work in self._works_of(institution)
            for authorship in self.values(work, "kg:authorship")
            if units.intersection(self.values(authorship, "pro:relatesToOrganization"))
        ]

    def _rolled_up(self, institution, predicate, links):
        whole, direct = Counter(), Counter()
        for work in self._works_of(institution):
            direct.update(units := self.values(work, predicate))
            whole.update({one for unit in units for one in self._with_named_parents(unit, links)})
        return {(one, works, direct[one]) for one, works in whole.items()}

    def top_institutions(self, institution):
        return self._rolled_up(institution, "kg:institution", [PART_OF])

    def top_funders(self, institution):
        return self._rolled_up(institution, "frapo:hasFundingAgency", [PART_OF, "kg:listedUnder"])

    def fractional_counts(self, institution):
        shares = Counter()
        for work in self._works_of(institution):
            for authorship in (authorships := self.values(work, "kg:authorship")):
                for unit in (units := self.values(authorship, "pro:relatesToOrganization")):
                    for one in self._with_named_parents(unit, [PART_OF]):
                        shares[one] += Fraction(1, len(authorships) * len(units))
        return set(shares.items())

    def subject_pairs(self, institution):
        topics = set(self.subjects("skos:inScheme", named("kg:OpenAlexTopics").value))
        pairs = Counter(
            pair
            for work in self._works_of(institution)
            for pair in combinations(
                sorted(topics.intersection(self.values(work, "fabio:hasSubjectTerm"))), 2
            )
        )
        return {(*pair, works) for pair, works in pairs.items()}

    def author_metrics(self, institution):
        works_by = defaultdict(set)
        for work, authorship in self._authorships_at(institution):
            for person in self.values(authorship, "pro:isHeldBy"):
                works_by[person].add(work)
        rows = set()
        for person, works in works_by.items():
            counts = sorted(self._numbers(works, "kg:citedByCount"), reverse=True)
            h_index = sum(count >= rank for rank, count in enumerate(counts, 1))
            rows.add((person, len(works), *((sum(counts), h_index) if counts else (None, None)), len(counts)))
        return rows

    def _collaboration_of(self, work, ours):
        units = set(self.values(work, "kg:institution"))
        countries = [self.values(unit, "frapo:hasCountryCode") for unit in units]
        if len({code for codes in countries for code in codes}) > 1:
            return "international"
        wholes = {
            "ours" if unit in ours else unit
            for unit in units
            if self._reached(unit, lambda one: self.values(one, PART_OF)) & units == {unit}
        }
        if len(wholes) <= 1:
            return "single-institution"
        return "domestic" if all(countries) else "unknown"

    def _collaborations(self, institution):
        ours = self._units_of(institution)
        return {work: self._collaboration_of(work, ours) for work in self._works_of(institution)}

    def collaboration(self, institution):
        kinds = Counter(self._collaborations(institution).values())
        known = kinds.total() - kinds["unknown"]
        return {
            (
                kind,
                kinds[kind],
                None if kind == "unknown" else percent(kinds[kind], known),
                known,
                kinds.total(),
            )
            for kind in ("international", "domestic", "single-institution", "unknown")
        }

    def collaborative_works(self, institution):
        return {
            (work, next(iter(self._numbers([work], "kg:year")), None), kind)
            for work, kind in self._collaborations(institution).items()
            if kind == "international"
        }

    def impact(self, institution):
        works_in = defaultdict(list)
        for work in self._works_of(institution):
            for year in self.values(work, "kg:year"):
                works_in[int(year)].append(work)
        rows = set()
        for year, works in works_in.items():
            rated, ranked = self._numbers(works, "kg:fwci"), self._numbers(works, "kg:citationPercentile")
            averages = (mean(rated), median(rated)) if rated else (None, None)
            top = in_top_tenth(ranked)
            rows.add((year, len(works), len(rated), *averages, len(ranked), top, percent(top, len(ranked))))
        return rows

    def peer_comparison(self, institution):
        ours, works = self._units_of(institution), self._works_of(institution)
        shares = [self._share_in(work, ours) for work in works]
        rated, ranked = self._numbers(works, "kg:fwci"), self._numbers(works, "kg:citationPercentile")
        measures = (sum(shares) or None, rounded(mean(rated), 2) if rated else None, in_top_tenth(ranked))
        cut = sum(bool(self.values(work, "kg:authorsIncomplete")) for work in works)
        return {(institution, len(works), *measures, cut, sum(map(bool, shares)), len(rated), len(ranked))}

    def _share_in(self, work, ours):
        places = [self.values(one, "pro:relatesToOrganization") for one in self.values(work, "kg:authorship")]
        return sum(
            Fraction(len(ours.intersection(units)), len(units) * len(places)) for units in places if units
        )

    def corresponding_apcs(self, institution):
        works_at = defaultdict(set)
        for work, authorship in self._authorships_at(institution):
            if self.values(authorship, "kg:corresponding") == ["true"]:
                for publisher in self.values(work, "dcterms:publisher") or [None]:
                    works_at[publisher].add(work)
        return {(publisher, len(works), *self._charges_of(works)) for publisher, works in works_at.items()}

    def _charges_of(self, works):
        charging = {
            one for one in works if {"gold", "hybrid", "diamond"} & {*self.values(one, "kg:oaStatus")}
        }
        listed, paid = self._numbers(charging, "kg:apcListUsd"), self._numbers(works, "kg:apcPaidUsd")
        priced = sum(
            any(self._numbers({one} & charging, "kg:apcListUsd") + self._numbers([one], "kg:apcPaidUsd"))
            for one in works
        )
        return priced, sum(listed) if listed else None, sum(paid) if paid else None, len(listed), len(paid)

    def two_year_mean(self, venue):
        works_before = defaultdict(list)
        for work in self._outputs.intersection(self.subjects("frbr:partOf", venue)):
            for published in self.values(work, "kg:year"):
                for year in range(int(published) + 1, min(int(published) + 2, date.today().year) + 1):
                    works_before[year].append(work)
        counted = [
            int(year)
            for work in self.subjects("frbr:partOf", venue)
            for yearly in self.values(work, "kg:yearlyCitations")
            for year in self.values(yearly, "kg:citationYear")
        ]
        covered = range(2012, max(counted, default=0) + 1)
        return {self._mean_in(year, works, year in covered) for year, works in works_before.items()}

    def _has_yearly_counts(self, work):
        """It has none to give if it is uncited, and may have none if it is older than the counts."""
        totals, is_old = (
            self.values(work, "kg:openalexCitedByCount"),
            int(self.values(work, "kg:year")[0]) < 2012,
        )
        return bool(self.values(work, "kg:yearlyCitations") or totals == ["0"] or (totals and is_old))

    def _mean_in(self, year, works, is_covered):
        citing = [one for work in works for one in self.subjects("cito:cites", work)]
        citations = sum(str(year) in self.values(one, "kg:year") for one in citing)
        rated = sum(map(self._has_yearly_counts, works)) if is_covered else 0
        reported = sum(
            int(count)
            for work in works
            for yearly in self.values(work, "kg:yearlyCitations")
            if str(year) in self.values(yearly, "kg:citationYear")
            for count in self.values(yearly, "kg:citationCount")
        )
        openalex_mean = Fraction(reported, rated) if rated else None
        return year, len(works), citations, Fraction(citations, len(works)), openalex_mean, rated


def in_top_tenth(percentiles):
    return sum(one >= Fraction(9, 10) for one in percentiles) if percentiles else None


def rounded(value, places):
    """With a half rounded up, as in SPARQL."""
    return Fraction(floor(value * 10**places + Fraction(1, 2)), 10**places)


def percent(part, whole):
    return rounded(Fraction(100 * part, whole), 1) if whole else None


def agree(rows, exact, places):
    """Say whether a query's rows are the exact ones, with each fraction rounded to so many places.

    A sum of thirds that should end in a half is a little less in decimals, so a half may go either way.
    """

    def is_same(value, wanted):
        if isinstance(wanted, Fraction) and value is not None:
            return abs(Fraction(str(value)) - wanted) <= Fraction(1, 2 * 10**places)
        return value == wanted

    def in_order(some):
        return sorted(some, key=lambda row: (str(row[0]), str(row[1])))

    found = [
        tuple(value for column, value in row.items() if "name" not in column and column != "title")
        for row in rows
    ]
    return len(found) == len(exact) and all(
        all(is_same(*pair) for pair in zip(*both, strict=True))
        for both in zip(in_order(found), in_order(exact), strict=True)
    )
