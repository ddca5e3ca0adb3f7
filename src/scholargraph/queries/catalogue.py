"""Finding a query by its name or path: among ours, and in the user's own folder."""

import os
import re
from pathlib import Path

from scholargraph.errors import UsageError
from scholargraph.keywords import StrPath
from scholargraph.queries.header import Query, read_header

_BUILT_IN = Path(__file__).parent


class Catalogue:
    """The named queries: the built-in ones, and those in the user's folder.

    The user's folder is read at each use, so a running server finds a new file.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder

    def files(self) -> dict[str, Path]:
        """Map each query's name to its file. A file of the user's replaces a built-in one of its name."""
        if self._folder and not self._folder.is_dir():
            raise UsageError(f"{self._folder} is not a folder. Give the folder that holds your .rq files.")
        found = list(_BUILT_IN.glob("*.rq"))
        if self._folder:
            found.extend(self._folder.glob("[!.]*.rq"))
        return dict(sorted({file.stem: file for file in found}.items()))

    def named(self, name: str) -> Query | None:
        """Read the query of this name, or return None if there is none."""
        file = self.files().get(name)
        return _read(file) if file else None

    def is_built_in(self, query: Query) -> bool:
        return self.files().get(query.name) == _BUILT_IN / f"{query.name}.rq"

    def listed(self) -> list[Query]:
        """Read every query, in order of name."""
        return [_read(file) for file in self.files().values()]

    def find(self, query: StrPath) -> Query:
        """Read a query that is given as a name, a file's path or SPARQL text."""
        text = os.fspath(query)
        if isinstance(query, os.PathLike) or re.fullmatch(r"[^{}<\n]*\.(rq|sparql)", text):
            return _read(Path(text))
        if not re.fullmatch(r"[^{}<?$\n]+", text):  # only SPARQL has these signs
            return read_header("The query", text.removeprefix("\ufeff"))
        if found := self.named(text):
            return found
        if os.path.isfile(text):
            return _read(Path(text))
        if " " in text.strip():
            return read_header("The query", text)
        from difflib import get_close_matches

        near = get_close_matches(text, self.files(), n=3)
        suggestion = f"Did you mean {' or '.join(near)}? " if near else ""
        raise UsageError(
            f"{text!r} is not SPARQL, a file or a named query. {suggestion}"
            "`scholargraph query --list` prints the names."
        )


def _read(path: Path) -> Query:
    try:
        data = path.read_bytes()
        text = data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except OSError as error:
        raise UsageError(f"{path} cannot be read ({error.strerror}). Check the path.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from error
    return read_header(path.name, re.sub("\r\n?", "\n", text))._replace(name=path.stem)
