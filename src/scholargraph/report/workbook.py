"""A report as an Excel workbook: its figures, the works behind each row, and a table of the works."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import IO, Any

from scholargraph.export.sheets import MOST_ROWS, new_workbook, write_cell, write_sheet
from scholargraph.loaders import registry
from scholargraph.report.contents import Report
from scholargraph.report.figures import Figure, Kind, Section, Value, rounded
from scholargraph.report.works import Work

_NUMBER_FORMATS = {"count": "#,##0", "percent": '0.0"%"', "decimal": "#,##0.00", "dollars": '"$"#,##0'}
_BEHIND_HEADINGS = ("Figure", "Row", "Work", "Title", "Year")
_WORK_HEADINGS = (
    "Work",
    "Title",
    "Year",
    "Period",
    "Type",
    "Venue",
    "Publisher",
    "Open-access route",
    "Citations",
    "FWCI",
    "In the top tenth",
    "Collaboration",
    "Countries",
    "Units",
    "Funders",
    "Topics",
    "APC at list price (USD)",
    "APC paid (USD)",
    "Counts towards APCs",
    "Retracted",
    "Sources",
)
_WIDTH = 8  # how many columns of values a sheet is laid out for


def write_workbook(output: IO[bytes], report: Report) -> None:
    with new_workbook(output) as book:
        _front(_Sheet(book, "Key figures"), report)
        numbers = count(1)
        for section in report.sections:
            _section(_Sheet(book, section.title), section, numbers)
        write_sheet(book, _WORK_HEADINGS, (_work_row(work, report) for work in report.works), "Works")
        behind = _behind(report)
        for part in count(1):  # a large selection needs more than one sheet
            name = "Works behind the figures" + (f" {part}" if part > 1 else "")
            if write_sheet(book, _BEHIND_HEADINGS, islice(behind, MOST_ROWS), name) < MOST_ROWS:
                break


class _Sheet:
    """A sheet of headings, sentences and small tables, which are written from the top down."""

    def __init__(self, book: Any, name: str) -> None:
        self._book, self._sheet, self._row = book, book.add_worksheet(name), 0
        self._sheet.set_column(0, 0, 60)
        self._sheet.set_column(1, _WIDTH, 18)
        self._sheet.set_landscape()
        self._sheet.set_paper(9)  # A4
        self._sheet.fit_to_pages(1, 0)

    def line(self, text: str = "", **style: object) -> None:
        write_cell(self._sheet, self._row, 0, text, self._book.add_format(style))
        self._row += 1

    def sentence(self, text: str) -> None:
        """Write text that wraps, in a cell that spans the table's columns."""
        style = self._book.add_format({"text_wrap": True, "valign": "top", "font_color": "#586472"})
        self._sheet.set_row(self._row, 15 * (1 + len(text) // 150))
        self._sheet.merge_range(self._row, 0, self._row, _WIDTH - 2, "", style)
        write_cell(self._sheet, self._row, 0, text, style)
        self._row += 1

    def cells(
        self, values: Sequence[Value], kinds: Sequence[Kind], *, indent: int = 0, **style: object
    ) -> None:
        """Write one row of a table, with each value in the format of its kind."""
        for place, (value, kind) in enumerate(zip(values, kinds, strict=True)):
            own_style = {
                "num_format": _NUMBER_FORMATS.get(kind, "General"),
                "indent": 0 if place else indent,
                "align": "left" if kind == "text" else "right",
            }
            cell_format = self._book.add_format(own_style | style)
            write_cell(self._sheet, self._row, place, rounded(value, kind), cell_format)
        self._row += 1


def _front(sheet: _Sheet, report: Report) -> None:
    """Write the first sheet: the selection, the key figures and the notes."""
    sheet.line(report.title, bold=True, font_size=16)
    if report.warning:
        sheet.line(report.warning, bold=True)
    for name, words in (("Period", str(report.period)), *report.selection):
        sheet.line(f"{name}: {words}")
    sheet.sentence(report.coverage)
    sheet.line()
    headings = [heading for period in report.compared for heading in (str(period), f"Base, {period}")]
    kinds: list[Kind] = ["count"] * len(headings)
    sheet.cells(["Key figure", *headings, "Method"], ["text", *kinds, "text"], bold=True, bottom=1)
    for measure, results in report.key_figures:
        values = [value for result in results for value in (result.value, len(result.base))]
        value_and_base: list[Kind] = [measure.kind, "count"]
        kinds = value_and_base * len(results)
        sheet.cells([measure.name, *values, measure.method], ["text", *kinds, "text"])
    sheet.line()
    for sentence in (
        *report.notes,
        "An empty cell means that the value is not known. The sheet Works has every work with its values. "
        "The sheet after it lists the works that each row of each figure counts.",
        report.provenance,
    ):
        sheet.sentence(sentence)


def _section(sheet: _Sheet, section: Section, numbers: Iterator[int]) -> None:
    for figure in section.figures:
        sheet.line(f"{next(numbers)} {figure.title}", bold=True, font_size=13)
        headings, kinds = zip(*figure.columns, strict=True)
        sheet.cells(headings, kinds, bold=True, bottom=1)
        for row in figure.rows:
            sheet.cells([row.label, *row.values], kinds, indent=row.depth, italic=row.is_aside)
        sheet.sentence(f"Base: {figure.base}")
        sheet.sentence(f"Method: {' '.join((figure.method, *figure.notes))}")
        sheet.line()


def _work_row(work: Work, report: Report) -> tuple[object, ...]:
    return (
        work.iri,
        work.title,
        work.year,
        str(next(period for period in report.compared if period.has(work.year))),
        work.type,
        work.venue and work.venue.name,
        work.publisher and work.publisher.name,
        work.route,
        work.citations,
        work.fwci,
        work.is_top_tenth,
        work.collaboration,
        "; ".join(sorted({one.country for one in work.institutions if one.country})),
        "; ".join(sorted(report.units[unit] for unit in work.shares)),
        "; ".join(sorted(one.name for one in work.funders)),
        "; ".join(sorted(one.name for one in work.topics)),
        work.list_usd,
        work.paid_usd,
        work.is_chargeable,
        work.is_retracted,
        "; ".join(registry.title_of(one) or one for one in work.sources),
    )


def _behind(report: Report) -> Iterator[tuple[object, ...]]:
    """Yield a line for each work that each row of each figure counts."""
    for figure, row, works in _counted(report):
        yield from ((figure, row, work.iri, work.title, work.year) for work in works)


def _counted(report: Report) -> Iterator[tuple[str, str, Sequence[Work]]]:
    """Yield the name of each figure and row, with the works that the row counts."""
    for measure, results in report.key_figures:
        for period, result in zip(report.compared, results, strict=True):
            yield "Key figures", f"{measure.name}, {period}", result.counted
    for number, figure in enumerate(report.figures, 1):
        for label, row in zip(_labels(figure), figure.rows, strict=True):
            yield f"{number} {figure.title}", label, row.works


def _labels(figure: Figure) -> Iterator[str]:
    """Name a figure's rows, with their IRIs where two would otherwise have one name."""
    uses = Counter(row.label for row in figure.rows)
    for row in figure.rows:
        if row.listed_as:
            yield row.listed_as
        elif uses[row.label] > 1:
            yield f"{row.label} ({row.iri})"
        else:
            yield row.label
