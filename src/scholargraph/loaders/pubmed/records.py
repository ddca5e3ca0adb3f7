"""PubMed's records in the archive: which one each is, and what it says."""

import re

import msgspec

from scholargraph.cleaning import dates
from scholargraph.cleaning.numbers import whole_number
from scholargraph.errors import InputError
from scholargraph.loaders.pubmed import medline, table, xml
from scholargraph.loaders.pubmed.articles import Article, describe_article
from scholargraph.loaders.raw_record import RawRecord
from scholargraph.loaders.reading import Reading
from scholargraph.loaders.source import Recognised
from scholargraph.model import keys
from scholargraph.model.descriptions import Description
from scholargraph.model.records import FULL, RecordId

SOURCE = "pubmed"
_MEMBERS = frozenset(("pubmed_xml", "pubmed_medline", "pubmed_csv"))
_XML_PMID = re.compile(r"<PMID\b[^<>]*>\s*([^<\s]*)")  # the record's own comes first
_REVISED = re.compile(r"<DateRevised>\s*<Year>(\d{4})</Year>\s*<Month>(\d+)</Month>\s*<Day>(\d+)</Day>")


class _Kept(msgspec.Struct):
    """How the archive keeps a record: as one of these."""

    pubmed_xml: str = ""
    pubmed_medline: str = ""
    pubmed_csv: dict[str, str] = {}


def recognise(raw: RawRecord) -> Recognised | None:
    if _MEMBERS.isdisjoint(raw.names):
        return None
    kept = msgspec.json.decode(raw.body, type=_Kept)
    if kept.pubmed_xml:
        found, revised = _XML_PMID.search(kept.pubmed_xml), _REVISED.search(kept.pubmed_xml)
        form, date = FULL, revised and "{}-{:0>2}-{:0>2}".format(*revised.groups())
    elif kept.pubmed_medline:
        found, revised = (re.search(rf"(?m)^{tag}- ?(\S*)", kept.pubmed_medline) for tag in ("PMID", "LR  "))
        form, date = "medline", revised and revised[1]
    else:
        found, form, date = re.match("(.*)", whole_number(kept.pubmed_csv.get("pmid", ""))), "csv", None
    if not (found and (key := keys.pmid(found[1]))):
        raise InputError("a PubMed record with no valid PMID, so it was left out. Export it again")
    return Recognised(RecordId(SOURCE, "work", keys.value(key), form), dates.stamp(date))


def read_article(body: bytes) -> Article:
    kept = msgspec.json.decode(body, type=_Kept)
    if kept.pubmed_xml:
        return xml.read_article(kept.pubmed_xml)
    return (
        medline.read_article(kept.pubmed_medline) if kept.pubmed_medline else table.read_row(kept.pubmed_csv)
    )


def load_work(body: bytes, reading: Reading) -> list[Description]:
    return describe_article(read_article(body), reading)
