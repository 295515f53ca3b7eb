"""IIIF: a folder for each manifest, with a METS file and the pages that it names."""

import json
import re
from functools import partial
from pathlib import Path

from libner.fetching import (
    Client,
    FetchError,
    Reply,
    UnavailableError,
    without_credentials,
)
from libner.harvest.downloads import Downloads, Faults, validators
from libner.harvest.ledger import Item
from libner.harvest.mets import PageFiles, mets_of
from libner.harvest.mirror import BrokenOffError, InTheWayError, Mirror, open_mirror
from libner.harvest.naming import mark, name_for
from libner.harvest.presentation import (
    Canvas,
    Json,
    Manifest,
    TextFormat,
    kind_of,
    members,
    read_manifest,
)
from libner.harvest.replies import beginning, is_web_page, not_as_asked, whole_xml
from libner.harvest.report import Report
from libner.harvest.settings import Settings

_ACCEPT = {"Accept": "application/ld+json, application/json;q=0.9, */*;q=0.1"}
_KINDS = ("manifest", "collection", "collectionpage", "orderedcollection", "orderedcollectionpage")
_DEEPEST_WITHOUT_MANIFESTS = 200
_IMAGE_SUFFIXES = {
    b"\xff\xd8\xff": ".jpg",
    b"\x89PNG": ".png",
    b"II*\0": ".tif",
    b"MM\0*": ".tif",
    b"\0\0\0\x0cjP": ".jp2",
}


def harvest_iiif(
    address: str, folder: Path, settings: Settings, report: Report, images: bool = False
) -> None:
    address = address.strip()
    with (
        Client(address, settings.manners, report.note) as client,
        open_mirror(folder, without_credentials(address), settings, report) as mirror,
    ):
        _Walk(mirror, client, images).run(address)


def _resource(reply: Reply) -> Json:
    try:
        resource = json.loads(reply.body)
    except (ValueError, RecursionError) as error:
        if reply.body.lstrip().startswith(b"{"):
            raise UnavailableError(reply.url, f"sent JSON that is broken ({error})") from None
        resource = None
    if not isinstance(resource, dict) or kind_of(resource) not in _KINDS:
        raise not_as_asked(reply, reply.body, "an IIIF collection or manifest")
    return resource


class _Walk:
    """After a stop the lists are read again, but not the manifests that were done by then."""

    def __init__(self, mirror: Mirror, client: Client, images: bool) -> None:
        self._mirror, self._client, self._images = mirror, client, images
        self._ledger, self._report, self._faults = mirror.ledger, mirror.report, Faults(mirror)
        self._options = f"{mirror.settings.reach} {images}"
        self._began: int = self._ledger.fact("progress") or mirror.harvest
        self._unread: list[FetchError] = []
        self._addresses: dict[str, str] = {}
        self._failed_before: list[tuple[str, Item]] = []

    def run(self, address: str) -> None:
        self._report.begin("Harvesting")
        reply = self._client.get(address, headers=_ACCEPT)
        if kind_of(top := _resource(reply)) == "manifest":
            key = self._ledger.fact("manifest") or without_credentials(address)
            self._ledger.set_fact("manifest", key)  # http and https are one mirror
            self._ledger.note_listed(key, "", self._mirror.harvest)
            self._visit(address, self._ledger.item(key), reply)
        else:
            self._ledger.set_fact("progress", self._began)
            self._walk(address, reply, top)
            self._ledger.set_fact("progress", None)
            for url, item in self._failed_before:
                self._visit(url, item)
        if any(isinstance(error, UnavailableError) for error in self._unread):
            raise BrokenOffError("A part of the collection could not be listed.")
        self._ledger.end_round("", self._mirror.harvest)
        unlisted = self._ledger.unlisted()[0]
        if not self._unread or self._mirror.settings.allow_mass_removal:
            self._mirror.withdraw_unlisted()
        elif unlisted:
            self._report.fail(
                f"manifests that were not met stay ({unlisted:,}), since a part of the collection "
                f"is out of reach: {self._unread[0]} --allow-mass-removal removes them."
            )
        self._mirror.finish()

    def _walk(self, address: str, reply: Reply, top: Json) -> None:
        if isinstance(total := top.get("total"), int) and total < 10**12:
            self._report.expect(total)
        seen, waiting = {address, reply.url}, [(address, 0)]
        while waiting:
            url, barren = waiting.pop()
            if barren > _DEEPEST_WITHOUT_MANIFESTS:
                raise FetchError(url, "leads to further collections without end")
            try:
                listing = reply if url == address else self._client.get(url, headers=_ACCEPT)
                resource = _resource(listing)
            except FetchError as error:
                self._unread.append(error)
                self._faults.note("", url, error)
                self._faults.end_item(mark(url), isinstance(error, UnavailableError))
                continue
            self._faults.end_item(mark(url), met_passing_fault=False)
            is_manifest = kind_of(resource) == "manifest"  # which its list did not say
            found = [("manifest", url)] if is_manifest else list(members(resource, listing.url))
            new = sum(self._meet(link) for kind, link in found if kind == "manifest")
            for kind, link in reversed(found):
                if kind != "manifest" and link not in seen:
                    seen.add(link)
                    waiting.append((link, 0 if new else barren + 1))

    def _meet(self, url: str) -> bool:
        """Whether it is the first time in this harvest."""
        key = without_credentials(url)
        if key != url and self._addresses.setdefault(key, url) != url:
            key += f" {mark(url)}"  # what looked like a credential tells two manifests apart
        if not self._ledger.note_listed(key, "", self._mirror.harvest):
            return False
        item = self._ledger.item(key)
        if item.visited < self._began:
            self._visit(url, item)
        elif self._is_done(item):
            self._report.counts["unchanged"] += 1
        else:  # it may have stopped the last harvest, and must not hold up the rest
            self._failed_before.append((url, item))
        self._report.advance()
        return True

    def _is_done(self, item: Item) -> bool:
        return item.settled == self._options and self._mirror.is_intact(item.key)

    def _visit(self, url: str, item: Item, reply: Reply | None = None) -> None:
        is_done = self._is_done(item) and not self._mirror.settings.full
        item, met_passing_fault = item._replace(visited=self._mirror.harvest), False
        try:
            asking = item.notes if is_done else {}
            reply = reply or self._client.get(url, headers=_ACCEPT | asking)
            manifest = None if is_done and reply.status == 304 else self._manifest(reply)
            if manifest is None or (is_done and mark(repr(manifest)) == item.version):
                self._report.counts["unchanged"] += 1
            else:
                item, met_passing_fault = self._store(item, manifest)
            item = item._replace(notes=validators(reply) if manifest else item.notes)
        except FetchError as error:
            self._faults.note(item.key, url, error, is_held=bool(item.version))
            item = item._replace(settled=None)
            met_passing_fault = isinstance(error, UnavailableError)
        self._ledger.set_item(item)
        self._faults.end_item(item.key, met_passing_fault)

    def _manifest(self, reply: Reply) -> Manifest:
        resource = _resource(reply)
        if kind_of(resource) != "manifest":
            self._unread.append(FetchError(reply.url, "is listed as a manifest, but is none"))
            raise self._unread[-1]
        return read_manifest(resource, reply.url)

    def _store(self, item: Item, manifest: Manifest) -> tuple[Item, bool]:
        """The item as it is now, and whether it met a passing fault."""
        key, version, folder = item.key, mark(repr(manifest)), name_for(item.key)
        downloads = Downloads(self._mirror, self._client, self._faults, key, version)
        pages = [
            self._page(downloads, canvas, folder, number)
            for number, canvas in enumerate(manifest.canvases, 1)
        ]
        item, met_passing_fault = item._replace(settled=None), downloads.passing_faults > 0
        if met_passing_fault and downloads.would_lose_files:
            return item, True
        if downloads.held_paths and not downloads.paths and (downloads.is_partial or not pages):
            raise FetchError(manifest.address, "has no pages within reach now")
        try:
            has_changed = downloads.place()
            has_changed |= self._mirror.write(key, f"{folder}/mets.xml", mets_of(manifest, pages))
        except InTheWayError as error:
            self._report.fail(str(error))
            return item, met_passing_fault
        self._mirror.keep_only(key, {f"{folder}/mets.xml", *downloads.paths})
        self._report.count_item(item.version, has_changed)
        settled = self._options if downloads.is_settled else None
        return item._replace(version=version, settled=settled), met_passing_fault

    def _page(self, downloads: Downloads, canvas: Canvas, folder: str, number: int) -> PageFiles:
        text = image = None
        faults_before = downloads.passing_faults
        for format_, url in canvas.texts:
            stem = f"{folder}/text/{number:04}-{mark(url, 8)}"
            text = downloads.fetch(url, partial(_name_of_text, stem, format_))
            if text or downloads.passing_faults > faults_before:
                break
        if canvas.image and not text:
            if self._images and downloads.passing_faults == faults_before:
                stem = f"{folder}/images/{number:04}-{mark(canvas.image, 8)}"
                image = downloads.fetch(canvas.image, partial(_name_of_image, stem))
            else:
                image = downloads.keep(canvas.image)
            self._report.counts["without_text"] += not (image or self._images or canvas.texts)
        return PageFiles(*(path and path.removeprefix(f"{folder}/") for path in (text, image)))


def _name_of_text(stem: str, format_: TextFormat, reply: Reply, arrived: Path) -> str | None:
    content = arrived.read_bytes()
    if not content.strip() and "content-length" in reply.headers:  # a blank page
        return None
    if format_ == "plain":
        if is_web_page(content):
            raise not_as_asked(reply, content, "text")
        return f"{stem}.txt"
    if format_ == "hocr":
        is_cut = re.search(rb"(?i)<body", content) and not re.search(rb"(?i)</body", content)
        if b"ocr_" not in content or is_cut:
            raise not_as_asked(reply, content, "hOCR")
        return f"{stem}.hocr"
    whole_xml(reply, content, ("ALTO", "PcGts"))
    return f"{stem}.xml"


def _name_of_image(stem: str, reply: Reply, arrived: Path) -> str:
    first = beginning(reply, arrived)
    for start, suffix in _IMAGE_SUFFIXES.items():
        if first.startswith(start):
            return stem + suffix
    raise not_as_asked(reply, first, "an image in JPEG, PNG, TIFF or JPEG 2000")
