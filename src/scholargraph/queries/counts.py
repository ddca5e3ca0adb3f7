"""Which works lie behind each count in the answer to a built-in query."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from scholargraph.queries.header import SELECTION, Query
from scholargraph.queries.selection import Chosen, narrowed

Row = Mapping[str, str]
"""A row's IRIs and literals as text, by column. An unbound column is absent."""


class Listing(NamedTuple):
    """Where the works behind a count are listed."""

    params: Chosen
    query: str | None = None
    """The named query that lists them, or None if `params` is a selection."""


_YEAR = "year={year}"
_PAIR = "person={person} person={coauthor}"
_RATED, _RANKED, _TOP = "has=fwci", "has=percentile", "has=top-tenth"

# For each query and column, this says how to narrow the selection to the works that the column counts.
# Each word is NAME=VALUE, for a parameter or a condition. In a value, {name} stands for that column or
# parameter, and + for a space. A first word that has no = names the query that lists the works.
_NARROWINGS: dict[str, dict[str, str]] = {
    "affiliation-history": {"works": "author-works affiliation={institution} has=date"},
    "author-metrics": {
        "works": "author-works person={person}",
        "counted": "author-works person={person} has=citations",
    },
    "author-positions": {
        "works": "author-works",
        **{one: f"author-works place={one}" for one in ("sole", "first", "middle", "last", "corresponding")},
        "marked": "has=corresponding",
    },
    "citations-per-year": {
        "citations": "citations-received citing_year={year}",
        **{
            column: f"citations-received citing_year={{year}} kind={column.replace('_', '-')}"
            for column in ("self", "without_self", "comparable")
        },
    },
    "cited-venues": {"citations": "citation-links direction=out other_venue={venue}"},
    "citing-authors": {
        "works": "citing-works author={author} self_citations={self_citations}",
        "citations": "citations-received author={author} self_citations={self_citations}",
    },
    "co-cited": {"together": "include=all refers-to={work} cites={other}"},
    "co-funded-topics": {"works": "primary-topic={topic} has=co-funders"},
    "co-funders": {"works": "acknowledges={funder} acknowledges={cofunder}"},
    "coauthor-network": {"works": _PAIR + " most-authors={max_authors}"},
    "coauthors": {"works": _PAIR},
    "collaboration": {
        "works": "collaborative-works kind={collaboration}",
        "known": "collaborative-works kind=known",
        "total": "",
    },
    "completeness": {"works": "has={field}", "missing": "lacks={field}"},
    "conflict-counts": {"works": "include=all conflict={field}"},
    "h-index": {"works": "counted-by={source}"},
    "impact": {
        "works": _YEAR,
        "rated": f"{_YEAR} {_RATED}",
        "ranked": f"{_YEAR} {_RANKED}",
        "top_tenth": f"{_YEAR} {_TOP}",
    },
    "key-figures": {
        "works": "",
        "open": "access=open",
        "known": "has=access",
        "rated": _RATED,
        "ranked": _RANKED,
        "top_tenth": _TOP,
        "counted": "has=citations",
        "retracted": "has=retraction",
    },
    "licences": {"works": "licence={licence}", "embargoed": "embargoed={licence}", "total": ""},
    "narrower-topics": {"works": "topic={subject}"},
    "open-access": {"total": ""},
    "open-access-share": {
        "works": _YEAR,
        **{one: f"{_YEAR} access={one}" for one in ("open", "closed", "unknown")},
        "unknown_with_cc": f"{_YEAR} access=unknown has=cc-licence",
    },
    "partner-institutions": {"direct": "affiliation={partner}"},
    "peer-comparison": {
        column: "institution={institution} " + more
        for column, more in {
            "whole": "",
            "rated": _RATED,
            "ranked": _RANKED,
            "top_tenth": _TOP,
            "cut": "has=cut-authors",
            "placed": "author-at={institution}",
        }.items()
    },
    "source-overlap": {
        "works": "include=all source={source}",
        "in_both": "include=all source={source} source={other}",
    },
    "sub-units": {"works": "names={unit}"},
    "subject-pairs": {"works": "subject={subject} subject={other}"},
    "top-authors": {"works": "person={person}", "counted": "person={person} has=citations"},
    "top-funders": {"direct": "acknowledges={funder}"},
    "top-institutions": {"direct": "affiliation={institution}"},
    "top-publishers": {"works": "publisher={publisher}", "known": "has=publisher"},
    "top-subjects": {"works": "subject={subject}"},
    "top-types": {"works": "type={type}"},
    "top-venues": {"works": "container={venue}"},
    "two-year-mean": {
        "works": "two-year-works citing_year={year}",
        "rated": "two-year-works citing_year={year} rated_only=true",
    },
    "units": {"works": "unit={unit}"},
    "venue-citations": {"citations": "citation-links container={cited} other_venue={citing}"},
    "works-by-type": {"works": _YEAR + " class={type}"},
    "works-per-year": {"works": _YEAR},
}
BASES = {
    "completeness": "works",
    "growing-subjects": "lately",
    "impact": "rated",
    "open-access-share": "open",
}
"""For a query whose chart draws something other than a count, the column that counts a bar's works."""
_NO_SELECTION = ("sub-units",)
"""The queries whose parameter `institution` names a parent, and does not select works."""


def _rolled_up(row: Row, whole: str, direct: str) -> str:
    """Choose the narrowing `whole` if a row includes its sub-units' works, and else `direct`.

    A parent that has no name is not rolled up.
    """
    return whole if row["roll_up"] == "true" and "name" in row else direct


def _charges(row: Row, given: Chosen) -> dict[str, str]:
    """Work out the narrowings for a row of corresponding-apcs."""
    ours = "corresponding-at={institutions}" if "institution" in given else "has=corresponding"
    publisher = "publisher={publisher}" if "publisher" in row else "lacks=publisher"
    works = f"{ours} {publisher}"
    return {
        "works": works,
        "priced": f"{works} has=charge",
        "listed": f"{works} has=list-price",
        "paid": f"{works} has=payment",
    }


def _growth(row: Row, _: Chosen) -> dict[str, str]:
    """Work out the narrowings for a row of growing-subjects."""
    last, years = int(row["until"]), int(row["years"])
    before, lately = (f"from={end - years + 1} to={end}" for end in (last - years, last))
    return {
        "before": before + " subject={subject}",
        "lately": lately + " subject={subject}",
        "of_before": before + " scheme={scheme}",
        "of_lately": lately + " scheme={scheme}",
    }


def _two_years(row: Row, _: Chosen) -> dict[str, str]:
    """Work out the narrowing for the citations in a row of two-year-mean."""
    period = f"from={int(row['year']) - 2} to={int(row['year']) - 1}"
    return {"citations": f"citation-links container={{venue}} other_year={{year}} {period}"}


_BY_KIND = {"organization": "backed-by", "venue": "container", "work": "work", "person": "person"}
# These narrowings depend on the row or on the parameters, so a function makes them.
_COMPUTED: dict[str, Callable[[Row, Chosen], dict[str, str]]] = {
    "corresponding-apcs": _charges,
    "duplicates": lambda row, _: {"works": _BY_KIND[row["kind"]] + "={subject}"},
    "fractional-counts": lambda row, _: {
        "fractional": _rolled_up(row, "author-at={institution}", "affiliation={institution}")
    },
    "growing-subjects": _growth,
    "open-access": lambda row, _: {"works": "route=open" if row["route"] == "open" else "access={route}"},
    "partner-countries": lambda _, given: {
        "works": "partner-country={country}+{institutions}" if "institution" in given else "country={country}"
    },
    "partner-institutions": lambda row, _: {
        "works": _rolled_up(row, "partner-institution={partner}+{institutions}", "affiliation={partner}")
    },
    "top-funders": lambda row, _: {"works": _rolled_up(row, "funder={funder}", "acknowledges={funder}")},
    "top-institutions": lambda row, _: {
        "works": _rolled_up(row, "institution={institution}", "affiliation={institution}")
    },
    "two-year-mean": _two_years,
}
# A query that lists works has its own use for these parameters, so they are set instead of being narrowed.
_OWN = {"author-works": ("person", "affiliation")}


def listings(query: Query, given: Chosen, columns: Row, is_leaf: Callable[[str], bool]) -> dict[str, Listing]:
    """Say where the works behind each of a row's counts are listed, by the count's column.

    `given` is the query's parameters, resolved. `is_leaf` says whether a subject has no narrower ones.
    """
    settings = {name: values[0] for name, values in given.items() if name not in SELECTION}
    row = {**settings, **columns}
    narrowings = _NARROWINGS.get(query.name, {})
    if query.name in _COMPUTED:
        narrowings = narrowings | _COMPUTED[query.name](row, given)
    values = {name: given[name][0] for name in query.selection & given.keys()} | row
    values["institutions"] = " ".join(given.get("institution", ()))
    names = () if query.name in _NO_SELECTION else query.selection
    selection = {name: listed for name, listed in given.items() if name in names}
    return {
        column: _listing(words.split(), selection, values, is_leaf) for column, words in narrowings.items()
    }


def _listing(words: list[str], chosen: Chosen, row: Row, is_leaf: Callable[[str], bool]) -> Listing:
    """Apply the words of one narrowing to a selection."""
    query = words.pop(0) if words and "=" not in words[0] else None
    for word in words:
        name, _, template = word.partition("=")
        value = template.replace("+", " ").format_map(row)
        if name in _OWN.get(query or "", ()):
            chosen = {**chosen, name: [value]}
        elif name == "subject" and is_leaf(value):
            chosen = narrowed(chosen, "topic", value)  # the parameter then selects the same works
        else:
            chosen = narrowed(chosen, name, value)
    return Listing(chosen, query)
