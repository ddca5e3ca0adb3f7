"""A store's settings, and the fingerprint of everything but the records that decides its triples."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from hashlib import blake2b
from pathlib import Path

from msgspec import Struct

from scholargraph.archive.records import Archive
from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import UsageError
from scholargraph.rdf.iris import DEFAULT_BASE

OMITTABLE = ("abstracts",)
_RULE_PACKAGES = (
    "model",
    "ontology",
    "loaders",
    "resolve",
    "linking",
    "rdf",
    "validation",
    "search",
    "reasoning",
    "pipeline",
)


class Settings(Struct, frozen=True, array_like=True):
    base_iri: str = DEFAULT_BASE
    omit: tuple[str, ...] = ()

    @classmethod
    def of(cls, archive: Archive) -> "Settings":
        return cls.named(archive.setting)

    @classmethod
    def named(cls, setting: Callable[[str], str | None]) -> "Settings":
        return cls(setting("base_iri") or DEFAULT_BASE, tuple((setting("omit") or "").split()))

    @property
    def rules(self) -> str:
        """When this changes, the next writer builds afresh: an update could not equal a rebuild."""
        return blake2b(_code() + repr(self).encode(), digest_size=8).hexdigest()


def checked_settings(base_iri: str | None, omit: Iterable[str] | None) -> dict[str, str]:
    """The settings that were asked for, as the archive keeps them."""
    settings = {}
    if base_iri is not None:
        if not re.fullmatch(r"https?://[^?#]+", base_iri) or not is_iri(base_iri):
            raise UsageError(
                f"{base_iri!r} cannot be a base IRI. Give an address such as https://graph.example.org/."
            )
        settings["base_iri"] = base_iri.rstrip("/") + "/"
    if omit is not None:
        omitted = {omit} if isinstance(omit, str) else set(omit)
        if unknown := omitted - {*OMITTABLE, "nothing"}:
            raise UsageError(f"{min(unknown)!r} cannot be omitted. Choose {', '.join(OMITTABLE)} or nothing.")
        settings["omit"] = " ".join(sorted(omitted - {"nothing"}))
    return settings


@cache
def _code() -> bytes:
    root = Path(__file__).parents[1]
    files = (path for name in _RULE_PACKAGES for path in sorted((root / name).rglob("*")))
    code = b"".join(path.read_bytes() for path in files if path.suffix in (".py", ".ttl"))
    return blake2b(code + unicodedata.unidata_version.encode()).digest()  # which decides how text folds
