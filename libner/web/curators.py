"""Who may edit: anyone on loopback, or, where there is a secret, whoever has signed in with it."""

import hmac
import secrets
import time

from starlette.requests import Request
from starlette.responses import Response

from libner.web.site import Site

_COOKIE = "libner_curator"
_SECONDS_SIGNED_IN = 12 * 3600
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


class Curators:
    """Sessions live in memory: a cookie tells nothing of the secret, and a restart ends them."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._expiries: dict[str, float] = {}

    def admits(self, request: Request) -> bool:
        if not self._site.edit:
            return False
        if not self._site.secret:  # through a proxy, the whole world comes from loopback
            return not any(header in request.headers for header in _PROXY_HEADERS)
        return self._expiries.get(request.cookies.get(_COOKIE, ""), 0) > time.time()

    def is_secret(self, typed: str) -> bool:
        given, known = (text.encode(errors="replace") for text in (typed, self._site.secret or ""))
        return bool(known) and hmac.compare_digest(given.strip(), known)

    def sign_in(self, response: Response) -> None:
        session = secrets.token_urlsafe(32)
        self._expiries[session] = time.time() + _SECONDS_SIGNED_IN
        path, secure = f"{self._site.prefix}/", self._site.is_https
        response.set_cookie(_COOKIE, session, path=path, secure=secure, httponly=True)

    def sign_out(self, request: Request) -> None:
        self._expiries.pop(request.cookies.get(_COOKIE, ""), None)
