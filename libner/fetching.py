"""A polite HTTP client that keeps to the hosts that the user named."""

import email.utils
import io
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import version
from typing import IO, TYPE_CHECKING, NamedTuple, Self
from urllib.parse import quote, urljoin

from libner.errors import LibnerError
from libner.printing import printable

if TYPE_CHECKING:
    import httpx

MEGABYTE = 1_000_000
_MOST_REDIRECTS = 10
_SLOWEST_BYTES_A_SECOND = 2_000
_PASSING_STATUSES = (408, 429, 500, 502, 503, 504)
_USER = re.compile(r"(?<=://)[^/?#]*@")
_SECRET = re.compile(
    r"(?<=[?&])(?:(?:api|ws|access|auth|client)?[-_]?(?:token|password|secret|signature)"
    r"|(?:api|ws|access|auth)[-_]?key|key(?==[^&#]{12})|x-amz-[\w-]+)=[^&#]*&?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Manners:
    rate: float = 2.0  # requests a second
    megabytes: int = 500  # of one reply, once it is decompressed
    timeout: float = 120.0  # seconds of silence
    retries: int = 3
    longest_wait: float = 600.0  # a Retry-After of more seconds ends the attempts
    contact: str | None = None
    allowed_hosts: tuple[str, ...] = ()  # HOST, HOST:PORT, *.DOMAIN or *


class Reply(NamedTuple):
    url: str  # after redirects
    status: int
    headers: Mapping[str, str]
    body: bytes


class FetchError(LibnerError):
    def __init__(self, url: str, cause: str) -> None:
        super().__init__(printable(f"{without_credentials(url)[:300]} {cause}."))
        self.url = url


class UnavailableError(FetchError):
    """No whole reply came, and one may come later. `wait` is what Retry-After asked for."""

    def __init__(self, url: str, cause: str, wait: float | None = None) -> None:
        super().__init__(url, cause)
        self.wait = wait


class StatusError(FetchError):
    """An answer such as 404, which asking again would not change."""

    def __init__(self, reply: Reply, phrase: str) -> None:
        super().__init__(reply.url, f"answered HTTP {reply.status} {phrase}".strip())
        self.reply = reply


class TooLargeError(FetchError):
    def __init__(self, url: str, megabytes: int) -> None:
        super().__init__(url, f"is larger than the limit of {megabytes} MB")


class NotAllowedError(FetchError):
    """`host` is None for what is no HTTP(S) address at all."""

    def __init__(self, url: str, host: str | None) -> None:
        cause = f"is on another host, {host}" if host else "is no http:// or https:// address"
        super().__init__(url, cause)
        self.host = host


def without_credentials(url: str) -> str:
    """The address as it may be shown or written down."""
    return _SECRET.sub("", _USER.sub("", url, count=1)).rstrip("?&")


def joined(base: str, link: str) -> str:
    """A link as a whole address, with no password and no fragment."""
    with suppress(ValueError):  # it is refused when it is followed
        link = urljoin(base, link.strip())
    return _USER.sub("", link, count=1).partition("#")[0]


def user_agent(manners: Manners) -> str:
    contact = quote(manners.contact or "", safe="@:/+ ;,<>")
    return f"libner/{version('libner')}" + f" ({contact})" * bool(contact)


class Pace:
    """Keeps requests apart."""

    def __init__(self, rate: float) -> None:
        self._interval, self._next = 1 / rate, 0.0

    def wait(self) -> None:
        if (early := self._next - time.monotonic()) > 0:
            time.sleep(early)
        self._next = time.monotonic() + self._interval


class Client:
    """For `address` and the allowed hosts. A password in `address` goes to that server alone."""

    def __init__(
        self,
        address: str,
        manners: Manners = Manners(),
        on_wait: Callable[[str], None] = lambda message: None,
    ) -> None:
        import httpx

        try:
            self._home = _parsed(address)
        except NotAllowedError:  # a password with / or # in it is not where it would be hidden
            raise NotAllowedError(re.sub(r"[^/]*:[^/].*@", "", address), None) from None
        self._manners, self._on_wait, self._pace = manners, on_wait, Pace(manners.rate)
        self._http = httpx.Client(
            headers={"User-Agent": user_agent(manners), "Accept-Encoding": "gzip"},
            timeout=manners.timeout,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def get(
        self,
        url: str,
        params: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
    ) -> Reply:
        """`params` are added to those that the address has."""
        if params:
            url = str(_parsed(url).copy_merge_params(params))
        return self._in_memory(url, None, headers)

    def post(self, url: str, form: Mapping[str, str]) -> Reply:
        return self._in_memory(url, form, None)

    def download(self, url: str, file: IO[bytes], headers: Mapping[str, str]) -> Reply:
        """The body goes to `file`, and the reply's own is empty."""
        return self._insist(url, None, headers, file)

    def check_allowed(self, url: str) -> None:
        target, home = _parsed(url), self._home
        if target.host == home.host and target.port in (home.port, None):
            return
        if not is_among_hosts(url, self._manners.allowed_hosts):
            raise NotAllowedError(url, _host_names(target)[bool(target.port)])

    def _in_memory(
        self, url: str, form: Mapping[str, str] | None, headers: Mapping[str, str] | None
    ) -> Reply:
        body = io.BytesIO()
        return self._insist(url, form, headers or {}, body)._replace(body=body.getvalue())

    def _insist(
        self, url: str, form: Mapping[str, str] | None, headers: Mapping[str, str], file: IO[bytes]
    ) -> Reply:
        attempts = 0
        while True:
            file.seek(0)
            file.truncate()
            try:
                return self._follow(url, form, headers, file)
            except UnavailableError as error:
                wait = 2.0**attempts if error.wait is None else error.wait
                attempts += 1
                if attempts > self._manners.retries or wait > self._manners.longest_wait:
                    raise
                self._on_wait(f"{error} Trying again in {wait:.0f} s.")
                time.sleep(wait)

    def _follow(
        self, url: str, form: Mapping[str, str] | None, headers: Mapping[str, str], file: IO[bytes]
    ) -> Reply:
        import httpx

        for _ in range(_MOST_REDIRECTS):
            self.check_allowed(url)
            target = _parsed(url).copy_with(userinfo=b"")
            self._pace.wait()
            try:
                with self._http.stream(
                    "GET" if form is None else "POST",
                    target,
                    data=form,
                    headers=headers,
                    auth=self._credentials_for(target),
                ) as response:
                    if not response.has_redirect_location:
                        return self._receive(response, file)
                    url = str(target.join(response.headers["location"]))
                    form = None if response.status_code == 303 else form
            except httpx.InvalidURL:
                raise FetchError(url, "redirects to what is no address") from None
            except (httpx.HTTPError, zlib.error) as error:
                raise UnavailableError(url, f"gave no whole reply ({error})") from None
        raise FetchError(url, "redirects without end")

    def _credentials_for(self, target: "httpx.URL") -> tuple[str, str] | None:
        home = self._home
        is_home = target.netloc == home.netloc and target.scheme in (home.scheme, "https")
        return (home.username, home.password) if is_home and home.userinfo else None

    def _receive(self, response: "httpx.Response", file: IO[bytes]) -> Reply:
        reply = Reply(str(response.url), response.status_code, response.headers, b"")
        if reply.status in _PASSING_STATUSES:
            wait = retry_after(reply.headers)
            cause = f"answered HTTP {reply.status} {response.reason_phrase}".strip()
            asks = "" if wait is None else f" and asks for a pause of {wait:.0f} s"
            raise UnavailableError(reply.url, cause + asks, wait)
        if response.is_success:
            self._copy(response, file, self._manners.megabytes)
        elif reply.status != 304:
            body = io.BytesIO()
            self._copy(response, body, min(self._manners.megabytes, 10))
            raise StatusError(reply._replace(body=body.getvalue()), response.reason_phrase)
        return reply

    def _copy(self, response: "httpx.Response", file: IO[bytes], megabytes: int) -> None:
        url, size = str(response.url), 0
        if int(response.headers.get("content-length", "0")) > megabytes * MEGABYTE:
            raise TooLargeError(url, megabytes)
        pieces = self._arriving(response)
        if response.headers.get("content-encoding", "").lower() in ("gzip", "x-gzip", "deflate"):
            pieces = _inflated(pieces)
        for piece in pieces:
            size += len(piece)
            if max(size, response.num_bytes_downloaded) > megabytes * MEGABYTE:
                raise TooLargeError(url, megabytes)
            file.write(piece)

    def _arriving(self, response: "httpx.Response") -> Iterator[bytes]:
        """A reply that trickles never meets the timeout, and would hold the night."""
        due = time.monotonic() + self._manners.timeout
        for piece in response.iter_raw():
            if time.monotonic() > due + response.num_bytes_downloaded / _SLOWEST_BYTES_A_SECOND:
                raise UnavailableError(str(response.url), "sends its reply too slowly")
            yield piece


def _parsed(url: str) -> "httpx.URL":
    import httpx

    try:
        parsed = httpx.URL(url.strip())
        parsed.raw_host.decode().encode("idna")  # as the socket will
        if parsed.scheme in ("http", "https") and parsed.host and 0 <= (parsed.port or 0) < 2**16:
            return parsed
    except (httpx.InvalidURL, ValueError):
        pass
    raise NotAllowedError(url, None)


def _host_names(target: "httpx.URL") -> tuple[str, str]:
    """Without its port and with it."""
    host = f"[{target.host}]" if ":" in target.host else target.host
    return host, f"{host}:{target.port or (443 if target.scheme == 'https' else 80)}"


def is_among_hosts(url: str, hosts: Iterable[str]) -> bool:
    """They are written as in `Manners.allowed_hosts`."""
    try:
        names = _host_names(_parsed(url))
    except NotAllowedError:
        return False
    allowed = (re.sub(r"\A\w+://|/.*", "", host.lower()) for host in hosts)
    return any(a == n or (a[:1] == "*" and n.endswith(a[1:])) for a in allowed for n in names)


def _inflated(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """A megabyte at a time: httpx would unpack all that has arrived before it can be counted."""
    inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
    for piece in pieces:
        while piece:
            if inflater.eof:
                inflater = zlib.decompressobj(zlib.MAX_WBITS | 32)
            yield inflater.decompress(piece, MEGABYTE)
            piece = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
    yield inflater.flush()
    if not inflater.eof:
        raise zlib.error("its compressed body breaks off")


def retry_after(headers: Mapping[str, str]) -> float | None:
    """A date is counted from the server's own clock."""
    asked = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", asked):
        return float(asked)
    if (until := _moment(asked)) is None:
        return None
    return max(0.0, until - (_moment(headers.get("date", "")) or time.time()))


def _moment(http_date: str) -> float | None:
    try:
        return email.utils.parsedate_to_datetime(http_date).timestamp()
    except (ValueError, OverflowError):
        return None
