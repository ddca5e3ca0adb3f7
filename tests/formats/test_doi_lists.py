"""DOIs in the files that people keep."""

import pytest

from scholargraph import InputError
from scholargraph.loaders.wanted import read_wanted

OLD = "10.5555/(sici)1:2<3::aid-x>3.0.co;2-#"
IN_TEX = OLD.replace("<", "{\\textless}")
EXPECTED = ["doi:10.5555/a_1", "doi:" + OLD]

FILES = {
    "list": (f"DOI\n10.5555/A_1\n\n{OLD}\n10.5555/a_1\n# 10.5555/comment", []),
    "prose": (
        f"Moe (2020). Peat. (doi:10.5555/a_1).\nQuenby, no DOI.\nSee <https://doi.org/{OLD}>, p. 3",
        [2],
    ),
    "links": (
        "[10.5555/a_1](https://doi.org/10.5555/a_1)\n"
        "https://x.example/doi/10.5555%2F(sici)1:2%3C3::aid-x%3E3.0.co;2-%23/full",
        [],
    ),
    "one line": (f"10.5555/a_1,{OLD}", []),
    "BibTeX": (
        "@comment{10.5555/no}\n@article{a,\n"
        " abstract = {After 10.5555/cited},\n DOI = {10.5555/a{\\_}1},\n}\n"
        f'@book{{b, title = "None"}}\n@misc{{c, url = "https://doi.org/{IN_TEX}"}}',
        [6],
    ),
    "BibTeX with comments": (
        "@misc{a, title = {None}}\n%@article{b,\n%  doi = {10.5555/no}\n%}\n"
        "@book(c, title = {None (2)}\n)\n@comment{d, doi = {10.5555/no}}\n"
        "@book{e, title = {One too many}},\n % doi = {10.5555/no},\n doi = {10.5555/\n   a_1}}\n"
        f"@book(f, title = {{Peat (2)\n}}, url = {{https://x.example/file?id={OLD}&type=printable}})",
        [1, 5],
    ),
    "RIS": (
        "TY  - JOUR\nAB  - After 10.5555/cited\nDO  - 10.5555/a_1\nER  -\nTY  - BOOK\nER  -\n"
        f"DO  - 10.5555/after-the-end\nTY  - JOUR\nUR  - https://doi.org/{OLD}\nER  -",
        [5],
    ),
    "CSV": (
        f'Export\n\nTitle;DOI;References\n"Tørv\nand moss";10.5555/a_1;10.5555/cited\nNone;;\nOld;"{OLD}";',
        [6],
    ),
    "CSV with an id of its own": (f'id,doi,title\n1,10.5555/a_1,Peat\n2,"{OLD}",Moss', []),
    "JSON of no source": (f'[{{"doi": "10.5555/a_1"}},\n{{"link": "{OLD}"}}]', []),
    "numbers that are no PubMed ids": (f"10.5555/a_1\n2020\n{OLD}", [2]),
    "CSV with other headings": (f'paper,year\n10.5555/a_1,2020\n"{OLD}",1999', [1]),
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", FILES)
def test_each_entrys_own_doi_is_found(tmp_path, name, encoding):
    text, without = FILES[name]
    (tmp_path / "list").write_text(text, encoding, newline="\r\n" if encoding != "utf-8" else "\n")
    assert read_wanted(tmp_path / "list") == (EXPECTED, without, [])


@pytest.mark.parametrize(
    ("content", "message"), [(b"nothing here", "no DOI was found"), (b"PK\x03\x04", "Save it as CSV")]
)
def test_a_file_without_dois_says_so(tmp_path, content, message):
    (tmp_path / "list").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_wanted(tmp_path / "list")
