"""The figures on single works and on the data: the most cited, the retracted, and what is missing."""

from scholargraph.report import measures
from scholargraph.report.figures import Column, Figure, Row, base_text, grouped, percent, whole_base_text
from scholargraph.report.rankings import LISTED, printed_rows
from scholargraph.report.works import FIELDS, Work

_WORK = Column("Work", "text"), Column("Venue", "text"), Column("Year", "year")


def _warning(work: Work) -> str:
    if work.is_retracted:
        return " (retracted)"
    return " (expression of concern)" if work.has_concern else ""


def _row(work: Work, *values: str | float | None, mark: bool = False) -> Row:
    """Make a work's row. With `mark`, its title says if it is retracted or has an expression of concern."""
    title = (work.title or work.iri) + (_warning(work) if mark else "")
    return Row(title, (work.venue.name if work.venue else None, work.year, *values), [work], work.iri)


def most_cited(works: list[Work]) -> Figure:
    counted = measures.citations(works).base
    ranked = sorted(
        (work for work in counted if work.citations), key=lambda one: (-(one.citations or 0), one.iri)
    )
    rows = [_row(work, work.citations, work.fwci, mark=True) for work in ranked[:LISTED]]
    printed, notes = printed_rows(rows, len(ranked), ranked_by=2)
    return Figure(
        "Most cited works",
        "The citations are OpenAlex's count if it has the work, else Crossref's, and else another "
        "source's. They favour older works, which the FWCI does not.",
        base_text(len(counted), len(works), "with a citation count"),
        (*_WORK, Column("Citations"), Column("FWCI", "decimal")),
        rows,
        printed=printed,
        notes=notes,
    )


def retractions(works: list[Work]) -> Figure:
    found = sorted(
        measures.retracted(works).counted, key=lambda one: (one.retracted_on or "", one.iri), reverse=True
    )
    rows = [_row(work, work.retracted_on) for work in found]
    printed, notes = printed_rows(rows, len(rows), ranked_by=None)
    return Figure(
        "Retracted works",
        "These are the works that a source marks as retracted, with the latest retraction first. They are "
        "included in every other figure.",
        whole_base_text(len(works)),
        (*_WORK, Column("Retracted on", "date")),
        rows,
        when_empty="No source marks any of these works as retracted.",
        printed=printed,
        notes=notes,
    )


def completeness(works: list[Work]) -> Figure:
    lacking = grouped(works, lambda work: work.lacks)
    rows = []
    for field in FIELDS:
        without = lacking.get(field, [])
        having = len(works) - len(without)
        values = percent(having, len(works)), having, len(without)
        rows.append(Row(field, values, without, listed_as=f"{field}: missing"))
    return Figure(
        "How complete the data is",
        "This is how many works have each field. A missing value is left out of a figure, and is never "
        "taken as zero. Works that the sources lack altogether cannot be seen here. The workbook lists the "
        "works that lack each field.",
        whole_base_text(len(works)),
        (Column("Field", "text"), Column("Complete", "percent"), Column("Have it"), Column("Lack it")),
        rows,
        bar=0,
    )
