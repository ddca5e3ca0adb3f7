"""Staff tables as personnel offices save them."""

from datetime import datetime

import openpyxl
import pytest

from scholargraph import InputError, UsageError
from scholargraph.staff.headings import chosen_columns
from scholargraph.staff.reading import read_staff

from support import ORCIDS


@pytest.fixture
def read(tmp_path):
    def read(text, dates=None, encoding="utf-8", **columns):
        (tmp_path / "staff.csv").write_bytes(text.encode(encoding))
        return read_staff(tmp_path / "staff.csv", chosen_columns(columns), dates).appointments

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_a_title_above_the_header_with_any_separator(read, separator, encoding):
    lines = (
        "Staff list 2025",
        "",
        "Last Name*First name(s)*Dept.*Faculty*E-mail",
        "Møller*Åse*Soil*Earth*a@b.no",
    )
    (one,) = read("\r\n".join(lines).replace("*", separator), encoding=encoding)
    assert (one.line, one.given, one.family, one.units) == (4, "Åse", "Møller", ("Earth", "Soil"))


@pytest.mark.parametrize(
    "name",
    [
        "Ann Moe",
        '"Moe, Ann"',
        "MOE Ann",
        "Prof. Dr. Ann Moe",
        '"Ann Moe, PhD"',
        "Ann Moe <ann@u.no>",
        "Prof. Dr.-Ing. Ann Moe",
        "PD Dr. rer. nat. Ann Moe",
        "Ann Moe (on leave)",
    ],
)
def test_a_whole_name(read, name):
    (one,) = read(f"Name,Department\n{name},Soil")
    assert (one.given, one.family.title()) == ("Ann", "Moe")


@pytest.mark.parametrize(
    ("cell", "date"),
    [
        *(
            (cell, "2021-03-31")
            for cell in "2021-03-31|31/03/2021|3/31/2021|31.3.21|31 March 2021|March 31, 2021|31-Mar-21|"
            "20210331|44286|2021-03-31 00:00:00|31st of March 2021|2021/03/31".split("|")
        ),
        ("03.04.2021", "2021-04-03"),
        ("Mar-21", "2021-03"),
        ("Mar 2021", "2021-03"),
        ("03/2021", "2021-03"),
        ("2021", "2021"),
        *((cell, None) for cell in ("", "present", "-", "9999-12-31")),
    ],
)
def test_a_date_in_any_unambiguous_spelling(read, cell, date):
    assert read(f'Name;Unit;End date\nAnn Moe;Soil;"{cell}"')[0].end == date


def test_day_and_month_are_never_guessed(read):
    table = "Name,Unit,Start date\nAnn Moe,Soil,03/04/2021\n"
    with pytest.raises(InputError, match=r"line 2: '03/04/2021' could have the day or the month first"):
        read(table)
    assert read(table, "month-first")[0].start == "2021-03-04"
    assert read(table + "Bo Moe,Soil,25/04/2021")[0].start == "2021-04-03"
    with pytest.raises(InputError, match="line 2"):
        read(table + "Bo Moe,Soil,25/04/2021\nCy Moe,Soil,04/25/2021")


def test_each_bad_row_is_named_by_its_line(read):
    rows = [
        "Surname,ORCID iD,Department,Start date,End date",
        f"Moe,{ORCIDS[0]},Soil,2020,",
        "Moe,0009-9999-0000-0018,Soil,,",
        "Moe,,,,",
        ",,Soil,,",
        "Moe,,Soil,2021-02-30,",
        "Moe,,Soil,2021,2019",
    ]
    with pytest.raises(InputError) as raised:
        read("\n".join(rows))
    faults = "not an ORCID iD", "no unit", "no surname", "not a date", "before it starts"
    *lines, last = str(raised.value).splitlines()
    for number, (line, fault) in enumerate(zip(lines, faults, strict=True), 3):
        assert f"staff.csv, line {number}: " in line
        assert fault in line
    assert last == "Nothing was applied."


def test_other_headings_are_named(read):
    table = "Nachname;Vorname;Fakultät;Institut;Eintritt\nMoe;Ann;Erde;Boden;01.02.2020"
    with pytest.raises(InputError, match="--column unit="):
        read(table)
    (one,) = read(
        table, surname="Nachname", first_name="Vorname", unit=["Fakultät", "Institut"], start="Eintritt"
    )
    assert (one.name, one.units, one.start) == ("Ann Moe", ("Erde", "Boden"), "2020-02-01")
    with pytest.raises(InputError, match="no column 'Austritt'"):
        read(table, surname="Nachname", unit="Institut", end="Austritt")
    with pytest.raises(UsageError, match="not a role"):
        read(table, salary="Gehalt")


def test_a_unit_takes_the_parent_that_other_rows_give_it(read):
    rows = read("Name,Unit,Parent\nA Moe,Peat,Soil\nB Moe,Soil,Earth\nC Moe,Soil,")
    assert [one.units for one in rows] == [("Earth", "Soil", "Peat"), ("Earth", "Soil"), ("Earth", "Soil")]


def test_a_units_name_is_preferred_to_its_code_and_a_cell_may_list_several(read):
    rows = read("Name,Department (code),Department (name),Faculty\nAnn Moe,47,Soil; Water,Earth")
    assert [one.units for one in rows] == [("Earth", "Soil"), ("Earth", "Water")]


def test_the_rows_show_whether_divisions_are_above_or_below_departments(read):
    rows = "\nA Moe,Medicine,Heart\nB Moe,Medicine,Lung"
    for header in ("Name,Department,Division", "Name,Division,Department"):
        assert [one.units for one in read(header + rows)] == [("Medicine", "Heart"), ("Medicine", "Lung")]


def test_one_identifier_for_two_people_is_refused(read):
    table = f"Name,ORCID,Unit\nAnn Moe,{ORCIDS[0]},Soil\nAnn Lie,{ORCIDS[0]},Law\n"
    assert len(read(table)) == 2
    with pytest.raises(InputError, match="line 4: Bo Ost has the same identifier as Ann Moe on line 2"):
        read(table + f"Bo Ost,{ORCIDS[0]},Law")


def test_a_workbook_with_a_cover_sheet_and_real_dates(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Confidential"])
    sheet = book.create_sheet("Staff")
    for row in (
        ["Academic staff"],
        ["Surname", "Forename", "School", "Start Date", "Pay"],
        ["Moe", "Ann", "Soil", datetime(2020, 3, 4), "#DIV/0!"],
    ):
        sheet.append(row)
    book.save(tmp_path / "staff.xlsx")
    file = read_staff(tmp_path / "staff.xlsx", {}, None)
    assert [(one.line, one.name, one.start) for one in file.appointments] == [(3, "Ann Moe", "2020-03-04")]
    assert file.unused == ["Pay"]
