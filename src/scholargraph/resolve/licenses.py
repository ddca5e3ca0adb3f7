"""The licences that a work mentions, and when each begins to apply."""

from functools import lru_cache

from scholargraph.model.descriptions import License, Work
from scholargraph.model.licenses import known_license, license_iri


def mentioned_licenses(work: Work) -> list[License]:
    """Describe the well-known licences of a work and of its copies, each with its spelling there."""
    written = (*work.licenses, *work.tdm_licenses, *(one.license for one in work.locations if one.license))
    return [mention for url in written if (mention := _mention(url))]


@lru_cache(maxsize=1024)
def _mention(url: str) -> License | None:
    known = known_license(url)
    return known and License(("url:" + known.iri,), "scholargraph", name=known.name, spellings=(url,))


def embargoes(work: Work) -> dict[str, str]:
    """Return the day on which each licence begins, by its IRI, if that is after the work appeared.

    A licence that begins on several days, as for a manuscript and the final text, counts from the first.
    """
    starts = {license_iri(url): start for url, start in sorted(work.license_starts, key=_day, reverse=True)}
    appeared = _first_day(work.issued or "0000")
    return {iri: _first_day(start) for iri, start in starts.items() if _first_day(start) > appeared}


def _day(license_start: tuple[str, str]) -> str:
    return _first_day(license_start[1])


def _first_day(date: str) -> str:
    """Complete a year or a month to its first day."""
    return (date + "-01-01")[:10]
