"""Answers into responses: pages, in which everything is escaped, and errors."""

from http import HTTPStatus
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response

from libner.exports.formats import STREAM_FORMATS
from libner.index.search.facet_counts import Counts
from libner.web import labels
from libner.web.visit import Visit

_MOST_BARS = 60
_FEWEST_BARS = 10  # or one year would be a wall
_LOWEST = 4  # percent; a single document stays visible

_TEMPLATES = Environment(
    loader=PackageLoader("libner.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


class Bar(NamedTuple):
    first: int
    last: int
    documents: int
    percent: int

    @property
    def label(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}–{self.last}"


def bars(years: Counts, decades: Counts) -> list[Bar]:
    """By year where that fits. Years do not add up to decades: a document may span several."""
    if not years:
        return []
    fits = years[-1]["value"] - years[0]["value"] < _MOST_BARS
    span, rows = (1, years) if fits else (10, decades)
    counts = {row["value"] // span: row["documents"] for row in rows}
    margin = max(0, _FEWEST_BARS - (max(counts) - min(counts))) // 2
    most = max(counts.values())
    found = []
    for at in range(min(counts) - margin, max(counts) + margin + 1):
        documents = counts.get(at, 0)
        percent = max(_LOWEST, 100 * documents // most)
        found.append(Bar(at * span, (at + 1) * span - 1, documents, percent))
    return found


_TEMPLATES.globals.update(labels=labels, bars=bars, download_formats=STREAM_FORMATS.values())
_TEMPLATES.filters.update(language_label=labels.language_label, bare_name=labels.bare_name)


def page(visit: Visit, name: str, values: dict[str, Any], status: int = 200) -> Response:
    html = _TEMPLATES.get_template(f"{name}.html").render(values, visit=visit, section=name)
    return HTMLResponse(html, 400 if visit.refusals else status)


def error_response(visit: Visit, error: HTTPException) -> Response:
    status, path = error.status_code, visit.request.scope["path"]
    if path.startswith("/api/"):
        response: Response = JSONResponse({"error": error.detail}, status)
    else:
        values = {"phrase": HTTPStatus(status).phrase.capitalize(), "message": error.detail}
        response = page(visit, "error", values, status)
    response.headers.update(error.headers or {})
    return response
