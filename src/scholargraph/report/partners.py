"""The figures on what the works involve: partners, funders, topics, publishers and their charges."""

from collections.abc import Callable, Iterable, Sequence

from scholargraph.cleaning.countries import country_name
from scholargraph.plurals import counted
from scholargraph.queries.conditions import PARENT
from scholargraph.queries.roll_up import roll_up_notes
from scholargraph.rdf import stored
from scholargraph.report import measures
from scholargraph.report.figures import (
    SHARE,
    WORKS,
    Column,
    Figure,
    Row,
    Value,
    base_text,
    grouped,
    percent,
)
from scholargraph.report.rankings import leading, printed_rows
from scholargraph.report.works import DOMESTIC, INTERNATIONAL, SINGLE, Graph, Thing, Work

_FUNDER_LINKS = (PARENT, "kg:listedUnder")
_KINDS = {
    INTERNATIONAL: "International: two or more countries",
    DOMESTIC: "Domestic: several institutions in one country",
    SINGLE: "A single institution",
}
_ROLLED_UP = "Each is named by at least one work, and includes its sub-units, so the rows overlap."


def collaboration(works: list[Work]) -> Figure:
    groups = grouped(works, lambda work: [work.collaboration])
    unknown = groups.get(None, [])
    known = len(works) - len(unknown)
    rows = []
    if known:
        for kind, label in _KINDS.items():
            some = groups.get(kind, [])
            rows.append(Row(label, (len(some), percent(len(some), known)), some))
    if unknown:
        rows.append(Row("Not known", (len(unknown), None), unknown, is_aside=True))
    return Figure(
        "Kinds of collaboration",
        "This goes by the institutions of a work's authors. An institution and its sub-units count as one "
        "if the work names that institution, or if the report is about it.",
        base_text(known, len(works), "whose institutions and countries are known"),
        (Column("Collaboration", "text"), WORKS, SHARE),
        rows,
        bar=0,
    )


def countries(works: list[Work], graph: Graph) -> Figure:
    """Rank the countries of the works' institutions, other than the one that the report is about."""

    def partners(work: Work) -> Iterable[Thing]:
        codes = (one.country for one in work.institutions if not graph.is_home(one.iri))
        return (Thing("", country_name(code), None) for code in codes if code)

    method = "A work counts once for each country that its authors' institutions are in."
    if graph.homes:
        method += " The institution itself is left out, so its own country stands for its partners at home."
    figure = _ranking(
        title="Partner countries" if graph.homes else "Countries",
        heading="Country",
        method=method,
        works=works,
        groups=grouped(works, partners),
        base=sum(1 for work in works if work.institutions),
        having="that name an institution",
    )
    if not graph.homes:
        return figure
    at_home = {country_name(graph.thing(one).country or "") for one in graph.homes}
    return figure._replace(headline="Country abroad", not_leading=at_home)


def institutions(works: list[Work], graph: Graph) -> Figure:
    """Rank the works' institutions, leaving out the report's own with its parts and its parents."""
    above = {parent for one in graph.homes for parent in graph.lineage(one)}
    groups = _rolled_up(
        works, graph, lambda work: [one for one in work.institutions if not graph.is_home(one.iri)]
    )
    figure = _ranking(
        title="Partner institutions" if graph.homes else "Institutions",
        heading="Institution",
        method=f"A work counts once for each institution. {_ROLLED_UP}",
        works=works,
        groups={one: some for one, some in groups.items() if one.iri not in above},
        base=sum(1 for work in works if work.institutions),
        having="that name an institution",
    )
    if graph.homes:
        figure = figure._replace(headline="Partner institution")
    return _with_doubts(figure, graph)


def funders(works: list[Work], graph: Graph) -> Figure:
    figure = _ranking(
        title="Leading funders",
        heading="Funder",
        method=f"A work counts once for each funder that its records acknowledge. {_ROLLED_UP} Many records "
        "name no funder though there was one.",
        works=works,
        groups=_rolled_up(works, graph, lambda work: work.funders, *_FUNDER_LINKS),
        base=sum(1 for work in works if work.funders),
        having="that name a funder",
    )
    return _with_doubts(figure, graph)


def _with_doubts(figure: Figure, graph: Graph) -> Figure:
    """Add notes to a ranking of organisations on what may have split one of them over several rows."""
    listed = [row.iri for row in figure.printed or () if row.iri]
    notes = figure.notes
    advice = tuple(f"{figure.title}: {one}" for one in roll_up_notes(graph.store, listed))
    if advice:
        notes += (
            "The roll-up of sub-units is partial, since ROR's registry of organisations is not all loaded.",
        )
    if by_name := [graph.thing(iri).name for iri in listed if stored.has(graph.store, iri, "kg:unresolved")]:
        notes += (f"Known only by name, and so perhaps the same as another row: {'; '.join(by_name)}.",)
        advice += (
            "Some leading funders are known only by name. `scholargraph link` matches most such names.",
        )
    return figure._replace(notes=notes, advice=advice)


def _rolled_up(
    works: list[Work], graph: Graph, named_by: Callable[[Work], list[Thing]], *links: str
) -> dict[Thing, list[Work]]:
    """Group works under each organisation that some work names, together with its sub-units' works.

    `named_by` gives the organisations that a work names, and `links` are the properties that lead to their
    parents.
    """
    named = {one.iri for work in works for one in named_by(work)}
    return grouped(
        works,
        lambda work: (
            graph.thing(iri) for one in named_by(work) for iri in graph.lineage(one.iri, *links) & named
        ),
    )


def _ranking(
    *,
    title: str,
    heading: str,
    method: str,
    works: list[Work],
    groups: dict[Thing, list[Work]],
    base: int,
    having: str,
) -> Figure:
    """Rank things by their numbers of works. The shares are of `base` works, which `having` describes."""
    rows = leading(groups, lambda some: (len(some), percent(len(some), base)))
    printed, notes = printed_rows(rows, len(groups))
    return Figure(
        title,
        method,
        base_text(base, len(works), having),
        (Column(heading, "text"), WORKS, SHARE),
        rows,
        bar=0,
        printed=printed,
        notes=notes,
        headline=heading,
    )


def topics(works: list[Work]) -> Figure:
    return _ranking(
        title="Leading topics",
        heading="Topic",
        method="OpenAlex gives a work up to three topics, and it counts once for each.",
        works=works,
        groups=grouped(works, lambda work: work.topics),
        base=sum(1 for work in works if work.topics),
        having="that have a topic",
    )


def publishers(works: list[Work]) -> Figure:
    known = [work for work in works if work.publisher]

    def values(some: Sequence[Work]) -> tuple[Value, ...]:
        access = measures.open_share(some)
        return len(some), percent(len(some), len(known)), access.value, len(access.base)

    groups = grouped(known, lambda work: [work.publisher] if work.publisher else [])
    rows = leading(groups, values)
    printed, notes = printed_rows(rows, len(groups))
    return Figure(
        "Leading publishers",
        "A work counts for the one publisher that its records name. An imprint is not added to its owner.",
        base_text(len(known), len(works), "whose publisher is known"),
        (
            Column("Publisher", "text"),
            WORKS,
            SHARE,
            Column("Open access", "percent"),
            Column("Access known"),
        ),
        rows,
        bar=0,
        printed=printed,
        notes=notes,
        headline="Publisher",
    )


def charges(works: list[Work], graph: Graph) -> Figure:
    """Sum the article processing charges by publisher, at list prices and as reported paid."""

    def values(some: Sequence[Work]) -> tuple[Value, ...]:
        listed = [work.list_usd for work in some if work.list_usd is not None]
        paid = [work.paid_usd for work in some if work.paid_usd is not None]
        return sum(listed) if listed else None, len(listed), sum(paid) if paid else None, len(paid)

    chargeable = [work for work in works if work.is_chargeable]
    priced = [work for work in chargeable if work.list_usd is not None or work.paid_usd is not None]
    groups = grouped(priced, lambda work: [work.publisher or Thing("", "Publisher not known", None)])
    rows = leading(groups, values, lambda some: sum(work.list_usd or work.paid_usd or 0 for work in some))
    printed, notes = printed_rows(rows, len(groups))
    total = [Row("All publishers", values(priced), priced, is_aside=True)] if len(rows) > 1 else []
    method = (
        "List prices are summed for gold, hybrid and diamond works. These are OpenAlex's estimates in US "
        "dollars, and not accounts: it often takes the list price as paid, and knows of no discount or "
        "agreement."
    )
    if graph.units or graph.institutions:
        whose = "in the unit" if graph.units else "at the institution"
        method = f"This covers the works whose corresponding author is {whose}. {method}"
        base = (
            f"Of {counted(len(works), 'work')}, the corresponding author of {len(chargeable):,} is known to "
            f"be {whose}. A price is known for {len(priced):,} of those."
        )
    else:
        base = base_text(len(priced), len(works), "with a known price")
    return Figure(
        "Article processing charges",
        method,
        base,
        (
            Column("Publisher", "text"),
            Column("At list prices", "dollars"),
            Column("Works priced"),
            Column("Reported as paid", "dollars"),
            Column("Works reported"),
        ),
        rows + total,
        printed=printed + total,
        when_empty="No price is known for these works.",
        notes=notes,
    )
