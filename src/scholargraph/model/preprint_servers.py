"""Recognising a preprint server by its name, where a record does not say what kind of venue it is."""

import re

_NAME = re.compile(r"(?i)rxiv\b|\bpreprints?\b|^ssrn|^corr$|^research square")


def is_preprint_server(name: str) -> bool:
    return bool(_NAME.search(name))
