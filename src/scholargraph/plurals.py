"""A number with its noun, as messages and pages write it."""

_IRREGULAR = {"person": "people", "match": "matches"}
_SINGULARS = {plural: singular for singular, plural in _IRREGULAR.items()}


def counted(count: int, noun: str) -> str:
    """Write a number with a noun that is given in the singular, such as "1 work" or "1,200 works"."""
    plural = _IRREGULAR.get(noun, noun + "s")
    return f"{count:,} {noun if count == 1 else plural}"


def singular(plural: str) -> str:
    """Undo what `counted` does to a noun, for a total that is named in the plural."""
    return _SINGULARS.get(plural, plural.removesuffix("s"))
