"""The routes."""

from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from libner.web import answers, editing, pages
from libner.web.answers import Answer
from libner.web.curators import Curators
from libner.web.downloads import Download
from libner.web.guards import guarded
from libner.web.rendering import error_response, page
from libner.web.site import Site
from libner.web.visit import Fields, Visit

View = Callable[[Visit, Connection], Answer]
Endpoint = Callable[[Request], Response]


async def _form(request: Request) -> Fields:
    return Fields((await request.form(max_files=0)).multi_items())


class _Endpoints:
    def __init__(self, site: Site) -> None:
        self._site, self._curators = site, Curators(site)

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
                values["done"] = visit.is_curator and editing.just_done(visit, index)
            return page(visit, view.__name__, values)

        return endpoint

    def download(self, request: Request) -> Response:
        return Download(self._visit(request))

    async def correct(self, request: Request) -> Response:
        visit, form = self._visit(request, must_edit=True), await _form(request)

        def apply() -> str:
            with visit.index() as index:
                return editing.correct(visit, index, form)

        return RedirectResponse(await run_in_threadpool(apply), 303)

    async def sign_in(self, request: Request) -> Response:
        visit = self._visit(request)
        if request.method != "POST":
            return page(visit, "sign_in", {"is_refused": False})
        if not self._curators.is_secret((await _form(request)).text("secret")):
            return page(visit, "sign_in", {"is_refused": True}, 403)
        response = RedirectResponse(visit.url("corrections"), 303)
        self._curators.sign_in(response)
        return response

    def sign_out(self, request: Request) -> Response:
        self._curators.sign_out(request)
        return RedirectResponse(self._visit(request).url(), 303)

    def error(self, request: Request, error: Exception) -> Response:
        if not isinstance(error, HTTPException):
            error = HTTPException(500, "Something went wrong here; the server's log says what.")
        return error_response(self._visit(request), error)


def _routes(site: Site, on: _Endpoints, prefix: str) -> list[BaseRoute]:
    routes: list[BaseRoute] = [
        Route(f"{prefix}/", on.html(pages.search)),
        Route(f"{prefix}/entities", on.html(pages.entities)),
        Route(f"{prefix}/entity", on.html(pages.entity)),
        Route(f"{prefix}/documents/{{id}}", on.html(pages.document)),
        Route(f"{prefix}/status", on.html(answers.status)),
        Route(f"{prefix}/download/{{format}}", on.download),
        Route(f"{prefix}/api/search", on.json(answers.search)),
        Route(f"{prefix}/api/entities", on.json(answers.entities)),
        Route(f"{prefix}/api/entity", on.json(answers.entity)),
        Route(f"{prefix}/api/documents/{{id}}", on.json(answers.document)),
        Route(f"{prefix}/api/status", on.json(answers.status)),
        Mount(f"{prefix}/static", StaticFiles(directory=Path(__file__).with_name("static"))),
    ]
    if site.edit:
        routes += [
            Route(f"{prefix}/corrections", on.html(editing.corrections, must_edit=True)),
            Route(f"{prefix}/corrections", on.correct, methods=["POST"]),
            Route(f"{prefix}/suggestions", on.html(editing.suggestions, must_edit=True)),
        ]
    if site.edit and site.secret:
        routes += [
            Route(f"{prefix}/sign-in", on.sign_in, methods=["GET", "POST"]),
            Route(f"{prefix}/sign-out", on.sign_out, methods=["POST"]),
        ]
    return routes


def create_app(site: Site) -> ASGIApp:
    on = _Endpoints(site)
    routes = _routes(site, on, "")
    if site.prefix:  # some proxies pass it on, and some take it off
        routes += [*_routes(site, on, site.prefix), Route(site.prefix, on.html(pages.search))]
    app = Starlette(routes=routes, exception_handlers={HTTPException: on.error, 500: on.error})
    app.router.redirect_slashes = False  # it would send visitors to the address behind the proxy
    return guarded(app, site)
