"""Searching a snapshot for what people mean: an identifier's thing first, and then by name and by works."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pyoxigraph import Store

from scholargraph.errors import UsageError
from scholargraph.queries.selection import PATHS
from scholargraph.rdf import stored
from scholargraph.search.documents import kinds_of
from scholargraph.search.results import Hit, label_of, search
from scholargraph.snapshots.identifiers import canonical_iri, occurs
from scholargraph.snapshots.names import bears
from scholargraph.snapshots.snapshot import Snapshot

ROLES = {
    "person": ("person",),
    "organization": ("institution", "funder", "publisher"),
    "venue": ("venue",),
    "subject": ("topic",),
    "grant": ("grant",),
    "other": ("unit",),
}
"""The roles in which each kind of thing can have works."""
ROLE_PATHS = {**PATHS, "grant": "frapo:isFundedBy"}
_MOST_WEIGHED = 1000  # of the hits that fit the text best

Counts = Mapping[tuple[str, str], int]
"""Numbers of research outputs, by a thing's IRI and its role."""


class Search(NamedTuple):
    """The hits for a text, before their works are counted."""

    hits: list[Hit]
    identified: Hit | None
    bearers: frozenset[str]
    """The things, other than works, of which the text is a whole name or an acronym."""
    counted: list[tuple[str, str]]
    """Each IRI and role for which there may be works."""

    @property
    def counting(self) -> str | None:
        """The query for their ?thing, ?role and ?works, if there are any."""
        parts = [
            f'{{ SELECT ?thing ("{role}" AS ?role) (COUNT(DISTINCT ?work) AS ?works) {{ '
            f"VALUES ?thing {{ {' '.join(f'<{iri}>' for iri, its in self.counted if its == role)} }} "
            f"?work {ROLE_PATHS[role]} ?thing ; a kg:ResearchOutput }} GROUP BY ?thing }}"
            for role in dict.fromkeys(role for _, role in self.counted)
        ]
        return f"SELECT ?thing ?role ?works {{ {' UNION '.join(parts)} }}" if parts else None

    def ranked(self, counts: Counts) -> list[Hit]:
        """Score each hit by how well it fits the text, times one plus the logarithm of its works.

        A whole name fits as well as the best hit does, and twice as well if its bearer has works.
        """
        works: dict[str, int] = {}
        for (iri, _), count in counts.items():
            works[iri] = max(count, works.get(iri, 0))
        best = self.hits[0].score if self.hits else 0

        def score(hit: Hit) -> float:
            count = works.get(hit.iri, 0)
            fit = hit.score
            if hit.iri in self.bearers and "/id/person/" not in hit.iri:  # who has a node for each work
                fit = best * (2 if count else 1)
            return round(fit * (1 + math.log(count or 1)), 4)

        hits = sorted((one._replace(score=score(one)) for one in self.hits), key=lambda one: -one.score)
        top = hits[0].score if hits else 0
        return [self.identified._replace(score=round(top + 1, 4)), *hits] if self.identified else hits


def start_search(snapshot: Snapshot, text: str, kind: str | None, limit: int, role: str = "") -> Search:
    """Find at least `limit` hits for a text, if there are so many. With a role, only its works will count."""
    if limit < 1:
        raise UsageError("A limit is a whole number above 0.")
    store, text = snapshot.store, text.encode(errors="replace").decode()
    identified = _identified(snapshot, text.removesuffix("*"), kind)
    hits = search(snapshot.generation.path, store, text, kind, limit, most_named=_MOST_WEIGHED)
    hits = [hit for hit in hits if not identified or hit.iri != identified.iri]
    named = [hit for hit in hits if hit.kind != "work"][:_MOST_WEIGHED]
    bearers = frozenset(hit.iri for hit in named if bears(store, hit.iri, text))
    counted = [
        (hit.iri, one)
        for hit in ([identified] if identified else []) + named
        for one in ([role] if role else ROLES.get(hit.kind, ()))
        if _may_have_works(store, hit.iri, one)
    ]
    return Search(hits, identified, bearers, counted)


def counts_in(rows: Iterable[Mapping[str, object]]) -> Counts:
    """Read the answer to a search's `counting`."""
    return {(str(row["thing"]), str(row["role"])): int(str(row["works"])) for row in rows}


def roles_of(store: Store, iri: str, kind: str) -> list[str]:
    """List the roles in which a thing of this kind may have works."""
    return [role for role in ROLES.get(kind, ()) if _may_have_works(store, iri, role)]


def _may_have_works(store: Store, iri: str, role: str) -> bool:
    """Say whether anything links to a thing by a step of its role's path."""
    steps = dict.fromkeys(re.findall(r"\w+:\w+", ROLE_PATHS[role]))
    return any(stored.is_linked_to(store, step, iri) for step in steps)


def _identified(snapshot: Snapshot, text: str, kind: str | None) -> Hit | None:
    is_year = text.strip().isdigit() and len(text.strip()) < 5  # far likelier than a PubMed id
    iri = None if is_year else canonical_iri(snapshot, text)
    if not iri or not occurs(snapshot.store, iri):
        return None
    # A work that is known only from a citation or a notice has no type.
    is_work = iri.startswith(("https://doi.org/", "https://openalex.org/W"))
    its_kind = next(iter(kinds_of(snapshot.store, iri)), "work" if is_work else "other")
    return Hit(iri, label_of(snapshot.store, iri), its_kind, 0) if kind in (None, its_kind) else None
