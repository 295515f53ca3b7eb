"""OAI-PMH: a folder for each record."""

import re
import time
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

from lxml import etree

from libner.errors import LibnerError
from libner.fetching import Client, FetchError, StatusError, UnavailableError, without_credentials
from libner.harvest import full_text
from libner.harvest.downloads import WEEK
from libner.harvest.ledger import Item
from libner.harvest.mirror import InTheWayError, Mirror, open_mirror
from libner.harvest.naming import mark, name_for
from libner.harvest.replies import local_name, whole_xml
from libner.harvest.report import Report
from libner.harvest.settings import Settings
from libner.printing import printable

Element = etree._Element

_NAMESPACE = "http://www.openarchives.org/OAI/2.0/"
_ARGUMENTS = ("verb", "metadataPrefix", "set", "from", "until", "identifier", "resumptionToken")
_FILE_NAMES = {"dc": "DC.xml", "mods": "MODS.xml"}
_MOST_RESTARTS = 2
_MOST_EMPTY_PAGES = 200


class ProtocolError(FetchError):
    def __init__(self, url: str, error: Element) -> None:
        self.code = error.get("code", "")
        super().__init__(url, f"answered {self.code} {_text(error)[:200]}".rstrip(". "))


def harvest_oai(
    address: str,
    folder: Path,
    settings: Settings,
    report: Report,
    sets: Sequence[str] = (),
    metadata_prefix: str | None = None,
    files: bool = False,
) -> None:
    # An address copied from a browser has a request in it.
    base, _, query = address.strip().partition("#")[0].partition("?")
    given = dict(parse_qsl(query))
    own = urlencode({name: value for name, value in given.items() if name not in _ARGUMENTS})
    address = f"{base}?{own}" if own else base
    prefix = metadata_prefix or given.get("metadataPrefix", "oai_dc")
    source = f"{without_credentials(address)} in the format {prefix}"
    with (
        Client(address, settings.manners, report.note) as client,
        open_mirror(folder, source, settings, report) as mirror,
    ):
        _Lists(_Repository(client, address), mirror, prefix).read(sets or [given.get("set", "")])
        if files:
            full_text.fetch_all(mirror, client, address)
        mirror.finish()


def _text(element: Element | None, path: str = ".") -> str:
    return "" if element is None else (element.findtext(path) or "").strip()


class _Repository:
    def __init__(self, client: Client, address: str) -> None:
        self._client, self.address = client, address

    def ask(self, verb: str, **arguments: str) -> tuple[str, Element]:
        """The server's time and its answer, which is empty if no records match."""
        try:
            reply = self._client.get(self.address, {"verb": verb, **arguments})
        except StatusError as error:  # some give the protocol's errors a status
            if b"OAI-PMH" not in error.reply.body or b"error code" not in error.reply.body:
                raise
            reply = error.reply
        root = whole_xml(reply, reply.body, ("OAI-PMH",))
        errors, answer = root.findall("{*}error"), root.find(f"{{*}}{verb}")
        for found in errors:
            if found.get("code") != "noRecordsMatch":
                raise ProtocolError(reply.url, found)
        if answer is None and not errors:
            raise UnavailableError(reply.url, f"sent no answer to {verb}")
        return _text(root, "{*}responseDate"), etree.Element(verb) if answer is None else answer

    def ask_aside(self, verb: str) -> Element:
        """A harvest can do without these answers, and a fault will show in its own request."""
        try:
            return self.ask(verb)[1]
        except FetchError as error:
            if isinstance(error, UnavailableError) and error.wait is not None:
                raise
            return etree.Element(verb)

    def pages(self, arguments: dict[str, str], token: str) -> Iterator[tuple[str, Element, str]]:
        """Each with the server's time and the token of the next."""
        seen, empty_pages = set(), 0
        while True:
            now, page = self.ask(
                "ListRecords", **{"resumptionToken": token} if token else arguments
            )
            token = _text(page, "{*}resumptionToken")
            content = [_text(e) for e in page.iterfind("{*}record/{*}header/{*}identifier")]
            empty_pages = 0 if content else empty_pages + 1
            signature = mark(repr(content or token))
            if token and (signature in seen or empty_pages > _MOST_EMPTY_PAGES):
                raise FetchError(self.address, "sends the same page again and again")
            seen.add(signature)
            yield now, page, token
            if not token:
                return


class _Lists:
    """A set's progress is `since` and `whole_at` of its finished lists, and the `open` one."""

    def __init__(self, repository: _Repository, mirror: Mirror, prefix: str) -> None:
        self._repository, self._mirror, self._prefix = repository, mirror, prefix
        self._ledger, self._report = mirror.ledger, mirror.report
        self._progress: dict[str, dict[str, Any]] = self._ledger.fact("progress") or {}

    def read(self, sets: Sequence[str]) -> None:
        if self._progress and self._mirror.misses_files():
            self._report.note("Files are missing from the folder, so all records are listed again.")
            self._progress = {}
        for set_ in dict.fromkeys(sets):
            self._report.begin(f"Listing {set_}".strip())
            self._read_set(set_, self._progress.setdefault(set_, {}))
        self._mirror.withdraw_unlisted()

    def _read_set(self, set_: str, progress: dict[str, Any]) -> None:
        opened = progress.pop("open", None)
        if not opened or (self._mirror.settings.full and opened["from"]):
            opened = {"from": self._from(progress), "round": self._mirror.harvest, "token": ""}
        progress["open"], old_token = opened, opened["token"]
        for restarts_left in reversed(range(_MOST_RESTARTS + 1)):
            try:
                self._follow(set_, opened)
                break
            except FetchError as error:
                code = error.code if isinstance(error, ProtocolError) else None
                if code == "cannotDisseminateFormat":
                    formats = self._repository.ask_aside("ListMetadataFormats")
                    raise LibnerError(f"{error}{_choices(formats, 'metadataPrefix')}") from None
                # Servers refuse an expired token in many ways, HTTP 500 among them.
                has_expired = opened["token"] and (code or opened["token"] == old_token)
                if not has_expired or not restarts_left or getattr(error, "wait", None) is not None:
                    raise
                self._report.note(f"{error} The list is begun again.")
                opened["token"] = old_token = ""
        if not opened["from"]:
            self._check_set(set_, opened)
            self._ledger.end_round(set_, opened["round"])
            progress["whole_at"] = time.time()
        if not opened.get("is_faulty"):
            progress["since"] = opened["began"]
        elif not opened["from"]:
            progress["since"] = ""
        del progress["open"]
        self._ledger.set_fact("progress", self._progress)

    def _from(self, progress: dict[str, Any]) -> str:
        """Nothing for a whole list, which alone shows the deletions that a server does not keep."""
        if self._mirror.settings.full or not (since := progress.get("since")):
            return ""
        identity = self._repository.ask_aside("Identify")
        keeps_deletions = _text(identity, "{*}deletedRecord") == "persistent"
        if not keeps_deletions and time.time() > progress["whole_at"] + WEEK:
            return ""
        return str(since if "T" in _text(identity, "{*}granularity") else since[:10])

    def _follow(self, set_: str, opened: dict[str, Any]) -> None:
        asked = {"metadataPrefix": self._prefix, "set": set_, "from": opened["from"]}
        arguments = {name: value for name, value in asked.items() if value}
        for now, page, token in self._repository.pages(arguments, opened["token"]):
            opened.setdefault("began", _in_utc(now))
            for size in page.xpath("*[local-name()='resumptionToken']/@completeListSize"):
                if re.fullmatch(r"\d{1,12}", size):
                    self._report.expect(int(size))
            for record in page.iterfind("{*}record"):
                opened["has_records"] = True
                try:
                    self._take(record, set_, opened["round"])
                except InTheWayError as error:
                    self._report.fail(str(error))
                    opened["is_faulty"] = True  # so that the next list has it again
                self._report.advance()
            opened["token"] = token
            self._ledger.set_fact("progress", self._progress)

    def _check_set(self, set_: str, opened: dict[str, Any]) -> None:
        """To a set that does not exist, servers answer only that no records match."""
        if set_ and not opened.get("has_records"):
            sets = self._repository.ask_aside("ListSets")
            known = [_text(spec) for spec in sets.iter("{*}setSpec")]
            if known and set_ not in known and not _text(sets, "{*}resumptionToken"):
                raise LibnerError(f"The repository has no set {set_!r}.{_choices(sets, 'setSpec')}")

    def _take(self, record: Element, set_: str, round_: int) -> None:
        key, header = _text(record, "{*}header/{*}identifier"), record.find("{*}header")
        if header is None or not key:
            self._report.fail("a record has no identifier.")
            return
        if header.get("status", "").strip().lower() == "deleted":
            self._mirror.withdraw(key)
            return
        self._ledger.note_listed(key, set_, round_)
        if (payload := record.find("{*}metadata/*")) is None:
            self._report.fail(f"the record {key[:200]} has no metadata.")
            return
        links, content = full_text.links_in(payload), _file_content(key, payload)
        # An embargo ends without a change to its record.
        version = mark(f"{_text(header, '{*}datestamp')}{content!r}{links.is_closed}")
        known = self._ledger.item(key)
        if known.version == version and self._mirror.is_intact(key):
            self._report.counts["unchanged"] += 1
            return
        path = f"{name_for(key)}/{_FILE_NAMES.get(local_name(payload), 'metadata.xml')}"
        has_changed = self._mirror.write(key, path, content)
        downloaded = [file.path for file in self._mirror.files_of(key) if file.source]
        self._mirror.keep_only(key, [path] if links.is_closed else [path, *downloaded])
        self._ledger.set_item(Item(key, version, links))
        self._report.count_item(known.version, has_changed)


def _file_content(identifier: str, payload: Element) -> bytes:
    """The header has no datestamp, which changes while the description does not."""
    record = etree.Element(f"{{{_NAMESPACE}}}record", nsmap={None: _NAMESPACE})
    header = etree.SubElement(record, f"{{{_NAMESPACE}}}header")
    etree.SubElement(header, f"{{{_NAMESPACE}}}identifier").text = identifier
    payload.tail = None
    etree.SubElement(record, f"{{{_NAMESPACE}}}metadata").append(payload)
    return etree.tostring(record, encoding="UTF-8", xml_declaration=True) + b"\n"


def _in_utc(response_date: str) -> str:
    """Nothing if it is no date, and the next list is then a whole one."""
    try:
        moment = datetime.fromisoformat(response_date)
        return f"{moment.astimezone(UTC) if moment.tzinfo else moment:%Y-%m-%dT%H:%M:%SZ}"
    except (ValueError, OverflowError):
        return ""


def _choices(answer: Element, name: str) -> str:
    names = [_text(element) for element in answer.iter(f"{{*}}{name}")]
    listed = printable(", ".join(names[:30]))[:1000] + ", and more" * (len(names) > 30)
    return f" It has: {listed}." if names else ""
