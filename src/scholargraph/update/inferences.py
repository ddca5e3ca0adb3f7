"""Keeping a generation's inferences in line with its triples."""

from scholargraph.progress import Progress
from scholargraph.reasoning.maintenance import maintain
from scholargraph.reasoning.materialisation import materialise
from scholargraph.reasoning.reasoner import Reasoner
from scholargraph.store.draft import Draft
from scholargraph.store.generation import Generation


class StaleInferences(Exception):
    """The parent's inferences cannot be kept, and deleting them would take longer than a rebuild."""


def keep_inferences(
    reasoner: Reasoner | None, draft: Draft, parent: Generation | None, progress: Progress
) -> int:
    """Bring the draft's inferences into line with its triples, and return by how many they have grown."""
    if reasoner:
        draft.apply_removals()
        draft.drain()
    if parent and parent.manifest.reasoning:
        if not reasoner:
            raise StaleInferences("Reasoning has been turned off")
        if reasoner.fingerprint != parent.manifest.reasoning:
            raise StaleInferences("The axioms have changed, so the inferences are out of date")
        if draft.journal is None:
            raise StaleInferences("Too many triples have changed to keep the inferences")
        progress("Reasoning", 0, None)
        return maintain(reasoner, draft, parent.open_store(), draft.journal)
    if not reasoner:
        return 0
    if not parent:
        draft.store.optimize()  # or each look-up would visit every file of the load
    return materialise(reasoner, draft, progress)
