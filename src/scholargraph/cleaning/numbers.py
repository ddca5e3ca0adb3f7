"""Numbers as they were before a spreadsheet formatted them."""

import re


def whole_number(cell: str) -> str:
    """Undo what a spreadsheet or a data frame does to a whole number, as in "1,204" and "1204.0"."""
    text = re.sub(r"[.,]0{1,2}$", "", cell.strip())
    if (found := re.fullmatch(r"([1-9])[.,]([0-9]+)E\+([0-9]{2})", text)) and len(found[2]) >= int(found[3]):
        return (found[1] + found[2])[: int(found[3]) + 1]  # no digit has been rounded away
    return re.sub(r"\D", "", text) if re.fullmatch(r"[0-9]{1,3}(?:[.,' \xa0\u202f][0-9]{3})+", text) else text
