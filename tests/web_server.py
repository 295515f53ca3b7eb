"""A web server on loopback that answers as a test tells it, well or badly."""

import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Answer:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False  # hang up half way through the body
    sized: bool = True  # whether it has a Content-Length


class Request(NamedTuple):
    method: str
    path: str
    params: dict  # of the query and the form
    headers: object


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        params = dict(parse_qsl(url.query) + parse_qsl(form))
        answer = self.server.answer(Request(self.command, url.path, params, self.headers))
        body = answer.body.encode() if isinstance(answer.body, str) else answer.body
        with suppress(ConnectionError):
            self.send_response_only(answer.status)
            for name, value in answer.headers.items():
                self.send_header(name, value)
            if answer.sized:
                self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if answer.cut else body)

    do_POST = do_GET


class WebServer(ThreadingHTTPServer):
    """A route is a body, an `Answer`, a function of the request, or a list of these to give in
    turn, whose last is given again and again."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.host = f"127.0.0.1:{self.server_port}"
        self.url = f"http://{self.host}"
        self.routes, self.requests = {}, []

    def answer(self, request):
        self.requests.append(request)
        route = self.routes.get(request.path, Answer(status=404))
        if isinstance(route, list):
            route = route.pop(0) if route[1:] else route[0]
        route = route(request) if callable(route) else route
        return route if isinstance(route, Answer) else Answer(route)

    def paths(self):
        return [request.path for request in self.requests]


@contextmanager
def web_server():
    with WebServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
