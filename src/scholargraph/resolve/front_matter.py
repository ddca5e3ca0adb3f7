"""Telling front and back matter, which publishers deposit as articles and chapters, by its stock titles."""

import re

from scholargraph.cleaning.text import fold
from scholargraph.model.descriptions import Work
from scholargraph.model.types import WORK_TYPES

_INDEXES = (
    "authors?|subjects?|keywords?|key words?|names?|titles?|materials?|advertisers?|volume|contents|and"
)
_TITLES = rf"""
    (front|back|end) ?matter( contents)?|prelims|preliminary (material|pages)|(half )?title pages?
    (outside |inside )?((front|back) )?covers?( (page|image|picture|art|[1-4]))?
    (.{{1,60}} )?cover and (front|back) matter|title pages? table of contents
    cover picture and issue information
    (.{{1,50}} )?(peer )?(reviewers|referees) (in|for) [0-9]{{4}}
    ifc|ibc|ofc|obc|frontispiece|dedication|copyright( page| notice| information)?
    imprint|impressum|blank page|toc|inhalt(sverzeichnis)?|sommaire
    (table of |list of |volume |issue )?contents?( lists?| pages?| continued)?
    (ifc |inside front cover )?editorial( advisory)? (board|committee)( page| members| continued)?
    editorial board .*information
    (\w+ )?masthead|board of editors|(issue|publication|journal|subscription) information( .{{1,40}})?
    about (this|the) (journal|issue|cover|authors?|editors?|contributors)|aims and scope
    (instructions?|information|guide|guidelines|notes?) (for|to) (authors|contributors|readers|subscribers)
    ((cumulative|general|annual|{_INDEXES}) )*index(es)?( (of|to|for)( ({_INDEXES}))*)?|keyword list|register
    (list of |notes on )?(contributors|abbreviations|reviewers|referees)
    list of (figures|tables|illustrations)
    (thank you|thanks|acknowledge?ments?) (to|of) (our |the )?(reviewers|referees)|acknowledge?ments?
    (select |selected |list of )?(bibliography|references)|glossary|notes|preface|foreword|vorwort
    (books?|publications) (received|notices)( for review)?|new books
    (in|inside) this issue( of .{{1,50}})?|this (week|month) in .{{1,70}}|highlights|graphical abstracts
    (conference |events? )?calendar( of events)?|forthcoming (articles|papers|events|meetings|issues)
    call for papers|announcements?|(classified )?advertis(ements?|ing)|meetings and courses
    errat(um|a)|corrigend(um|a)|corrections?|publisher s note
"""
_WHICH_VOLUME = r"(?: (?:to|for|of|and|vol|volumes?|issues?|no|numbers?|[0-9]+|[ivx]+))*"
_STOCK_TITLE = re.compile(f"(?:{'|'.join(map(str.strip, _TITLES.strip().splitlines()))}){_WHICH_VOLUME}")
_LONGEST = 120
# A book, a report or a dataset may well be called "Index" or "Bibliography".
_PARTS = ("bibo:AcademicArticle", "bibo:Article", "bibo:Chapter", "bibo:BookSection")


def has_stock_title(work: Work) -> bool:
    """Say whether a part of a journal or book has a title such as "Editorial Board"."""
    if not work.title or len(work.title) > _LONGEST:
        return False
    if work.type and work.type != "other" and WORK_TYPES[work.type].bibo not in _PARTS:
        return False
    is_masthead = (
        work.venue and work.venue.kind == "journal" and fold(work.venue.name or "") == fold(work.title)
    )
    return bool(is_masthead or _STOCK_TITLE.fullmatch(fold(work.title)))
