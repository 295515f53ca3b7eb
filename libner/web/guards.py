"""What every request must pass, and the headers that every answer gets."""

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from libner.web.rendering import error_response
from libner.web.site import Site
from libner.web.visit import Visit

_LONGEST_QUERY = 8000  # bytes; proxies allow about as much
_LARGEST_FORM = 32_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",  # a correction or a restriction shows at once
}


def _is_from_own_page(site: Site, request: Request) -> bool:
    """Browsers say where a form was sent from, and no page can forge that."""
    if request.headers.get("sec-fetch-site", "same-origin") != "same-origin":
        return False
    own = f"http://{request.headers['host']}".lower()
    return request.headers.get("origin", "").lower() in (own, site.public_origin)


def _refusal(site: Site, request: Request) -> HTTPException | None:
    if not site.answers_to(request.headers.get("host", "")):
        return HTTPException(
            400, "This site does not answer to that host name: start it with --public-url."
        )
    if len(request.scope["query_string"]) > _LONGEST_QUERY:
        return HTTPException(400, "That address is too long: search for less at a time.")
    if request.method in ("GET", "HEAD"):
        return None
    if not site.edit:
        return HTTPException(403, "This site is read-only: start it with --edit to change names.")
    if not _is_from_own_page(site, request):
        return HTTPException(403, "A change must be sent from one of this site's own pages.")
    length = request.headers.get("content-length", "")
    if "transfer-encoding" in request.headers or int(length or 0) > _LARGEST_FORM:
        return HTTPException(413, "That form is too large.")
    return None


def guarded(app: ASGIApp, site: Site) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        request = Request(scope)
        refusal = _refusal(site, request)
        answer = error_response(Visit(site, request), refusal) if refusal else app
        await answer(scope, receive, send_with_headers)

    return guard
