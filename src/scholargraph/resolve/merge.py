"""From all the descriptions that share a canonical key to one entity."""

from collections.abc import Iterable
from typing import Any, cast

from scholargraph.model import descriptions
from scholargraph.model.descriptions import EDITS, LEAVE_OUT, Description, Edit, Override, Thing, Work
from scholargraph.model.findings import Finding
from scholargraph.resolve.context import Context
from scholargraph.resolve.corrections import applicable
from scholargraph.resolve.entities import ThingEntity, WorkEntity
from scholargraph.resolve.ranking import ranked
from scholargraph.resolve.things import merge_thing
from scholargraph.resolve.works import merge_work


def kind_of(described: Iterable[Description]) -> type[Description]:
    """Decide what kind of thing it is, by its best description.

    A book is also its chapters' venue, and sources can disagree on whether a DOI is a journal's.
    """
    return type(ranked(described)[0])


def merge(
    key: str, aliases: list[str], counted: list[tuple[Description, int]], context: Context
) -> WorkEntity | ThingEntity | None:
    """Merge descriptions into an entity, or return None if there are none or a correction leaves it out."""
    corrected: dict[str, Any] = {}
    overrides: list[Override] = []
    edits: list[Override] = []
    kinds = {type(one) for one, _ in counted}
    if Override in kinds:
        overrides = ranked(one for one, _ in counted if isinstance(one, Override))
        edits = [one for one in overrides if one.field in EDITS]
        overrides = [one for one in overrides if one.field not in EDITS]
        corrected = dict(sorted({one.field: one.value for one in reversed(overrides)}.items()))
        counted = [(one, count) for one, count in counted if not isinstance(one, Override)]
        kinds.remove(Override)
    if not counted or LEAVE_OUT in corrected:
        return None

    lost: list[Description] = []  # the records that take it for another kind of thing
    if len(kinds) > 1:
        kind = kind_of(one for one, _ in counted)
        lost = [one for one, _ in counted if type(one) is not kind and one.level != descriptions.MENTION]
        counted = [(one, count) for one, count in counted if type(one) is kind]
    entity: WorkEntity | ThingEntity
    if isinstance(counted[0][0], Work):
        entity = merge_work(
            key, aliases, [cast("Work", one) for one, _ in counted], corrected, edits, context
        )
    else:
        entity = merge_thing(key, aliases, cast("list[tuple[Thing, int]]", counted), corrected)
        edits = applicable(None, edits, entity.findings)
    entity.corrected_fields = tuple(corrected)
    if edits:
        parting = (one for one in edits if one.field == Edit.PART)
        entity.different_from = sorted({(one.position, context.canonical(str(one.value))) for one in parting})
    for override in overrides:
        if override.value != corrected[override.field]:  # two things, each corrected, have become one
            reason = f"another correction says {corrected[override.field]}. Keep one of the two"
            entity.findings.append(
                Finding("dropped", override.field, str(override.value), reason, override.record)
            )
    for one in lost:
        reason = f"better evidence says that this is a {type(counted[0][0]).__name__.lower()}"
        entity.findings.append(Finding("dropped", "type", type(one).__name__.lower(), reason, one.record))
    return entity
