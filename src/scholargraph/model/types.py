"""The classes that each source type takes.

Every FaBiO class here is at FRBR's Expression level. The tempting fabio:Dataset, fabio:Erratum,
fabio:Report, fabio:Review and fabio:Software are Works, which are disjoint with Expressions.
"""

from collections.abc import Iterable
from typing import NamedTuple

OPEN_ROUTES = ("gold", "green", "hybrid", "bronze", "diamond")
"""The values of `kg:oaStatus` that say by which route a work is open."""


class WorkType(NamedTuple):
    """The FaBiO and BIBO classes of one type of work."""

    fabio: str
    bibo: str
    is_output: bool = True
    """False for parts, containers, reviews of manuscripts and notices."""


WORK_TYPES = {
    # Crossref's names, which older OpenAlex records use too.
    "journal-article": WorkType("fabio:JournalArticle", "bibo:AcademicArticle"),
    "journal-issue": WorkType("fabio:JournalIssue", "bibo:Issue", False),
    "journal-volume": WorkType("fabio:JournalVolume", "bibo:Collection", False),
    "proceedings-article": WorkType("fabio:ProceedingsPaper", "bibo:AcademicArticle"),
    "proceedings": WorkType("fabio:AcademicProceedings", "bibo:Proceedings", False),
    "book": WorkType("fabio:Book", "bibo:Book"),
    "monograph": WorkType("fabio:Book", "bibo:Book"),
    "edited-book": WorkType("fabio:Book", "bibo:EditedBook"),
    "reference-book": WorkType("fabio:ReferenceBook", "bibo:ReferenceSource"),
    "book-chapter": WorkType("fabio:BookChapter", "bibo:Chapter"),
    "book-section": WorkType("fabio:Expression", "bibo:BookSection"),
    "book-part": WorkType("fabio:Expression", "bibo:BookSection"),
    "book-track": WorkType("fabio:Expression", "bibo:BookSection"),
    "book-set": WorkType("fabio:BookSet", "bibo:MultiVolumeBook", False),
    "reference-entry": WorkType("fabio:ReferenceEntry", "bibo:DocumentPart"),
    "dissertation": WorkType("fabio:Thesis", "bibo:Thesis"),
    "report": WorkType("fabio:ReportDocument", "bibo:Report"),
    "report-component": WorkType("fabio:Expression", "bibo:DocumentPart", False),
    "standard": WorkType("fabio:SpecificationDocument", "bibo:Standard"),
    "posted-content": WorkType("fabio:Preprint", "bibo:Manuscript"),
    "peer-review": WorkType("kg:PeerReview", "bibo:Document", False),
    "dataset": WorkType("fabio:DataFile", "bibo:Document"),
    "database": WorkType("fabio:Database", "bibo:Collection", False),
    "component": WorkType("fabio:Expression", "bibo:DocumentPart", False),
    "other": WorkType("fabio:Expression", "bibo:Document"),
    # OpenAlex's. An "article" in a journal or at a conference takes Crossref's row instead.
    "article": WorkType("fabio:Article", "bibo:Article"),
    "review": WorkType("fabio:ReviewArticle", "bibo:AcademicArticle"),
    "data-paper": WorkType("fabio:JournalArticle", "bibo:AcademicArticle"),
    "software-paper": WorkType("fabio:JournalArticle", "bibo:AcademicArticle"),
    "conference-paper": WorkType("fabio:ProceedingsPaper", "bibo:AcademicArticle"),
    "conference-abstract": WorkType("fabio:Abstract", "bibo:Document"),
    "preprint": WorkType("fabio:Preprint", "bibo:Manuscript"),
    "book-review": WorkType("fabio:Article", "bibo:Article"),
    "software": WorkType("fabio:ComputerProgram", "bibo:Document"),
    "editorial": WorkType("fabio:Editorial", "bibo:Article"),
    "letter": WorkType("fabio:Letter", "bibo:Article"),
    "erratum": WorkType("kg:CorrectionNotice", "bibo:Document", False),
    "retraction": WorkType("fabio:RetractionNotice", "bibo:Document", False),
    "supplementary-materials": WorkType("fabio:SupplementaryInformationFile", "bibo:Document", False),
    "paratext": WorkType("fabio:Expression", "bibo:Document", False),
    "libguides": WorkType("fabio:WebContent", "bibo:Webpage"),
}

PLAIN_TYPES = {
    "fabio:JournalArticle": "article",
    "fabio:Article": "article",
    "fabio:ReviewArticle": "review",
    "fabio:ProceedingsPaper": "conference-paper",
    "fabio:Abstract": "conference-abstract",
    "fabio:BookChapter": "chapter",
    "fabio:Book": "book",
    "fabio:ReferenceBook": "book",
    "fabio:ReferenceEntry": "reference-entry",
    "fabio:Preprint": "preprint",
    "fabio:DataFile": "dataset",
    "fabio:ComputerProgram": "software",
    "fabio:Thesis": "thesis",
    "fabio:ReportDocument": "report",
    "fabio:SpecificationDocument": "standard",
    "fabio:Editorial": "editorial",
    "fabio:Letter": "letter",
    "fabio:WebContent": "web-page",
    "fabio:Expression": "other",
    "fabio:JournalIssue": "journal-issue",
    "fabio:JournalVolume": "journal-volume",
    "fabio:AcademicProceedings": "proceedings",
    "fabio:BookSet": "book-set",
    "fabio:Database": "database",
    "fabio:SupplementaryInformationFile": "supplement",
    "fabio:RetractionNotice": "retraction",
    "kg:CorrectionNotice": "correction",
    "kg:PeerReview": "peer-review",
}
"""The plain word for each class above. The queries `works-by-type` and `top-types` repeat it."""


def plain_type(classes: Iterable[str]) -> str | None:
    """Return the plain word for a work that has these classes, which are given as prefixed names."""
    return min((PLAIN_TYPES[name] for name in classes if name in PLAIN_TYPES), default=None)


# Work records of these types describe a venue, of this kind.
SERIAL_TYPES = {
    "journal": "journal",
    "book-series": "book series",
    "proceedings-series": "series",
    "report-series": "series",
    "standard-series": "series",
}

VENUE_CLASSES = {
    "journal": ("fabio:Journal", "bibo:Journal"),
    "proceedings": ("fabio:AcademicProceedings", "bibo:Proceedings"),
    "book": ("fabio:Book", "bibo:Book"),
    "book series": ("fabio:BookSeries", "bibo:Series"),
    "series": ("fabio:Series", "bibo:Series"),
    "repository": ("fabio:Repository", "bibo:Collection"),
    "other": ("fabio:ExpressionCollection", "bibo:Collection"),
}

SUBJECT_SCHEMES = {
    "concepts": "kg:OpenAlexConcepts",
    "topics": "kg:OpenAlexTopics",
    "keywords": "kg:OpenAlexKeywords",
    "mesh": "kg:MeSH",
    "sdg": "kg:SustainableDevelopmentGoals",
}
