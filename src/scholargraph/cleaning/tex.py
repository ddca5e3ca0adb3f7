"""TeX as plain text, for the values of a BibTeX file."""

import logging
import re
from functools import cache
from typing import Any

# Many programs write these signs as they are. So does everyone for a price, and for a hash outside a formula.
_BARE_SIGN = re.compile(r"(?<!\\)([%&#])")
_DOLLAR = re.compile(r"(?<!\\)\$")
_VERBATIM = {"textunderscore": "_", "textless": "<", "textgreater": ">"}

logging.getLogger("pylatexenc").propagate = False
logging.getLogger("pylatexenc").addHandler(logging.NullHandler())


def without_tex(value: str) -> str:
    """Turn accents, symbols and formulas into Unicode, and drop the braces."""
    value = " ".join(value.split())
    if not re.search(r"[\\$~]|--|``|''", value):  # as in most values
        return value.replace("{", "").replace("}", "")
    value = _BARE_SIGN.sub(r"\\\1", value)
    if len(_DOLLAR.findall(value)) % 2 or re.search(r"\$ ?[0-9][^$\\^_]*\s\S*\$ ?[0-9]", value):
        value = _DOLLAR.sub(r"\\$", value)
    try:
        return str(_decoder().latex_to_text(value))
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):  # a macro lacks an argument
        return re.sub(r"\\[A-Za-z]+|[\\{}]", "", value)


def verbatim(value: str) -> str:
    """Undo the escapes that programs put into a DOI or an address, which TeX would take as it is."""
    for command, character in _VERBATIM.items():
        value = re.sub(rf"\\{command}\s*", character, value)
    return re.sub(r"\\url|[\\{}$]", "", value).strip()


@cache
def _decoder() -> Any:
    from pylatexenc import latex2text  # slow to import

    context = latex2text.get_default_latex_context_db()
    signs = {"textbraceleft": "{", "textbraceright": "}", "textless": "<", "textgreater": ">"}
    signs |= {"textasciitilde": "~", "textasciicircum": "^", "textbackslash": "\\", "textunderscore": "_"}
    signs |= {"TeX": "TeX", "LaTeX": "LaTeX", "BibTeX": "BibTeX", "textquotesingle": "'"}
    context.add_context_category(
        "signs",
        macros=[latex2text.MacroTextSpec(name, lambda node, sign=sign: sign) for name, sign in signs.items()],
        prepend=True,
    )
    return latex2text.LatexNodes2Text(context, math_mode="text")
