"""Finding a query by its name or path, and giving its parameters their values.

A file's first comment line is its question. A line ``# param limit: integer = 20`` declares a
parameter, which the query uses as ``$limit``.
"""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path

from pyoxigraph import Literal

from scholargraph.errors import UsageError

_FOLDER = Path(__file__).parent
_DECLARATION = re.compile(r"^# param (\w+): (\w+)(?: = (.*))?$", re.MULTILINE)
# Strings, IRIs and comments are matched too, so that a "$name" inside one is left alone.
_TOKEN = re.compile(r'''"""[\s\S]*?"""|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|<[^<>\s]*>|#.*|\$(\w+)''')
_TERMS: dict[str, Callable[[str], str]] = {
    "integer": lambda value: str(int(value)),
    "text": lambda value: str(Literal(value)),
}


def catalogue() -> dict[str, str]:
    """Each query's name, with its question."""
    files = sorted(_FOLDER.glob("*.rq"))
    return {file.stem: file.read_text("utf-8").partition("\n")[0].lstrip("# ") for file in files}


def query_text(query: str | os.PathLike[str], params: Mapping[str, object]) -> str:
    """SPARQL for a catalogue name, a file or SPARQL text."""
    text = os.fspath(query)
    if isinstance(query, os.PathLike) or re.fullmatch(r"[^{}<\n]*\.(rq|sparql)", text):
        text = _read(Path(text))
    elif re.fullmatch(r"[\w./\\-]+", text):
        if text not in catalogue() and not os.path.isfile(text):
            raise UsageError(
                f"{text!r} is not SPARQL, a file or a named query. The named queries: "
                f"{', '.join(catalogue())}."
            )
        text = _read(_FOLDER / f"{text}.rq" if text in catalogue() else Path(text))
    return _bind(text.removeprefix("\ufeff"), params)


def _read(path: Path) -> str:
    try:
        data = path.read_bytes()
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig").replace(
            "\r\n", "\n"
        )
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from error


def _bind(text: str, params: Mapping[str, object]) -> str:
    terms = {}
    for name, kind, default in (match.groups() for match in _DECLARATION.finditer(text)):
        value = params.get(name, default)
        if value is None or kind not in _TERMS:
            raise UsageError(f"The parameter {name} needs a value and one of the types {', '.join(_TERMS)}.")
        try:
            terms[name] = _TERMS[kind](str(value))
        except ValueError:
            raise UsageError(f"{value!r} is not a value for {name}, which is of type {kind}.") from None
    if unknown := params.keys() - terms.keys():
        raise UsageError(f"The query has no parameter {min(unknown)}. It has: {', '.join(terms) or 'none'}.")
    return _TOKEN.sub(lambda token: terms.get(token[1], token[0]), text) if terms else text
