"""kg:matches(?thing, "text"), which is true of the things that a search for the text finds."""

from functools import lru_cache
from pathlib import Path

from pyoxigraph import Literal, NamedNode

from scholargraph.rdf.namespaces import named
from scholargraph.search.results import matching

MATCHES = named("kg:matches")
_TRUE, _FALSE = Literal(True), Literal(False)


class Matches:
    """The function, for one query.

    Oxigraph takes any exception for "no value", so a failure is kept until `check`.
    """

    name = MATCHES

    def __init__(self, folder: Path) -> None:
        self._failure: Exception | None = None
        self.found = lru_cache(maxsize=32)(lambda text: matching(folder, text))

    def __call__(self, *arguments: object) -> Literal | None:
        match arguments:
            case _ if self._failure:
                return None
            case (thing, Literal() as text):
                try:
                    is_found = isinstance(thing, NamedNode) and thing.value in self.found(text.value)
                    return _TRUE if is_found else _FALSE
                except Exception as error:
                    self._failure = error
            case _:
                self._failure = SyntaxError('kg:matches takes a thing and a text: kg:matches(?work, "peat")')
        return None

    def check(self) -> None:
        if self._failure:
            raise self._failure
