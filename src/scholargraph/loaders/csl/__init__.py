"""The CSL-JSON that doi.org serves for DOIs of other agencies. Its fields are Crossref's."""

from scholargraph.loaders.crossref.recognition import is_csl, is_whole, recognised_work
from scholargraph.loaders.crossref.works import load_work
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.source import Recognised, Role, Source


def _recognise(raw: RawRecord) -> Recognised | None:
    is_from_crossref = is_whole(raw) or "member" in raw.names
    if "DOI" in raw.names and not is_from_crossref and is_csl(raw):
        return recognised_work(raw, "csl", "csl")
    return None


SOURCE = Source(
    name="csl", title="CSL", role=Role.REGISTRAR, rank=40, recognise=_recognise, loaders={"work": load_work}
)
