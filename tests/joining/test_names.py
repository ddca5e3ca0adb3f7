"""Reading a name that a source gives whole."""

import pytest

from scholargraph.joining.names import Name, name_of
from scholargraph.model.descriptions import Person


@pytest.mark.parametrize(
    ("byline", "surname", "given"),
    [
        ("John A. Smith", "smith", "john a"),
        ("Smith, John A.", "smith", "john a"),
        ("Smith JA", "smith", "j a"),
        ("Smith J. A.", "smith", "j a"),
        ("André JP", "andre", "j p"),
        ("Dupont J-P", "dupont", "j p"),
        ("John Smith III", "smith", "john"),
        ("Smith, John, Jr.", "smith", "john"),
        ("Smith JA Jr", "smith", "j a"),
        ("Ivanov II", "ivanov", "i i"),
        ("Wei WANG", "wang", "wei"),
    ],
)
def test_the_surname_is_found_in_each_style_of_byline(byline, surname, given):
    assert name_of(Person((), "openalex"), byline) == Name(surname, tuple(given.split()))
