"""S3: a file for each object under a prefix, in the same folders."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from libner.errors import LibnerError
from libner.fetching import (
    MEGABYTE,
    FetchError,
    Manners,
    Pace,
    TooLargeError,
    UnavailableError,
    retry_after,
    user_agent,
    without_credentials,
)
from libner.harvest import STATE
from libner.harvest.downloads import Faults
from libner.harvest.ledger import File, Item
from libner.harvest.mirror import InTheWayError, Mirror, open_mirror
from libner.harvest.naming import mark, slug
from libner.harvest.report import Report
from libner.harvest.settings import Settings

_UNSAFE = re.compile(rf"[\x00-\x1f\x7f\\]|\A(\.{{0,2}}|{re.escape(STATE)})\Z", re.IGNORECASE)
_LONGEST_NAME = 255  # bytes
_DEEPEST = 50
_REMEDIES = {
    "NoSuchBucket": "check its name and --endpoint-url",
    "AccessDenied": "give keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
}


def harvest_s3(
    address: str,
    folder: Path,
    settings: Settings,
    report: Report,
    endpoint_url: str | None = None,
    instance_role: bool = False,
) -> None:
    try:
        from botocore.exceptions import BotoCoreError
    except ImportError:
        raise LibnerError("S3 needs one more library: pip install 'libner[s3]'.") from None
    if not (parts := re.fullmatch(r"(?:s3://)?([\w.-]+)(?:/(.*?)/?)?", address.strip())):
        raise LibnerError(
            "Give the address as s3://BUCKET/PREFIX, another server than Amazon's with "
            "--endpoint-url, and keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
        )
    name, prefix = parts[1], f"{parts[2]}/" if parts[2] else ""
    try:
        client = connect(endpoint_url, instance_role, settings.manners)
    except (BotoCoreError, ValueError) as error:
        raise LibnerError(f"Cannot use S3: {without_credentials(str(error))}.") from None
    server = without_credentials(client.meta.endpoint_url)
    source = f"s3://{name}/{prefix}" + f" at {server}" * (not server.endswith(".amazonaws.com"))
    with closing(client), open_mirror(folder, source, settings, report) as mirror:
        _Bucket(client, name, prefix, mirror).copy()


def connect(endpoint_url: str | None, instance_role: bool, manners: Manners) -> Any:
    """Without keys, requests are anonymous. A metadata address is asked only for the role."""
    import botocore.config
    import botocore.session

    session = botocore.session.get_session()
    if not instance_role:
        for provider in ("iam-role", "container-role"):
            session.get_component("credential_provider").remove(provider)
    config = botocore.config.Config(
        signature_version=None if session.get_credentials() else botocore.UNSIGNED,
        defaults_mode="legacy",  # "auto" would ask for the machine's region
        user_agent_extra=user_agent(manners),
        connect_timeout=manners.timeout,
        read_timeout=manners.timeout,
        retries={"mode": "standard", "total_max_attempts": manners.retries + 1},
    )
    client = session.create_client("s3", endpoint_url=endpoint_url, config=config)

    def obey(response: Any, attempts: int, **_: Any) -> float | bool | None:
        """The seconds until another attempt, False for none, or None to let botocore say."""
        is_busy = response and response[0].status_code in (429, 503)
        if not is_busy or (wait := retry_after(response[0].headers)) is None:
            return None
        return attempts <= manners.retries and wait <= manners.longest_wait and wait

    pace = Pace(manners.rate)
    client.meta.events.register("before-send.s3", lambda **_: pace.wait())
    client.meta.events.register_first("needs-retry.s3", obey)
    return client


def _safe(name: str) -> str:
    if not _UNSAFE.search(name) and len(name.encode()) <= _LONGEST_NAME:
        return name
    return _aside(name)


def _aside(name: str) -> str:
    suffix = "".join(re.findall(r"\.[A-Za-z0-9]{1,8}\Z", name))
    return f"{slug(name.removesuffix(suffix))}-{mark(name)}{suffix}".lstrip("-")


class _Bucket:
    def __init__(self, client: Any, name: str, prefix: str, mirror: Mirror) -> None:
        self._client, self._name, self._prefix, self._mirror = client, name, prefix, mirror
        self._ledger, self._report, self._faults = mirror.ledger, mirror.report, Faults(mirror)

    def copy(self) -> None:
        self._report.begin("Listing")
        for entry in self._entries():
            key, size = entry["Key"], entry.get("Size", 0)
            if not key.endswith("/") and self._ledger.note_listed(key, "", self._mirror.harvest):
                self._note(key, [f"{entry.get('ETag')} {size} {entry.get('LastModified')}", size])
        self._ledger.end_round("", self._mirror.harvest)
        self._mirror.withdraw_unlisted()
        if not self._ledger.count_items() and not self._ledger.has_files():
            raise LibnerError(f"There is nothing under s3://{self._name}/{self._prefix}.")
        count, items = self._ledger.unsettled(self._mirror.settings.reach, self._mirror.harvest)
        self._report.begin("Fetching", count)
        for item in items:
            self._fetch(item)
            self._report.advance()
        self._mirror.finish()

    def _entries(self) -> Iterator[dict[str, Any]]:
        """botocore would take a maintenance page for an empty list."""
        url, tokens = f"s3://{self._name}/{self._prefix}", set()
        further: dict[str, str] = {}
        while True:
            with _as_fetch_error(url):
                page = self._client.list_objects_v2(
                    Bucket=self._name, Prefix=self._prefix, **further
                )
            token = page.get("NextContinuationToken")
            if "IsTruncated" not in page or (
                page["IsTruncated"] and (not token or token in tokens)
            ):
                raise UnavailableError(url, "sent no whole list of its objects")
            yield from page.get("Contents", [])
            if not page["IsTruncated"]:
                return
            tokens.add(token)
            further = {"ContinuationToken": token}

    def _note(self, key: str, notes: list[Any]) -> None:
        item, settings = self._ledger.item(key), self._mirror.settings
        if item.version == notes[0] and self._mirror.is_intact(key) and not settings.full:
            self._report.counts["unchanged"] += 1
            wanted = item._replace(settled=settings.reach)
        else:
            wanted = item._replace(notes=notes, settled=None)
        if wanted != item:
            self._ledger.set_item(wanted)
        self._report.advance()

    def _fetch(self, item: Item) -> None:
        url, (version, size) = f"s3://{self._name}/{item.key}", item.notes
        item, met_passing_fault = item._replace(visited=self._mirror.harvest), False
        try:
            arrived, path = self._download(url, item.key, size), self._path(item.key)
            has_changed = self._mirror.place(arrived, File(path, "", item.key))
            self._mirror.keep_only(item.key, [path])
            self._report.count_item(item.version, has_changed)
            item = item._replace(version=version, settled=self._mirror.settings.reach)
        except InTheWayError as error:
            self._report.fail(str(error))
        except FetchError as error:
            self._faults.note(item.key, url, error, is_held=bool(item.version))
            met_passing_fault = isinstance(error, UnavailableError)
        self._ledger.set_item(item)
        self._faults.end_item(item.key, met_passing_fault)

    def _download(self, url: str, key: str, size: int) -> Path:
        megabytes, arrived = (
            self._mirror.settings.manners.megabytes,
            self._mirror.arriving / "partial",
        )
        if size > megabytes * MEGABYTE:
            raise TooLargeError(url, megabytes)
        with _as_fetch_error(url), arrived.open("wb") as file:
            reply = self._client.get_object(Bucket=self._name, Key=key)
            with closing(reply["Body"]) as body:
                while file.tell() <= size and (piece := body.read(MEGABYTE)):
                    file.write(piece)
            if file.tell() != size or "ETag" not in reply:
                raise UnavailableError(url, "is not the object that was listed")
        self._report.downloaded(size)
        return arrived

    def _path(self, key: str) -> str:
        """A bucket can hold both `a` and `a/b`, which a disk cannot: the later is named aside."""
        path, steps = PurePosixPath(), key.removeprefix(self._prefix).split("/")
        *folders, name = map(_safe, steps if len(steps) < _DEEPEST else [_aside(key)])
        for folder in folders:
            path /= _aside(folder) if self._ledger.files_at(str(path / folder)) else folder
        others = [file for file in self._ledger.files_at(str(path / name)) if file.key != key]
        is_taken = others or (self._mirror.folder / path / name).is_dir()
        return str(path / (_aside(f"{mark(key)}-{name}") if is_taken else name))


@contextmanager
def _as_fetch_error(url: str) -> Iterator[None]:
    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.parsers import ResponseParserError
    from urllib3.exceptions import HTTPError

    try:
        yield
    except ClientError as error:
        details, code = error.response["ResponseMetadata"], error.response["Error"].get("Code")
        status = details.get("HTTPStatusCode", 500)
        cause = f"answered {code or status}"
        if status in (408, 429) or status >= 500:
            raise UnavailableError(url, cause, retry_after(details["HTTPHeaders"])) from None
        raise FetchError(
            url, f"{cause}: {_REMEDIES[code]}" if code in _REMEDIES else cause
        ) from None
    except (BotoCoreError, ResponseParserError, HTTPError) as error:
        cause = without_credentials(str(error)).partition("\n")[0][:200]
        raise UnavailableError(url, f"gave no whole reply ({cause})") from None
