"""How a site is set up: its index, its addresses, and who may edit."""

import asyncio
import hmac
import re
import secrets
import socket
import time
from dataclasses import dataclass, field
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from libner.errors import LibnerError
from libner.stamps import digest_of

SECRET_VARIABLE = "LIBNER_EDIT_SECRET"
_SHORTEST_SECRET = 16
_HOST = r"(?:\[(?P<ipv6>[\da-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?"
_PUBLIC_URL = rf"(?P<origin>https?://{_HOST})(?P<prefix>(?:/[\w~-][\w.~-]*)*)/?"

_COOKIE = "libner_curator"
_SECONDS_SIGNED_IN = 12 * 3600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.25, 4.0  # seconds, after a wrong secret
_MOST_WAITING = 5
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")


def _name_in(match: re.Match[str]) -> str:
    return (match["ipv6"] or match["name"]).lower().removesuffix(".")


def _address(name: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    address = _address(name)
    return address.is_loopback if address else name.lower() == "localhost"


@dataclass
class Site:
    db: str = field(repr=False)
    host: str = "127.0.0.1"
    public_url: str | None = None
    title: str = "libner"
    edit: bool = False
    secret: str | None = field(default=None, repr=False)
    image_hosts: tuple[str, ...] = ()  # from which page images may be fetched

    def __post_init__(self) -> None:
        public = re.fullmatch(_PUBLIC_URL, self.public_url or "", re.I | re.A)
        if self.public_url and not public:
            raise LibnerError(
                "Give --public-url a plain address such as https://library.example.org/names."
            )
        self.prefix = public["prefix"] if public else ""
        self.public_name = _name_in(public) if public else None
        self.public_origin = public and re.sub(r":(80|443)$", "", public["origin"].lower())
        self.is_https = (self.public_url or "").lower().startswith("https:")
        self.secret = (self.secret or "").strip() or None
        is_local = _is_loopback(self.host) and not public
        if (
            self.edit
            and (self.secret or not is_local)
            and len(self.secret or "") < _SHORTEST_SECRET
        ):
            raise LibnerError(
                f"To use --edit where others can reach the site, set {SECRET_VARIABLE} to a secret "
                f"of at least {_SHORTEST_SECRET} characters for curators to sign in with."
            )

    def answers_to(self, host_header: str) -> bool:
        """Anyone can point a name of their own at this machine, and so pass for the site."""
        if not (match := re.fullmatch(_HOST, host_header, re.I | re.A)):
            return False
        name = _name_in(match)
        if _is_loopback(name) or name == self.public_name:
            return True
        own_names = self.host.lower(), socket.gethostname().lower()
        return not _is_loopback(self.host) and (name in own_names or bool(_address(name)))


class Curators:
    """Sessions live in memory: a cookie tells nothing of the secret, and a restart ends them."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._expiries: dict[str, float] = {}
        self._turn, self._waiting, self._pause = asyncio.Lock(), 0, _FIRST_PAUSE

    def _cookie(self, request: Request) -> str:
        """A browser sends a host's cookies to all its ports."""
        _, port = request.scope["server"]
        return f"{_COOKIE}_{digest_of(self._site.public_url, port)[:8]}"

    def admits(self, request: Request) -> bool:
        if not self._site.edit:
            return False
        if not self._site.secret:  # through a proxy, the whole world comes from loopback
            return not any(header in request.headers for header in _PROXY_HEADERS)
        return self._expiries.get(request.cookies.get(self._cookie(request), ""), 0) > time.time()

    def _is_secret(self, typed: str) -> bool:
        given, known = (text.encode(errors="replace") for text in (typed, self._site.secret or ""))
        return bool(known) and hmac.compare_digest(given.strip(), known)

    async def check(self, typed: str) -> None:
        """All attempts take turns, since behind a proxy they come from one address."""
        if self._waiting >= _MOST_WAITING:
            raise HTTPException(429, "Too many are trying to sign in: try again in a minute.")
        self._waiting += 1
        try:
            async with self._turn:
                if not self._is_secret(typed):
                    await asyncio.sleep(self._pause)
                    self._pause = min(2 * self._pause, _LONGEST_PAUSE)
                    raise HTTPException(403, "That is not the secret.")
                self._pause = _FIRST_PAUSE
        finally:
            self._waiting -= 1

    def _end_session(self, request: Request) -> None:
        self._expiries.pop(request.cookies.get(self._cookie(request), ""), None)

    def _set_cookie(self, request: Request, response: Response, session: str) -> None:
        response.set_cookie(
            self._cookie(request),
            session,
            max_age=None if session else 0,
            path=f"{self._site.prefix}/",
            secure=self._site.is_https,
            httponly=True,
        )

    def sign_in(self, request: Request, response: Response) -> None:
        self._end_session(request)
        session = secrets.token_urlsafe(32)
        self._expiries[session] = time.time() + _SECONDS_SIGNED_IN
        self._set_cookie(request, response, session)

    def sign_out(self, request: Request, response: Response) -> None:
        self._end_session(request)
        self._set_cookie(request, response, "")
