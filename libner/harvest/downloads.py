"""The files that an item links to, and what becomes of a link that fails."""

import json
import time
from collections.abc import Callable
from pathlib import Path

from libner.fetching import (
    Client,
    FetchError,
    NotAllowedError,
    Reply,
    UnavailableError,
)
from libner.harvest.ledger import File
from libner.harvest.mirror import BrokenOffError, Mirror, with_remedy
from libner.harvest.naming import mark

WEEK = 7 * 86_400
_PASSING, _REFUSAL = "passing", "refusal"
_MOST_FAULTS_IN_A_ROW = 3  # of one item's files
_MOST_FAULTY_ITEMS_IN_A_ROW = 5

# Names a file that has arrived. None if it is not wanted; a FetchError if it is not as promised.
Namer = Callable[[Reply, Path], str | None]


def validators(reply: Reply) -> dict[str, str]:
    """The headers that ask for this again only if it has changed."""
    asking = {"If-None-Match": "etag", "If-Modified-Since": "last-modified"}
    values = {name: reply.headers.get(header, "") for name, header in asking.items()}
    return {name: value for name, value in values.items() if value and value.isascii()}


class Faults:
    """A passing fault is reported each time, and a refusal once, unless we hold an older copy."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._report = mirror, mirror.report
        self._faulty_in_a_row = 0
        self._asked_for_a_pause = False

    def note(self, key: str, url: str, error: FetchError, is_held: bool = False) -> bool:
        """Whether the next harvest should try again."""
        if isinstance(error, NotAllowedError):
            self._report.other_hosts.update(filter(None, [error.host]))
            if error.url == url:  # a redirect may be to a notice that will pass
                return False
        if isinstance(error, UnavailableError):
            self._report.met_passing_fault = True
            self._asked_for_a_pause |= error.wait is not None
            self._report.fail(str(error))
            return True
        since = self._mirror.ledger.failing_since(key, _REFUSAL, mark(url))
        if is_held or (since is None and not isinstance(error, NotAllowedError)):
            self._report.fail(with_remedy(error) + " The earlier copy stays." * is_held)
        elif not isinstance(error, NotAllowedError):
            self._report.counts["refused_before"] += 1
        return is_held or since is None or time.time() < since + WEEK

    @property
    def must_stop(self) -> bool:
        return self._asked_for_a_pause or self._faulty_in_a_row >= _MOST_FAULTY_ITEMS_IN_A_ROW

    def is_new(self, key: str, url: str = "") -> bool:
        """What failed last time too says nothing of the server, and must not hold up the rest."""
        return self._mirror.ledger.failing_since(key, _PASSING, mark(url)) is None

    def end_item(self, key: str, met_passing_fault: bool) -> None:
        if met_passing_fault:
            self._faulty_in_a_row += self.is_new(key)
        else:
            self._faulty_in_a_row = 0
            self._mirror.ledger.forget_faults(key, _PASSING)
        if self.must_stop:
            raise BrokenOffError("The server is not available now.")


class Downloads:
    """They wait out of sight until all have come, and outlive a harvest that is stopped."""

    def __init__(
        self, mirror: Mirror, client: Client, faults: Faults, key: str, version: str
    ) -> None:
        self._mirror, self._client, self._faults = mirror, client, faults
        self._key, self._version = key, version
        self._held = {file.source: file for file in mirror.files_of(key) if file.source}
        self._taken: dict[str, File] = {}
        self._arrived: dict[str, Path] = {}
        self._faults_in_a_row = self.passing_faults = 0
        self.is_partial = False
        self.is_settled = True

    @property
    def paths(self) -> set[str]:
        return {file.path for file in self._taken.values()}

    @property
    def held_paths(self) -> set[str]:
        return {file.path for file in self._held.values()}

    @property
    def would_lose_files(self) -> bool:
        """Whether something failed, and a file that it may have stood for would go."""
        return self.is_partial and not self._held.keys() <= self._taken.keys()

    def keep(self, url: str) -> str | None:
        """The path of the copy that we hold, if any."""
        if held := self._held.get(source := mark(url)):
            self._taken.setdefault(source, held)
        return held.path if held else None

    def fetch(self, url: str, namer: Namer) -> str | None:
        """The path that the file has or will have; that of the earlier copy if it fails."""
        source = mark(url)
        if source in self._taken:
            return self._taken[source].path
        held = self._held.get(source)
        if held and held.notes["version"] == self._version and not self._mirror.settings.full:
            return self.keep(url)
        if self._faults_in_a_row >= _MOST_FAULTS_IN_A_ROW or self._faults.must_stop:
            return self.keep(url)
        try:
            path = self._download(url, namer, held)
        except FetchError as error:
            self._failed(url, error, held is not None)
            return self.keep(url)
        self._faults_in_a_row = 0
        return path

    def _failed(self, url: str, error: FetchError, is_held: bool) -> None:
        self.is_partial = True
        if isinstance(error, UnavailableError):
            self.passing_faults += 1
            self._faults_in_a_row += self._faults.is_new(self._key, url)
        self.is_settled &= not self._faults.note(self._key, url, error, is_held)

    def _download(self, url: str, namer: Namer, held: File | None) -> str | None:
        source = mark(url)
        arrived = self._mirror.arriving / mark(f"{self._key} {self._version} {url}", 32)
        receipt = arrived.with_suffix(".json")
        if arrived.exists():
            path, asking = json.loads(receipt.read_bytes())
        else:
            partial = self._mirror.arriving / "partial"
            with partial.open("wb") as file:
                reply = self._client.download(url, file, held.notes["asking"] if held else {})
            if held and reply.status == 304:
                self._taken[source] = held._replace(notes=held.notes | {"version": self._version})
                return held.path
            if held and not partial.stat().st_size:
                raise UnavailableError(url, "sent an empty file")
            if not (path := namer(reply, partial)):
                return None
            path, asking = held.path if held else path, validators(reply)
            receipt.write_text(json.dumps([path, asking]))
            self._mirror.report.downloaded(partial.replace(arrived).stat().st_size)
        notes = {"version": self._version, "asking": asking}
        self._taken[source] = File(path, "", self._key, source, notes)
        self._arrived[source] = arrived
        return str(path)

    def place(self) -> bool:
        """Whether any file changed."""
        changed = False
        for source, file in self._taken.items():
            if arrived := self._arrived.get(source):
                changed |= self._mirror.place(arrived, file)
                arrived.with_suffix(".json").unlink()
            elif file != self._held[source]:
                self._mirror.ledger.add_file(file)
        return changed
