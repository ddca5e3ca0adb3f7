"""Authors' addresses without the e-mail addresses that databases put into them."""

import re

_EMAIL = re.compile(
    r"(?i)(?:\b(?:electronic address|e-?mail(?: address)?)e?s?\s*:\s*|mailto:)?[(<\[]?"
    r"(?:\{[^{}@]{1,300}\}|(?<![\w.%+'-])[\w.%+'-]+) ?@ ?[\w-]+(?:\.[\w-]+)*[)>\]]?"
)


def without_emails(address: str) -> str:
    if "@" not in address:
        return address
    rest = re.sub(r"(?:\s*(?:\band\b|\bor\b|[,;.])?\s*\0)+\.?", ",", _EMAIL.sub("\0", address))
    return re.sub(r",\s*[,;]", ",", rest).strip(" ,;")
