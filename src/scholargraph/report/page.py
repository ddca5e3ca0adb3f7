"""A report as one HTML file, which needs no other file and runs no script."""

from base64 import b64encode
from hashlib import sha256
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from scholargraph.plurals import counted
from scholargraph.report.contents import Report
from scholargraph.report.figures import shown

_FOLDER = Path(__file__).parent
_STYLE = (_FOLDER / "page.css").read_text("utf-8")
POLICY = (
    f"default-src 'none'; style-src 'sha256-{b64encode(sha256(_STYLE.encode()).digest()).decode()}'; "
    "base-uri 'none'; form-action 'none'"
)
"""The content security policy, which lets the page's own style in and nothing else."""

_templates = Environment(
    loader=FileSystemLoader(_FOLDER),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def as_html(report: Report) -> bytes:
    values = {"report": report, "style": _STYLE, "policy": POLICY, "shown": shown, "counted": counted}
    return _templates.get_template("page.html").render(values).encode(errors="replace")
