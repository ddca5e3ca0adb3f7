"""The values of a tagged record, by tag."""

import re
from typing import Any


class Tags(dict[str, list[str]]):
    """Each tag's lines. A line that goes on from the one before is an item like any other."""

    def __missing__(self, tag: str) -> list[str]:
        return []

    def one(self, *tags: str) -> str | None:
        """Return the first line of the first of these tags that has any."""
        return next((self[tag][0] for tag in tags if self[tag]), None)

    def joined(self, *tags: str) -> str | None:
        """Return the text of the first of these tags that has any, for a value that may be wrapped."""
        return next((" ".join(dict.fromkeys(self[tag])) for tag in tags if self[tag]), None)


def read_tags(parser: Any, text: str) -> Tags:
    """Parse one record with one of rispy's parsers. Given no names for the tags, it keeps every line."""
    start = parser.START_TAG
    reader = parser(
        mapping={start: start, parser.UNKNOWN_TAG: "tags"}, list_tags=[], delimiter_tags_mapping={}
    )
    record: dict[str, Any] = next(iter(reader.parse(text)), {})
    found = {start: [record.get(start, "")], **record.get("tags", {})}
    return Tags({tag: kept for tag, lines in found.items() if (kept := [line for line in lines if line])})


def listed(text: str | None, separator: str = ";") -> list[str]:
    """Split a list that is written as one value."""
    return [item.strip() for item in re.split(separator, text or "") if item.strip()]


def filled(cells: dict[str, str]) -> dict[str, str]:
    """Leave out a row's empty cells, and those that R or pandas has filled in."""
    return {name: cell for name, cell in cells.items() if cell not in ("", "NA", "nan", "NaN", "#N/A")}
