"""The id under which the archive keeps a record."""

from msgspec import Struct

FULL = ""
DELETED = "deleted"


class RecordId(Struct, frozen=True, array_like=True, gc=False):
    """Two records with equal ids are versions of one record, and the newer replaces the older."""

    source: str
    kind: str
    id: str
    form: str = FULL
    """FULL, or which partial record this is: "csl", "csv", or a projection named by its fields."""

    @property
    def name(self) -> str:
        return f"{self.source}:{self.id}"
