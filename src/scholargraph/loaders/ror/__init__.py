"""ROR, the Research Organization Registry."""

from scholargraph.cleaning import dates
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.ror.organizations import load_organization
from scholargraph.loaders.source import CC0, Attribution, Recognised, Role, Source
from scholargraph.model import keys
from scholargraph.model.records import RecordId


def _recognise(raw: RawRecord) -> Recognised | None:
    id = raw.text("id")
    if "ror.org" in id and (key := keys.ror(id)):
        stamp = dates.stamp(raw.get("admin", "last_modified", "date"))
        return Recognised(RecordId("ror", "organization", keys.value(key)), stamp)
    return None


SOURCE = Source(
    name="ror",
    title="ROR",
    role=Role.REGISTRY,
    rank=10,
    recognise=_recognise,
    loaders={"organization": load_organization},
    credit=Attribution(
        "ROR", "https://ror.org/", "CC0. Place names come from GeoNames, under CC BY 4.0.", CC0
    ),
)
