"""A store's settings, which its archive keeps."""

import json
import re
from collections.abc import Callable, Iterable, Mapping

from msgspec import Struct

from scholargraph.archive.records import Archive
from scholargraph.cleaning.urls import is_iri
from scholargraph.errors import UsageError
from scholargraph.model.joins import KINDS, ORGANIZATIONS
from scholargraph.profiles.definitions import BUILT_IN, Profile, built_in
from scholargraph.rdf.iris import DEFAULT_BASE

OMITTABLE = ("abstracts",)
_LINKING = "linking"
_JOINING = "joining"
_REASONING = "reasoning"  # a JSON object of each ontology's path and N-Triples, or empty while it is off
_PREFIXES = "ontology prefixes"  # a JSON object of each ontology's path and the prefixes that it declares
_PROFILES = "profiles"  # a JSON object of each profile's name and queries, which are null for one of ours


class Settings(Struct, frozen=True, array_like=True):
    """The settings that every triple may depend on."""

    base_iri: str = DEFAULT_BASE
    omit: tuple[str, ...] = ()

    @classmethod
    def of(cls, archive: Archive) -> "Settings":
        return cls.named(archive.setting)

    @classmethod
    def named(cls, setting: Callable[[str], str | None]) -> "Settings":
        return cls(setting("base_iri") or DEFAULT_BASE, tuple((setting("omit") or "").split()))


def checked_settings(base_iri: str | None, omit: Iterable[str] | None) -> dict[str, str]:
    """Check the settings that were asked for, and return them as the archive keeps them."""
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


def is_linking(archive: Archive) -> bool:
    return bool(archive.setting(_LINKING))


def set_linking(archive: Archive, *, on: bool) -> None:
    if on != is_linking(archive):
        archive.set_setting(_LINKING, "on" if on else "")


def joining(archive: Archive) -> tuple[str, ...]:
    """List the kinds of thing that `link --with` is to join."""
    return tuple((archive.setting(_JOINING) or "").split()) if is_linking(archive) else ()


def checked_kinds(asked: str | Iterable[str]) -> tuple[str, ...]:
    """Check what `link --with` was given, and return the kinds in their order."""
    words = set(re.findall(r"[^\s,]+", (asked if isinstance(asked, str) else " ".join(asked)).lower()))
    words = {ORGANIZATIONS if word == "organisations" else word for word in words}
    if unknown := words - {*KINDS, "all", "none"}:
        raise UsageError(f"{min(unknown)!r} cannot be joined. Choose {', '.join(KINDS)}, all or none.")
    if "none" in words and len(words) > 1:
        raise UsageError(
            "'none' undoes every join, so it cannot go with another kind. Give one or the other."
        )
    return tuple(kind for kind in KINDS if kind in words or "all" in words)


def set_joining(archive: Archive, kinds: tuple[str, ...]) -> None:
    if " ".join(kinds) != (archive.setting(_JOINING) or ""):
        archive.set_setting(_JOINING, " ".join(kinds))


def ontologies(archive: Archive) -> dict[str, str] | None:
    """Return the N-Triples of each of the user's ontologies by its path, or None while reasoning is off."""
    setting = archive.setting(_REASONING)
    return json.loads(setting) if setting else None


def set_ontologies(archive: Archive, given: dict[str, str] | None) -> None:
    """Turn reasoning on with exactly these ontologies, or off if given None."""
    if given is not None:
        archive.set_setting(_REASONING, json.dumps(given, sort_keys=True))
    elif archive.setting(_REASONING):
        archive.set_setting(_REASONING, "")


def ontology_prefixes(archive: Archive) -> dict[str, dict[str, str]]:
    """Return the prefixes that each of the user's ontologies declares, by its path."""
    known = json.loads(archive.setting(_PREFIXES) or "{}")
    return {path: known[path] for path in ontologies(archive) or () if path in known}


def set_ontology_prefixes(archive: Archive, prefixes: Mapping[str, Mapping[str, str]]) -> None:
    _set_object(archive, _PREFIXES, prefixes)


def profiles(archive: Archive) -> dict[str, Profile]:
    """Return the profiles that are on, by their names."""
    kept = json.loads(archive.setting(_PROFILES) or "{}")
    return {name: Profile(name, queries) if queries else built_in(name) for name, queries in kept.items()}


def set_profiles(archive: Archive, given: Iterable[Profile]) -> None:
    _set_object(
        archive, _PROFILES, {one.name: None if one.name in BUILT_IN else one.queries for one in given}
    )


def _set_object(archive: Archive, name: str, value: Mapping[str, object]) -> None:
    if value or archive.setting(name):
        archive.set_setting(name, json.dumps(value, sort_keys=True))
