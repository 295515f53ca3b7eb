"""Templates into responses. Everything is escaped, and no template marks anything as safe."""

from http import HTTPStatus
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.exceptions import HTTPException
from starlette.responses import HTMLResponse, JSONResponse, Response

from libner.exports.formats import STREAM_FORMATS
from libner.web import labels
from libner.web.histogram import bars
from libner.web.visit import Visit

_TEMPLATES = Environment(
    loader=PackageLoader("libner.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(labels=labels, bars=bars, download_formats=STREAM_FORMATS.values())
_TEMPLATES.filters.update(language_label=labels.language_label, bare_name=labels.bare_name)


def page(visit: Visit, name: str, values: dict[str, Any], status: int = 200) -> Response:
    html = _TEMPLATES.get_template(f"{name}.html").render(values, visit=visit, section=name)
    return HTMLResponse(html, status)


def error_response(visit: Visit, error: HTTPException) -> Response:
    status, path = error.status_code, visit.request.scope["path"]
    if path.startswith(("/api/", f"{visit.site.prefix}/api/")):
        response: Response = JSONResponse({"error": error.detail}, status)
    else:
        values = {"phrase": HTTPStatus(status).phrase.capitalize(), "message": error.detail}
        response = page(visit, "error", values, status)
    response.headers.update(error.headers or {})
    return response
