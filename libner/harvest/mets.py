"""A manifest as METS with MODS, which `annotate` reads as one document."""

import mimetypes
import re
from collections import defaultdict
from typing import NamedTuple

from lxml import etree
from lxml.builder import ElementMaker

from libner.dates import date_of_work
from libner.fetching import without_credentials
from libner.harvest.presentation import Manifest

_NAMESPACES = {
    "mets": "http://www.loc.gov/METS/",
    "mods": "http://www.loc.gov/mods/v3",
    "xlink": "http://www.w3.org/1999/xlink",
}
_METS = ElementMaker(namespace=_NAMESPACES["mets"], nsmap=_NAMESPACES)
_MODS = ElementMaker(namespace=_NAMESPACES["mods"])
_TYPES = {".xml": "text/xml", ".hocr": "text/vnd.hocr+html", ".jp2": "image/jp2"}

# IIIF's metadata is for display, so its labels are all that says what a field means.
_MEANINGS = {
    "title": r"title|titel|titre|t[ií]tulo|titolo|teitl",
    "creator": r"(creator|author|autor|auteur|autore|verfasser|urheber|créateur|awdur)(s|en|es)?",
    "contributor": r"contributors?|names?|beteiligte|contributeurs?",
    "date": r"(dates?|year)( of)?( (issued?|created|creation|published|publication|origin))?"
    r"|(publication|creation|issue|origin) (date|year)|created|issued|datum|datierung|fecha|data"
    r"|(erscheinungs|entstehungs)?(jahr|datum|zeit)|date d.édition|dyddiad|jaar",
    "imprint": r"publication( ?/ ?creation)?|published( ?/ ?created)?|imprint|creation|entstehung"
    r"|created ?/ ?published|erschienen",
    "publisher": r"publishers?|verlag|[ée]diteur|editor(ial|e)|place( of publication)?",
    "language": r"languages?|sprachen?|langues?|idioma|lingua|taal|iaith",
    "subject": r"subjects?|keywords?|schlagw(ort|örter)|sujets?|materias?|soggett[oi]",
    "abstract": r"description|abstract|summary|beschreibung|résumé|descripción|descrizione",
    "identifier": r"identifier|shelf ?mark|call number|signatur|cote|identifikator",
    "container": r"newspaper( title)?|journal( title)?|periodical|zeitung|zeitschrift",
    "url": r"perma(nent |nent)?(link|url)|persistent (link|url)|purl|handle",
}


class PageFiles(NamedTuple):
    """Paths from the METS file's folder."""

    text: str | None
    image: str | None


def mets_of(manifest: Manifest, files: list[PageFiles]) -> bytes:
    groups = {use: _METS.fileGrp(USE=use) for use in ("FULLTEXT", "MASTER", "IIIF")}
    sequence = _METS.div(ID="PAGES", TYPE="physSequence")
    for number, (canvas, own) in enumerate(zip(manifest.canvases, files, strict=True), 1):
        page = _METS.div(ID=f"PAGE_{number}", TYPE="page", ORDER=str(number))
        if canvas.label:
            page.set("ORDERLABEL", canvas.label)
        for use, place in zip(groups, (*own, without_credentials(canvas.service)), strict=True):
            if place:
                groups[use].append(_file(f"{use}_{number}", place, is_service=use == "IIIF"))
                page.append(_METS.fptr(FILEID=f"{use}_{number}"))
        sequence.append(page)
    root = _METS.mets(
        _METS.dmdSec(_METS.mdWrap(_METS.xmlData(_mods(manifest)), MDTYPE="MODS"), ID="DMD"),
        _METS.fileSec(*(group for group in groups.values() if len(group))),
        _METS.structMap(_METS.div(ID="WORK", TYPE="monograph", DMDID="DMD"), TYPE="LOGICAL"),
        _METS.structMap(sequence, TYPE="PHYSICAL"),
        OBJID=without_credentials(manifest.address),
    )
    return etree.tostring(root, encoding="UTF-8", xml_declaration=True, pretty_print=True)


def _file(identifier: str, place: str, is_service: bool) -> etree._Element:
    suffix = "." + place.rpartition(".")[2]
    kind = _TYPES.get(suffix) or mimetypes.types_map.get(suffix, "")
    return _METS.file(
        _METS.FLocat({f"{{{_NAMESPACES['xlink']}}}href": place}, LOCTYPE="URL"),
        ID=identifier,
        MIMETYPE="application/vnd.kitodo.iiif" if is_service else kind,
    )


def _mods(manifest: Manifest) -> etree._Element:
    fields, notes = defaultdict[str, list[str]](list), []
    for labels, values in manifest.fields:
        if meaning := _meaning(labels):
            fields[meaning] += values
        if meaning in (None, "imprint", "date", "title", "url"):  # these may not be used
            notes += [_MODS.note(value, displayLabel=(labels or [""])[0]) for value in values]
    # A label is often a shelfmark, and as often the title with the number of its issue.
    title = next(iter(fields["title"]), "")
    title = manifest.label if title.rstrip(". ") in manifest.label else title
    urls = [manifest.homepage, *fields["url"], manifest.address]
    url = without_credentials(next((u for u in urls if re.fullmatch(r"https?://\S+", u)), ""))
    author = [_MODS.name(_MODS.namePart(n), _role("creator")) for n in fields["creator"]]
    others = [_MODS.name(_MODS.namePart(n), _role("contributor")) for n in fields["contributor"]]
    hosts = [_MODS.titleInfo(_MODS.title(title)) for title in fields["container"]]
    return _MODS.mods(
        _MODS.titleInfo(_MODS.title(title)),
        *author,
        *others,
        _MODS.originInfo(
            *map(_MODS.publisher, fields["publisher"]),
            *_dates(fields["date"] + fields["imprint"], manifest.nav_date),
        ),
        *(_MODS.language(_MODS.languageTerm(name)) for name in fields["language"]),
        *map(_MODS.abstract, dict.fromkeys(manifest.summaries + fields["abstract"])),
        *(_MODS.subject(_MODS.topic(subject)) for subject in fields["subject"]),
        *notes,
        *(_MODS.relatedItem(host, type="host") for host in hosts),
        _MODS.identifier(without_credentials(manifest.address), type="uri"),
        *(_MODS.identifier(identifier, type="local") for identifier in fields["identifier"]),
        _MODS.location(_MODS.url(url, usage="primary display")),
    )


def _meaning(labels: list[str]) -> str | None:
    plain = [re.sub(r"\Adc[.:]|\(\w{1,2}\)|:\Z", "", label.lower()).strip() for label in labels]
    return next((m for m, p in _MEANINGS.items() if any(re.fullmatch(p, s) for s in plain)), None)


def _role(term: str) -> etree._Element:
    return _MODS.role(_MODS.roleTerm(term, type="text"))


def _dates(values: list[str], nav_date: str) -> list[etree._Element]:
    """navDate must name a day, so the first of a year or month often stands for all of it."""
    written = next((value for value in values if date_of_work(value).is_known), "")
    dates = date_of_work(written)
    is_padded = nav_date.endswith("-01-01") or nav_date == f"{dates.first}-01"
    is_within = (dates.first or "~") <= nav_date <= f"{dates.last or dates.first}~"
    if nav_date and (not written or (is_within and not is_padded)):
        return [_MODS.dateIssued(nav_date, encoding="w3cdtf", keyDate="yes")]
    return [_MODS.dateIssued(value) for value in ([written] if written else values[:1])]
