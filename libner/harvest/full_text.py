"""The full texts that OAI-PMH records point to, directly or through a landing page."""

import mimetypes
import re
from collections.abc import Iterator
from email.message import Message
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote

from lxml import etree

from libner.embargoes import keeps_files_closed
from libner.fetching import (
    Client,
    FetchError,
    NotAllowedError,
    Reply,
    StatusError,
    UnavailableError,
    joined,
)
from libner.harvest.downloads import Downloads, Faults
from libner.harvest.ledger import Item
from libner.harvest.mirror import InTheWayError, Mirror
from libner.harvest.naming import mark, name_for, slug
from libner.harvest.replies import beginning, is_web_page, local_name, media_type, not_as_asked

_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "application/pdf": ".pdf",
    "text/plain": ".txt",
    "application/xml": ".xml",
    "text/xml": ".xml",
    "application/tei+xml": ".xml",
    "application/epub+zip": ".epub",
    "application/msword": ".doc",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    "application/vnd.oasis.opendocument.text": ".odt",
    "application/rtf": ".rtf",
    "application/vnd.ms-powerpoint": ".ppt",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    "text/vtt": ".vtt",
    "application/x-subrip": ".srt",
}
_MOST_FILES, _MOST_PAGES = 200, 3  # of one record

# The elements that name the work itself, in Dublin Core, MODS, MARC, METS, DIDL, ORE and DataCite.
_OWN = ("identifier", "url", "flocat", "resource", "file", "link", "hasformat", "856")
# Where a link is to another work, to a licence or to a picture of the cover.
_ASIDE = re.compile(r"relateditem|relatedidentifier|rights|licen[cs]e|thumbnail|preview")
_DOWNLOAD = re.compile(r"/bitstreams?/|/(download|viewcontent\.cgi)\b", re.IGNORECASE)
_OUT_OF_ORDER = re.compile(
    r"maintenance|unavailable|\bdown\b|back (soon|shortly)|just a moment|not a (ro)?bot|error"
    r"|wartung|mantenimiento|manutenzione|onderhoud",
    re.IGNORECASE,
)
_LOGIN = re.compile(r"log-?[io]n|sign-?in|shibboleth|/saml|restricted-resource", re.IGNORECASE)
_HANDLE = re.compile(r"https?://hdl\.handle\.net/(.+)")


class Links(NamedTuple):
    files: list[str]
    pages: list[str]
    is_closed: bool


def links_in(payload: etree._Element) -> Links:
    files, pages = [], []
    for element in payload.iter("*"):
        name = _field_name(element)
        values = [value.strip() for value in (element.text or "", *element.attrib.values())]
        if name not in (*_OWN, "relation") or _is_aside(element):
            continue
        for url in _addresses(element):
            if _names_a_file(url) or not _SUFFIXES.keys().isdisjoint(values):
                files.append(url)
            elif name in _OWN and _may_be_a_page(url):
                pages.append(url)
    is_closed = keeps_files_closed(payload)  # inside the library, a harvester might be given them
    return Links(list(dict.fromkeys(files))[:_MOST_FILES], list(dict.fromkeys(pages)), is_closed)


def _field_name(element: etree._Element) -> str:
    name, parent = local_name(element).lower(), element.getparent()
    if name == "subfield" and parent is not None:  # 856 with a second indicator 2 is another work
        return parent.get("tag", "") if parent.get("ind2") != "2" else ""
    if name == "field":  # DSpace's own formats
        return element.get("element") or element.get("name", "")
    return name


def _is_aside(element: etree._Element) -> bool:
    for holder in (element, *element.iterancestors()):
        labels = (local_name(holder), holder.get("USE", ""), holder.get("access", ""))
        if _ASIDE.search(" ".join(labels).lower()):
            return True
    return False


def _addresses(element: etree._Element) -> Iterator[str]:
    links = (v for name, v in element.attrib.items() if re.search(r"(\A|\})h?ref\Z", name))
    for value in (element.text or "", *links):
        if re.match(r"\s*https?://", value, re.IGNORECASE) and not value.endswith("/license.txt"):
            yield from re.split(r";? (?=https?://)", " ".join(value.split()))


def _file_name(url: str) -> PurePosixPath:
    return PurePosixPath(unquote(re.sub(r"\A\w+://[^/]*|[?#;].*", "", url)))


def _may_be_a_page(url: str) -> bool:
    kind = mimetypes.types_map.get(_file_name(url).suffix.lower(), "text/html")
    return kind in ("text/html", "application/xhtml+xml")


def _names_a_file(url: str) -> bool:
    has_suffix = _file_name(url).suffix.lower() in _SUFFIXES.values()
    return has_suffix or bool(_DOWNLOAD.search(url) and _may_be_a_page(url))


def fetch_all(mirror: Mirror, client: Client, address: str) -> None:
    """After the list, whose tokens would expire during downloads."""
    if mirror.settings.full:
        mirror.ledger.unsettle_all()
    faults = Faults(mirror)
    count, items = mirror.ledger.unsettled(mirror.settings.reach, mirror.harvest)
    mirror.report.begin("Fetching files", count)
    for item in items:
        downloads = Downloads(mirror, client, faults, item.key, item.version)
        _FullText(mirror, client, address, item, downloads).fetch()
        mirror.report.advance()
        faults.end_item(item.key, downloads.passing_faults > 0)


class _FullText:
    def __init__(
        self, mirror: Mirror, client: Client, address: str, item: Item, downloads: Downloads
    ) -> None:
        self._mirror, self._client, self._address = mirror, client, address
        self._item, self._downloads = item, downloads
        self._records = {f.path for f in mirror.ledger.files_of(item.key) if not f.source}
        self._found: list[str] = []

    def fetch(self) -> None:
        mirror, item, downloads = self._mirror, self._item, self._downloads
        links = Links(*item.notes)
        if links.is_closed:
            mirror.report.counts["closed"] += 1
        else:
            self._follow(links)
            mirror.report.counts["without_files"] += not downloads.paths
        try:
            downloads.place()
            if not downloads.would_lose_files:
                mirror.drop(downloads.held_paths - downloads.paths)
        except InTheWayError as error:
            mirror.report.fail(str(error))
            downloads.is_settled = False
        settled = mirror.settings.reach if downloads.is_settled else None
        mirror.ledger.set_item(item._replace(settled=settled, visited=mirror.harvest))

    def _follow(self, links: Links) -> None:
        for url in links.files:
            self._downloads.fetch(url, self._name_of_file)
        if self._downloads.paths or self._downloads.passing_faults:
            return
        pages = sorted(map(self._at_home, links.pages), key=lambda url: not self._is_allowed(url))
        for page in pages[:_MOST_PAGES]:
            is_a_file = self._downloads.fetch(page, self._name_unless_page)
            for url in self._found[:_MOST_FILES]:
                self._downloads.fetch(url, self._name_of_file)
            if is_a_file or self._found:
                return

    def _is_allowed(self, url: str) -> bool:
        try:
            self._client.check_allowed(url)
        except NotAllowedError:
            return False
        return True

    def _at_home(self, url: str) -> str:
        """DSpace names an item by its handle, and has the page on its own host."""
        handle = _HANDLE.fullmatch(url)
        if handle and self._item.key.endswith(f":{handle[1]}") and not self._is_allowed(url):
            return joined(self._address, f"/handle/{handle[1]}")
        return url

    def _name_unless_page(self, reply: Reply, arrived: Path) -> str | None:
        if not is_web_page(beginning(reply, arrived)) and "html" not in media_type(reply):
            return self._name_of_file(reply, arrived)
        page = etree.parse(arrived, _parser_for(reply)).getroot()
        if page is None:
            raise not_as_asked(reply, b"", "a page")
        self._found = list(dict.fromkeys(_files_on(reply, page)))
        is_described = page.xpath("//meta[@name='citation_title' or @name='DC.title']")
        heading = " ".join(page.xpath("//title//text() | //h1//text()"))
        if not self._found and not is_described and _OUT_OF_ORDER.search(heading):
            raise UnavailableError(reply.url, f"is out of order ({heading.strip()[:80]})")
        if not self._found and self._downloads.held_paths:
            raise FetchError(reply.url, "no longer names a file, and the earlier copy stays")
        return None

    def _name_of_file(self, reply: Reply, arrived: Path) -> str | None:
        first, kind = beginning(reply, arrived), media_type(reply)
        disposition = Message()
        disposition["Content-Disposition"] = reply.headers.get("content-disposition", "")
        name = PurePosixPath(disposition.get_filename() or _file_name(reply.url))
        suffix = name.suffix.lower()
        if is_web_page(first) and _LOGIN.search(reply.url):
            raise StatusError(reply._replace(status=401), "(it asks for a login)")
        is_no_pdf = suffix == ".pdf" and (kind == "text/plain" or not first)
        if b"%PDF-" in first[:1024]:
            suffix = ".pdf"
        elif is_web_page(first) or kind == "text/html" or is_no_pdf:
            raise not_as_asked(reply, first, "the file")
        if suffix not in _SUFFIXES.values() and not (suffix := _SUFFIXES.get(kind, "")):
            return None
        stem = f"{name_for(self._item.key)}/{slug(name.stem) or 'file'}"
        taken = self._records | self._downloads.paths | self._downloads.held_paths
        while f"{stem}{suffix}".lower() in map(str.lower, taken):
            stem += f"-{mark(reply.url, 6)}"
        return stem + suffix


def _parser_for(reply: Reply) -> etree.HTMLParser:
    is_utf8 = "utf-8" in reply.headers.get("content-type", "").lower()
    return etree.HTMLParser(encoding="utf-8" if is_utf8 else None)


def _files_on(reply: Reply, page: etree._Element) -> list[str]:
    """As a page tells Google Scholar, or by Signposting; failing both, its own downloads."""
    header = re.findall(r"""<([^<>]*)>[^<]*?rel="?item\b""", reply.headers.get("link", ""))
    signposted = [*header, *page.xpath("//link[@rel='item']/@href")]
    anchors = [joined(reply.url, link) for link in page.xpath("//a/@href")]
    own = re.sub(r"[?#].*", "", reply.url).rstrip("/") + "/"
    for links in (
        page.xpath("//meta[@name='citation_pdf_url' or @name='bepress_citation_pdf_url']/@content"),
        [link for link in signposted if _names_a_file(link) or _may_be_a_page(link)],
        [url for url in anchors if url.startswith(own) and _names_a_file(url)],
    ):
        if links:
            return [joined(reply.url, link) for link in links]
    return []
