"""The routes, what every request must pass, and the port that they are served on."""

import errno
import os
import socket
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn
from anyio import CapacityLimiter, to_thread
from sqlalchemy import Connection
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Match, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from libner.errors import IndexBusyError, LibnerError
from libner.index.corrections import curation
from libner.index.database import open_index
from libner.web import answers, curating, facsimile, iiif, pages, reading, reconciliation
from libner.web.answers import Answer
from libner.web.checking import Checker, download_checked
from libner.web.curating import corrections, suggestions
from libner.web.desk import Desk
from libner.web.downloads import download
from libner.web.pictures import Pictures
from libner.web.rendering import error_response, page
from libner.web.site import Curators, Site
from libner.web.visit import Fields, Visit

View = Callable[[Visit, Connection], Answer]
Endpoint = Callable[[Request], Response]

_LONGEST_QUERY = 8000  # bytes; proxies allow about as much
_THREADS_FOR_IMAGES = 8
_LARGEST_FORM = 32_000
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",  # a correction or a restriction shows at once
    "Vary": "Cookie",  # or Back would show a curator's page after signing out
}


async def _form(request: Request) -> Fields:
    return Fields((await request.form(max_files=0)).multi_items())


class _Endpoints:
    def __init__(self, site: Site) -> None:
        self._site, self._curators, self._desk = site, Curators(site), Desk()
        self.checker = Checker()
        self._pictures = Pictures(site.image_hosts)
        self._image_threads = CapacityLimiter(_THREADS_FOR_IMAGES)

    def _visit(self, request: Request, must_edit: bool = False) -> Visit:
        is_curator = self._curators.admits(request)
        if must_edit and not is_curator:
            remedy = "sign in" if self._site.secret else "a site behind a proxy needs a secret"
            raise HTTPException(403, f"This is for curators: {remedy}.")
        return Visit(self._site, request, is_curator)

    def json(self, view: View) -> Endpoint:
        def endpoint(request: Request) -> Response:
            visit = self._visit(request)
            with visit.index() as index:
                return JSONResponse(view(visit, index))

        return endpoint

    def html(self, view: View, must_edit: bool = False) -> Endpoint:
        def endpoint(request: Request) -> Response:
            visit = self._visit(request, must_edit)
            with visit.index() as index:
                values = view(visit, index)
                values["done"] = visit.is_curator and self._desk.just_done(visit, index)
            return page(visit, view.__name__, values)

        return endpoint

    def drawn(
        self, answer: Callable[[Visit, Pictures], Response]
    ) -> Callable[[Request], Awaitable[Response]]:
        """On threads of its own, so that slow images hold up no other page."""

        async def endpoint(request: Request) -> Response:
            given = Visit(self._site, request), self._pictures
            return await to_thread.run_sync(answer, *given, limiter=self._image_threads)

        return endpoint

    def download(self, request: Request) -> Response:
        return download(self._visit(request))

    async def reconcile(self, request: Request) -> Response:
        visit = Visit(self._site, request)
        if request.method == "OPTIONS":
            return Response(status_code=204)
        if request.method == "POST":
            visit.fields = Fields([*visit.fields.pairs, *(await _form(request)).pairs])

        def answer() -> Response:
            with visit.index() as index:
                return JSONResponse(reconciliation.reconcile(visit, index))

        return await run_in_threadpool(answer)

    def preview(self, request: Request) -> Response:
        visit = Visit(self._site, request)
        with visit.index() as index:
            return page(visit, "preview", reconciliation.preview(visit, index))

    async def correct(self, request: Request) -> Response:
        visit, form = self._visit(request, must_edit=True), await _form(request)
        return await run_in_threadpool(self._desk.take, visit, form)

    async def keep_checked(self, request: Request) -> Response:
        visit, form = self._visit(request, must_edit=True), await _form(request)
        return await run_in_threadpool(self.checker.take, visit, form)

    def download_checked(self, request: Request) -> Response:
        return download_checked(self._visit(request, must_edit=True))

    async def sign_in(self, request: Request) -> Response:
        visit = self._visit(request)
        fields = await _form(request) if request.method == "POST" else visit.fields
        values = {"next": fields.text("next"), "refusal": None}
        if request.method != "POST":
            return page(visit, "sign_in", values)
        try:
            await self._curators.check(fields.text("secret"))
        except HTTPException as error:
            return page(visit, "sign_in", values | {"refusal": error.detail}, error.status_code)
        onward = visit.page_at(fields.text("next")) or ("corrections", [])
        response = RedirectResponse(visit.url(*onward), 303)
        self._curators.sign_in(request, response)
        return response

    def sign_out(self, request: Request) -> Response:
        response = RedirectResponse(self._visit(request).url(), 303)
        self._curators.sign_out(request, response)
        return response

    def error(self, request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            error = HTTPException(500, "Something went wrong here; the server's log says what.")
        return error_response(self._visit(request), error)


def _routes(site: Site, on: _Endpoints) -> list[BaseRoute]:
    routes: list[BaseRoute] = [
        Route("/", on.html(pages.search)),
        Route("/entities", on.html(pages.entities)),
        Route("/entity", on.html(curating.entity)),
        Route("/documents/{id}", on.html(reading.document)),
        Route("/documents/{id}/pages/{page}.jpg", on.drawn(facsimile.image)),
        Route("/documents/{id}/clipping.jpg", on.drawn(facsimile.clipping)),
        Route("/iiif/{id}/manifest", on.drawn(iiif.manifest)),
        Route("/iiif/{id}/{page}", on.drawn(iiif.canvas)),
        Route("/iiif/{id}/{page}/image.jpg", on.drawn(iiif.image)),
        Route("/iiif/{id}/{page}/annotations", on.drawn(iiif.annotations)),
        Route("/status", on.html(answers.status)),
        Route("/download/{format}", on.download),
        Route("/api/search", on.json(answers.search)),
        Route("/api/places", on.json(answers.places)),
        Route("/api/entities", on.json(answers.entities)),
        Route("/api/entity", on.json(answers.entity)),
        Route("/api/documents/{id}", on.json(reading.as_json)),
        Route("/api/documents/{id}/pages/{page}", on.json(facsimile.page_as_json)),
        Route("/api/status", on.json(answers.status)),
        Route("/api/reconcile", on.reconcile, methods=["GET", "POST", "OPTIONS"]),
        Route("/api/reconcile/suggest", on.json(reconciliation.suggest)),
        Route("/api/reconcile/preview", on.preview),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    if site.edit:
        routes += [
            Route("/corrections", on.html(corrections, must_edit=True)),
            Route("/corrections", on.correct, methods=["POST"]),
            Route("/suggestions", on.html(suggestions, must_edit=True)),
            Route("/check", on.html(on.checker.check, must_edit=True)),
            Route("/check", on.keep_checked, methods=["POST"]),
            Route("/check/download", on.download_checked),
        ]
    if site.edit and site.secret:
        routes += [
            Route("/sign-in", on.sign_in, methods=["GET", "POST"]),
            Route("/sign-out", on.sign_out, methods=["POST"]),
        ]
    return routes


def create_app(site: Site) -> ASGIApp:
    on = _Endpoints(site)
    routes = _routes(site, on)
    app = Starlette(routes=routes, exception_handlers={HTTPException: on.error, 500: on.error})
    app.router.redirect_slashes = False  # it would send visitors to the address behind the proxy
    return _without_prefix(_guarded(app, site), site.prefix, routes)


def _without_prefix(app: ASGIApp, prefix: str, routes: Sequence[BaseRoute]) -> ASGIApp:
    """Some proxies pass the prefix on and some take it off, and a page's own path may begin with
    it: under /documents, /documents/status has the prefix and /documents/ID has lost it."""

    def is_served(scope: Scope) -> bool:
        return any(route.matches(scope)[0] is not Match.NONE for route in routes)

    async def within(scope: Scope, receive: Receive, send: Send) -> None:
        if prefix and f"{scope['path']}/".startswith(f"{prefix}/"):
            short = {**scope, "path": scope["path"].removeprefix(prefix)}
            if is_served(short) or not is_served(scope):
                scope = {**short, "path": short["path"] or "/"}
        await app(scope, receive, send)

    return within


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
    only_asks = reconciliation.serves(request.scope["path"])
    if not (only_asks or site.edit):
        return HTTPException(403, "This site is read-only: start it with --edit to change names.")
    if not (only_asks or _is_from_own_page(site, request)):
        return HTTPException(403, "A change must be sent from one of this site's own pages.")
    length = request.headers.get("content-length", "")
    if "transfer-encoding" in request.headers or int(length or 0) > _LARGEST_FORM:
        return HTTPException(413, "That form is too large.")
    return None


def _guarded(app: ASGIApp, site: Site) -> ASGIApp:
    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if reconciliation.serves(scope["path"]):
                    MutableHeaders(scope=message).update(reconciliation.OPEN_HEADERS)
                if iiif.serves(scope["path"]):
                    MutableHeaders(scope=message).update(iiif.OPEN_HEADERS)
            await send(message)

        request = Request(scope)
        refusal = _refusal(site, request)
        answer = error_response(Visit(site, request), refusal) if refusal else app
        await answer(scope, receive, send_with_headers)

    return guard


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise LibnerError(f"Port {port} is in use: give --port another.") from error
        cause = os.strerror(number) if number > 0 else "no such host"
        raise LibnerError(
            f"Cannot listen on {host} port {port} ({cause}): check --host and --port."
        ) from error


def _try_index(site: Site) -> None:
    """A missing index or right is told now, not to the first visitor or curator."""
    with open_index(site.db):
        pass
    if site.edit:
        try:
            with suppress(IndexBusyError), open_index(site.db, 1) as index:
                curation.try_writing(index)
        except LibnerError as error:
            raise LibnerError(f"With --edit the site must write to its index. {error}") from error


def serve(site: Site, port: int, say: Callable[[str], None]) -> None:
    _try_index(site)
    config = uvicorn.Config(
        create_app(site),
        log_level="warning",  # and so no record of what readers look for
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    with _listen(site.host, port) as listener, suppress(KeyboardInterrupt):
        host = f"[{site.host}]" if ":" in site.host else site.host
        address = f"http://{host}:{listener.getsockname()[1]}{site.prefix}/"
        say(
            f"Serving {address} ({'editing is on' if site.edit else 'read-only'}). Ctrl-C stops it."
        )
        uvicorn.Server(config).run([listener])
