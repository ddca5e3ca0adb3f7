"""Merging the descriptions of a person, organisation, venue, grant, subject, event or licence."""

from typing import Any

from msgspec.structs import replace

from scholargraph.cleaning.text import fold, share_a_name
from scholargraph.loaders import registry
from scholargraph.model import descriptions, keys
from scholargraph.model.descriptions import BY_CORRECTION, Described, Organization, Person, Thing, Venue
from scholargraph.model.fields import Merge, fields_of
from scholargraph.model.findings import Finding
from scholargraph.resolve.current_values import current_on
from scholargraph.resolve.entities import NO_SUCH_FIELD, ThingEntity
from scholargraph.resolve.fields import gather
from scholargraph.resolve.ranking import ranked

_COMMON_FIELDS = frozenset(Described.__struct_fields__)


def merge_thing(
    key: str, aliases: list[str], counted: list[tuple[Thing, int]], corrected: dict[str, Any]
) -> ThingEntity:
    """Merge a thing's descriptions, each with the number of works or records that give it."""
    findings = []
    thing = _combine(counted) if len(counted) > 1 else counted[0][0]
    if isinstance(thing, Person):
        doubtful = sorted(name for name in thing.other_names if not share_a_name(name, thing.name or ""))
        reason = f"this id also stands for {thing.name}, so a source may have given it to the wrong person"
        findings += [Finding("noted", "name", name, reason) for name in doubtful]
    elif isinstance(thing, Organization) and key.startswith("ror:") and len(counted) > 1:
        findings += _doubted_funder_ids([one for one, _ in counted if isinstance(one, Organization)])
    for field, value in corrected.items():
        name = "name" if field == "title" else field
        if name == "publisher" and isinstance(thing, Venue):
            thing = replace(thing, publisher=value and Organization((value,), BY_CORRECTION))
        elif name in thing.__struct_fields__:
            thing = replace(thing, **{name: value})
        else:
            findings.append(Finding("dropped", field, str(value), NO_SUCH_FIELD))
    is_described = any(one.level < descriptions.ASIDE for one, _ in counted)
    return ThingEntity(key, aliases, findings, thing, is_described)


def _doubted_funder_ids(described: list[Organization]) -> list[Finding]:
    """Note each Funder ID whose names on works have nothing in common with those of its ROR record."""
    registered = next((one for one in ranked(described) if one.source == "ror" and one.name), None)
    if registered is None or registered.level > descriptions.PARTIAL:
        return []
    known = [registered.name or "", *registered.other_names]
    on_works: dict[str, set[str]] = {}
    for one in described:
        if one.name and one.level == descriptions.MENTION and one.keys[0].startswith(keys.FUNDER_ID):
            on_works.setdefault(one.keys[0], set()).add(one.name)
    return [
        Finding(
            "noted",
            "name",
            min(names),
            f"works give Funder ID {id.removeprefix(keys.FUNDER_ID)} this name, and ROR gives the id to "
            f"{registered.name}. If they are two, part them with a `different` correction",
        )
        for id, names in sorted(on_works.items())
        if not any(_are_related(name, other) for name in names for other in known)
    ]


def _are_related(first: str, second: str) -> bool:
    """Say whether two organisations' names share the start of a word, or one has the other's initials."""
    names = fold(first).split(), fold(second).split()
    for words, other in (names, names[::-1]):
        initials = "".join(word[0] for word in other if len(word) > 3)
        starts = {word[:5] for word in other if word not in ("the", "of", "for", "and", "de")}
        if any(word[:5] in starts or word == initials for word in words):
            return True
    return False


def _combine(counted: list[tuple[Thing, int]]) -> Thing:
    """Merge two or more descriptions of one thing, field by field."""
    own = ranked(one for one, _ in counted if one.level <= descriptions.PARTIAL)
    mentions = [(one, count) for one, count in counted if one.level > descriptions.PARTIAL]
    every = [one for one, _ in counted]
    best_first = [*own, *(one for one, _ in mentions)]
    fields = fields_of(type(every[0]))
    values: dict[str, Any] = {}
    for name, field in fields.items():
        if field.merge is not Merge.BEST:
            values[name] = gather(field, best_first)
        elif name not in _COMMON_FIELDS:
            values[name] = _best(name, own, mentions)
    match every[0]:
        case Person():
            values |= _person_names(values["name"], counted)
        case Organization():
            # Each source knows parents that the others do not; an aggregator's mentions may be stale.
            stated = [
                one
                for one in current_on(fields["parents"], best_first)
                if isinstance(one, Organization) and one.level != descriptions.MENTION
            ]
            is_replaced = any(registry.is_aggregator(one.source) for one in own)
            mentioned = () if is_replaced else _best("parents", [], mentions)
            values["parents"] = tuple({*mentioned, *(key for one in stated for key in one.parents)})
            values["other_names"] += tuple(one.name for one in own if one.name)
        case Venue():
            values["issn_l"] = min(
                (one.issn_l for one in every if isinstance(one, Venue) and one.issn_l), default=None
            )
            values["other_names"] += tuple(one.name for one in every if one.name)
    return replace(every[0], **values)


def _best(name: str, own: list[Thing], mentions: list[tuple[Thing, int]]) -> Any:
    """Choose a field's value: from the thing's own records, or else the commonest among its mentions.

    Of two equally common values the lesser wins. An organisation with an identifier beats one without.
    """
    values = [value for one in own if _is_given(value := getattr(one, name))]
    if values and not _is_name_only(values[0]):
        return values[0]
    # A value has a count for each standing of a source. They are negative, so that the most sort first.
    votes: dict[Any, list[int]] = {}
    for one, count in mentions:
        if _is_given(value := getattr(one, name)):
            votes.setdefault(value, [0, 0, 0])[registry.standing_of(one.source)] -= count
    values += sorted(
        votes, key=lambda value: (votes[value], value if isinstance(value, str) else repr(value))
    )
    if values:
        return next((value for value in values if not _is_name_only(value)), values[0])
    # No description gives it, so any of them has the field's empty value.
    if own:
        return getattr(own[0], name)
    return getattr(mentions[0][0], name) if mentions else ()


def _is_given(value: object) -> bool:
    return value is not None and value != ()


def _is_name_only(value: object) -> bool:
    return isinstance(value, Organization) and value.keys[0].startswith(keys.NAME_ONLY)


def _person_names(name: str | None, counted: list[tuple[Thing, int]]) -> dict[str, Any]:
    """Take the given and family name from one description, and the other forms of the name from all."""
    people = [(one, count) for one, count in counted if isinstance(one, Person)]
    split = [
        (one.name != name, registry.standing_of(one.source), -count, one.family or "", one.given or "")
        for one, count in people
        if one.family
    ]
    *_, family, given = min(split, default=(False, 0, 0, "", ""))
    others = {other for one, _ in people for other in (one.name, *one.other_names) if other}
    return {"given": given or None, "family": family or None, "other_names": tuple(others)}
