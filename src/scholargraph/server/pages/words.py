"""The words with which pages head columns and fields, where queries have the names of variables."""

import re

_HEADINGS = {
    "h_index": "h-index",
    "unknown_with_cc": "Unknown, with a CC licence",
    "list_usd": "List price, US$",
    "paid_usd": "Paid, US$",
    "of_before": "All works before",
    "of_lately": "All works lately",
    "without_self": "Without self-citations",
    "self": "Self-citations",
    "self_citations": "Self-citations",
    "top_tenth_percent": "Top tenth, percent",
    "open_percent": "Open, percent",
    "roll_up": "Roll up sub-units",
    "max_authors": "Most authors",
    "from": "From",
    "search": "Words",
    "type_name": "Type in words",
    "id": "Identifier",
}
_WORDS = {
    "openalex": "OpenAlex",
    "fwci": "FWCI",
    "doi": "DOI",
    "orcid": "ORCID iD",
    "ror": "ROR id",
    "coauthor": "co-author",
    "cofunder": "co-funder",
    "organization": "organisation",
    "authorCount": "number of authors",
}


def heading(name: str) -> str:
    """Turn a variable's or a parameter's name into words, such as "Mean FWCI" for mean_fwci."""
    words = in_lower_case(name)
    return _HEADINGS.get(name) or words[:1].upper() + words[1:]


def in_lower_case(name: str) -> str:
    """Turn a name into words as they stand inside a sentence."""
    return " ".join(_WORDS.get(word, word) for word in name.split("_"))


def in_words(notes: str, query: str) -> str:
    """Put the heading in place of each of a query's variables that its notes name and that is no word."""
    names = set(re.findall(r"[?$](\w+)", query))

    def replacement(found: re.Match[str]) -> str:
        return f"“{heading(name)}”" if (name := found[0].lower()) in names else found[0]

    return re.sub(r"\b[A-Za-z]+(?:_[a-z]+)+\b", replacement, notes)
