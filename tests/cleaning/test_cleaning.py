"""Identifiers, dates and text, as sources and people write them."""

import pytest

from scholargraph.cleaning import dates
from scholargraph.cleaning.text import plain, same_person_name
from scholargraph.model import keys


@pytest.mark.parametrize(
    ("pasted", "key"),
    [
        ("doi:10.1/X", "doi:10.1/x"),
        (" https://dx.doi.org/10.1/a%3Cb%3E ", "doi:10.1/a<b>"),
        ("<https://doi.org/10.1/x>", "doi:10.1/x"),
        ("w123", "openalex:W123"),
        ("https://api.openalex.org/works/W123", "openalex:W123"),
        ("V42", "openalex:S42"),
        ("0000-0002-1694-233x", "orcid:0000-0002-1694-233X"),
        ("0000-0002-1694-2330", None),
        ("ror.org/02mhbdp94", "ror:02mhbdp94"),
        ("0028-0836", "issn:0028-0836"),
        ("0028-0837", None),
        ("0-321-18578-1", "isbn:9780321185785"),
        ("978-0-321-18578-4", None),
        ("pmid:9413886", "pmid:9413886"),
        ("peat", None),
    ],
)
def test_pasted_identifiers(pasted, key):
    assert keys.parse(pasted) == key


@pytest.mark.parametrize(
    ("raw", "text"),
    [
        ("clams (\n    <i>Tridacna maxima</i>\n    ) distractible", "clams (Tridacna maxima) distractible"),
        (
            "Cultured with<i>Plasmodium falciparum</i>-Parasitized",
            "Cultured with Plasmodium falciparum-Parasitized",
        ),
        ("Sites in<i>grin1b</i>Transcripts", "Sites in grin1b Transcripts"),
        ("<i>p</i>H and <i>un</i>able", "pH and unable"),
        ("H\n   <sub>2</sub>\n   O", "H2O"),
        ("A new &lt;scp&gt;DC&lt;/scp&gt; converter", "A new DC converter"),
        ("The &lt;title&gt; element of List<T>", "The <title> element of List<T>"),
        ("if a<b and c>d", "if a<b and c>d"),
        ("R&amp;amp;D, R&D &notation;", "R&D, R&D &notation;"),
        ("ANEMIA&lt;subtitle&gt;Treatment&lt;/subtitle&gt;", "ANEMIA: Treatment"),
        ("<jats:title>Abstract</jats:title><jats:p>One.</jats:p><jats:p>Two.</jats:p>", "One. Two."),
        ("Dual <math id='1'>\n <mi>K</mi>\n <annotation>$K$</annotation></math>-frames", "Dual K-frames"),
        ("Cold\\n Starts of \\nu", "Cold Starts of \\nu"),
        ("MÃ¼ller\x00", "Müller"),
        ("\x98The \x9cSpringer series", "The Springer series"),
        ("an<scp>R</scp>package", "an R package"),
        ("AT<sub>1</sub>Receptor in H<sub>2</sub>Se", "AT1 Receptor in H2Se"),
        ("SÃO PAULO", "SÃO PAULO"),
    ],
)
def test_plain_text(raw, text):
    assert plain(raw)[0] == text


@pytest.mark.parametrize(
    ("written", "date"),
    [
        ("2018-03-13", "2018-03-13"),
        ("4 March 2021", "2021-03-04"),
        ("Mar 4, 2021", "2021-03-04"),
        ("May 2020", "2020-05"),
        ("03/04/2021", None),
        ("28/04/2021", "2021-04-28"),
        ("4/28/2021", "2021-04-28"),
        ("03.04.2021", "2021-04-03"),
    ],
)
def test_written_dates(written, date):
    assert dates.from_parts(dates.parts_of(written)) == date


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("J. Smith", "John A. Smith", True),
        ("Smith, JA", "John Smith", True),
        ("Inés Bolvane", "INES BOLVANE", True),
        ("Xiao-Ming Li", "Xiaoming Li", True),
        ("Charles Lee", "Sandra Lee", False),
        ("Li Wang", "Lei Wang", False),
        ("J. M. Diego", "J. Delabrouille", False),
    ],
)
def test_names_that_could_be_one_person(first, second, same):
    assert same_person_name(first, second) is same
