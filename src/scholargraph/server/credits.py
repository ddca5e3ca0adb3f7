"""The sources, and the terms on which they give their data."""

from typing import NamedTuple


class Source(NamedTuple):
    name: str
    url: str
    terms: str
    license: str | None


_CC0 = "https://creativecommons.org/publicdomain/zero/1.0/"
SOURCES = (
    Source(
        "Crossref",
        "https://www.crossref.org/",
        "Bibliographic facts and references are free to reuse. Abstracts may be under their "
        "publishers' or authors' copyright.",
        None,
    ),
    Source(
        "OpenAlex",
        "https://openalex.org/",
        "CC0. Abstracts are rebuilt from its word index, and may be under copyright.",
        _CC0,
    ),
    Source("ROR", "https://ror.org/", "CC0. Place names come from GeoNames, under CC BY 4.0.", _CC0),
)
