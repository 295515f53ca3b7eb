"""Copies of the source ALTO files, with a NamedEntityTag for each mention put into their bytes."""

import gzip
import re
import sys
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz.distance import Postfix, Prefix
from sqlalchemy import Connection

from libner.exports.formats import ExportSettings
from libner.exports.sources import unchanged_source
from libner.exports.xml_text import as_uri, attributes
from libner.index.exported import WholeDocument, whole_documents
from libner.index.holdings import all_collections
from libner.index.search import SearchQuery
from libner.index.tables import documents
from libner.names.words import fold
from libner.readers import Limits, NoTextError, UnreadableError
from libner.readers.cleaning import clean_line
from libner.readers.formats.alto import sheets_of
from libner.readers.formats.mets import Access
from libner.readers.formats.mets_pages import page_files, parse_mets, read_pages
from libner.readers.layout.pages import Sheet
from libner.readers.markup.trees import Element, parse_xml
from libner.readers.source import Source, some_of
from libner.readers.spans import entity_type
from libner.text_files import markup_codec

_ROUNDING = 3e-5  # boxes are kept to five places
_CONTEXT = 80  # characters on each side
_MARK = "\ue000"  # no ID of the file's own begins so

_TYPES = {"PER": "Person", "LOC": "Location", "ORG": "Organization"}
_MARKUP = re.compile(
    r"""<!--.*?-->|<!\[CDATA\[.*?\]\]>|<\?.*?\?>
    |<(?P<name>/?(?P<prefix>[\w.-]+:)?(?:alto|tags|readingorder|layout|string))(?=[\s/>])
     (?P<attributes>(?:\s*+[^\s<>=/"']++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+)\s*+(?P<empty>/?)>""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""\s*([^\s=]+)\s*=\s*(["'])(.*?)\2""", re.DOTALL | re.ASCII)
_VERSION_2 = "http://www.loc.gov/standards/alto/ns-v2#"
_SCHEMA_2_1 = "http://www.loc.gov/standards/alto/v2/alto-2-1.xsd"

_Edit = tuple[int, int, str]  # from, to, and what is to stand there

# These very files have passed the limits of a run, which may have been raised.
_NO_LIMITS = Limits(sys.maxsize, sys.maxsize, sys.maxsize, sys.maxsize)


class _Piece(NamedTuple):
    """As much of a mention as is on one page."""

    mention: dict[str, Any]
    page: int
    before: str
    text: str
    after: str


def _letters(text: str) -> str:
    """What the reading text and the page have in common, whatever hyphens and spaces differ."""
    return re.sub(r"[\W_]+", "", fold(clean_line(text) or ""))


def _pieces_of(document: WholeDocument) -> Iterator[_Piece]:
    text, pages = document.text, document.pages
    edges = [*(page.start for page in pages), len(text)]
    for mention in (mention for mention in document.mentions if mention["page"]):
        first = max(0, bisect_right(edges, mention["start"]) - 1)
        for at in range(first, bisect_left(edges, mention["end"])):
            start, end = max(edges[at], mention["start"]), min(edges[at + 1], mention["end"])
            before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
            yield _Piece(
                mention, pages[at].number, *map(_letters, (before, text[start:end], after))
            )


class PageStrings:
    def __init__(self, sheet: Sheet) -> None:
        self.number = sheet.number
        self._words = [w for block in sheet.blocks for line in block.lines for w in line.words]
        self._string_of = {
            at: int(mark.removeprefix(_MARK))
            for mark, extent in sheet.anchors.items()
            if mark.startswith(_MARK)
            for at in extent
        }
        spelled = [_letters(word.text) for word in self._words]
        self._letters, self._ends = "".join(spelled), list(accumulate(map(len, spelled)))
        self._by_left = sorted((w.edges, at) for at, w in enumerate(self._words) if w.edges)

    def strings(self, piece: _Piece) -> list[int]:
        """By their place among the file's Strings.

        Boxes say where to look, and the letters decide: OCR may give words the box of their line,
        or none. Boxes alone serve where a footnote or the like comes between the words.
        """
        boxes = (box for box in piece.mention["boxes"] if box["page"] == piece.page)
        boxed = {at for box in boxes for at in self._inside(box)}
        runs = [run for run in self._runs(piece) if not boxed or not boxed.isdisjoint(run[1])]
        words = max(runs, key=lambda run: run[0])[1] if runs else boxed
        return sorted({self._string_of[at] for at in words})

    def _inside(self, box: dict[str, Any]) -> Iterator[int]:
        left, top = box["x"] - _ROUNDING, box["y"] - _ROUNDING
        right, bottom = box["x"] + box["width"] + _ROUNDING, box["y"] + box["height"] + _ROUNDING
        first, last = (bisect_left(self._by_left, ((x,),)) for x in (left, right))
        for edges, at in self._by_left[first:last]:
            if edges.top >= top and edges.bottom <= bottom and edges.right <= right:
                yield at

    def _runs(self, piece: _Piece) -> Iterator[tuple[int, range]]:
        """The runs of words with the piece's letters, and how much of its context each has."""
        page, start = self._letters, -1
        while piece.text and (start := page.find(piece.text, start + 1)) >= 0:
            end = start + len(piece.text)
            before, after = page[max(0, start - _CONTEXT) : start], page[end : end + _CONTEXT]
            shared = Postfix.similarity(before, piece.before), Prefix.similarity(after, piece.after)
            words = range(bisect_right(self._ends, start), bisect_left(self._ends, end) + 1)
            yield sum(shared), words


def _pages_of(source: Source, root: Element) -> list[PageStrings]:
    """It renames the Strings in `root`, so that the reader says which words each one gave."""
    renamed = defaultdict(list)
    for at, string in enumerate(root.iter("string")):
        renamed[string.get("ID")].append(f"{_MARK}{at}")
        string.set("ID", f"{_MARK}{at}")
    for pointer in root.iterfind("readingorder//*[@REF]"):
        names = pointer.get("REF", "").split()
        pointer.set("REF", " ".join(new for old in names for new in renamed.get(old, [old])))
    return [PageStrings(sheet) for sheet in sheets_of(source, root)]


class _Tag(NamedTuple):
    mention: dict[str, Any]
    strings: list[int]  # by their place in the file


class _AltoMarkup:
    def __init__(self, data: bytes, strings: int) -> None:
        self._encoding = markup_codec(data)
        self._text = data.decode(self._encoding, "surrogatepass")
        self._found: dict[str, list[re.Match[str]]] = defaultdict(list)
        for match in _MARKUP.finditer(self._text):
            if match["name"]:
                self._found[match["name"].replace(match["prefix"] or "", "").lower()].append(match)
        found = self._found
        if len(found["string"]) != strings or not (found["alto"] and found["layout"]):
            raise UnreadableError("its XML is too faulty to take tags; repair it")
        self._root = found["alto"][0]

    @property
    def predates_tags(self) -> bool:
        """Tags came with ALTO 2.1. A file of version 2 that names no schema may be of that."""
        declared = self._root["attributes"]
        if _VERSION_2 in declared:
            return bool(re.search(r"alto-v?2[-.]0", declared))
        return not re.search(r"/alto/ns-v\d", declared)

    def tagged(self, tags: Sequence[_Tag], upgrade: bool) -> bytes:
        stem = "libner"
        while f"{stem}_" in self._text:  # an earlier export may have become the source
            stem += "x"
        named = {f"{stem}_{at}": tag for at, tag in enumerate(tags, 1)}
        edits = [self._definitions(named), *self._references(named)] if tags else []
        if upgrade and self.predates_tags:
            edits.append(self._as_version_2_1())
        pieces, done = [], 0
        for start, end, new in sorted(edits):
            pieces += [self._text[done:start], new]
            done = end
        return "".join([*pieces, self._text[done:]]).encode(self._encoding, "surrogatepass")

    def _definitions(self, tags: dict[str, _Tag]) -> _Edit:
        prefix = self._root["prefix"] or ""
        line_end = "\r\n" if "\r\n" in self._text[:1000] else "\n"
        lines = "".join(
            f"{line_end}<{prefix}NamedEntityTag{_described(name, tag.mention)}/>"
            for name, tag in tags.items()
        )
        if not self._found["tags"]:  # the schema has them just before these
            at = min(one.start() for one in (*self._found["readingorder"], *self._found["layout"]))
            return at, at, f"<{prefix}Tags>{lines}{line_end}</{prefix}Tags>{line_end}"
        holder = self._found["tags"][0]
        if holder["empty"]:
            return holder.start("empty"), holder.end(), f">{lines}{line_end}</{holder['name']}>"
        at = (self._found["/tags"] or [holder])[0].start()
        at = max(at, holder.end())
        return at, at, lines + line_end

    def _references(self, tags: dict[str, _Tag]) -> Iterator[_Edit]:
        by_string = defaultdict(list)
        for name, tag in tags.items():
            for string in tag.strings:
                by_string[string].append(name)
        for string, names in by_string.items():
            start, end = self._found["string"][string].span("attributes")
            present = _ATTRIBUTE.finditer(self._text, start, end)
            # Ours come first: they hold the corrections, and a reader may take only one.
            if old := next((one for one in present if one[1] == "TAGREFS"), None):
                yield old.start(3), old.start(3), " ".join(names) + " " * bool(old[3])
            else:
                yield end, end, f' TAGREFS="{" ".join(names)}"'

    def _as_version_2_1(self) -> _Edit:
        own = f"xmlns:{self._root['prefix'] or ''}".rstrip(":")
        present = list(_ATTRIBUTE.finditer(self._root["attributes"]))
        kept = [
            a[0] for a in present if a[1] != own and not a[1].lower().endswith("schemalocation")
        ]
        instance = (a[1].partition(":")[2] for a in present if a[3].endswith("XMLSchema-instance"))
        location = [f' {xsi}:schemaLocation="{_VERSION_2} {_SCHEMA_2_1}"' for xsi in instance]
        return *self._root.span("attributes"), "".join([f' {own}="{_VERSION_2}"', *kept, *location])


def _described(name: str, mention: dict[str, Any]) -> str:
    described = attributes(
        ID=name,
        TYPE=_TYPES.get(mention["type"], mention["type"]),
        LABEL=mention["name"],
        DESCRIPTION=mention["text"],
        URI=as_uri(mention["authority"]),
    )
    return described.encode("ascii", "xmlcharrefreplace").decode()


def tagged_files(
    connection: Connection, query: SearchQuery, settings: ExportSettings
) -> Iterator[tuple[Path, bytes]]:
    """Each with its path under the name of its collection."""
    held = {collection.name: collection for collection in all_collections(connection)}
    scanned = whole_documents(connection, query, documents.c.format.in_(["alto", "mets"]))
    counts: Counter[str] = Counter()
    for file_id, group in groupby((d for d in scanned if not d.restricted), lambda d: d.file_id):
        own = list(group)
        about = own[0].fields
        try:
            path, root = unchanged_source(connection, file_id, held[about["collection"]])
            source = Source(path, root, _NO_LIMITS, warn=lambda message: None)
            pages = (
                _pages_of_mets(source, settings) if about["format"] == "mets" else [(source, None)]
            )
        except (OSError, NoTextError, UnreadableError) as error:
            settings.fail(f"{about['path']}: {error}")
            continue
        pieces = _by_page(own)
        folder = Path(about["collection"].replace("/", "_").lstrip(".") or "_")
        for page, number in pages:
            name = page.path.relative_to(root)
            try:
                yield folder / name, _tagged(page, number, pieces, settings, counts)
            except (OSError, UnreadableError) as error:
                settings.fail(f"{name}: {error}")
    if not counts["files"]:
        settings.note("No ALTO was written: only documents that were read from ALTO have any.")
    if counts["old"] and not settings.upgrade_alto:
        settings.note(
            "Tagged files that declare ALTO 1 or 2.0, whose schemas have no tags: "
            f"{counts['old']}. --upgrade-alto declares them as 2.1."
        )


def _by_page(own: Iterable[WholeDocument]) -> dict[int, list[_Piece]]:
    pieces = defaultdict(list)
    for piece in (piece for document in own for piece in _pieces_of(document)):
        pieces[piece.page].append(piece)
    return pieces


def _pages_of_mets(source: Source, settings: ExportSettings) -> list[tuple[Source, int | None]]:
    """Each ALTO file that is read as a page, with the number that the reader gives it."""
    root = parse_mets(source)
    files, access = page_files(source, root), Access(root)
    if not any(file.format == "alto" for file in files):
        return []
    numbers = {identifier: sheet.number for identifier, sheet in read_pages(source, files)}
    read = [file for file in files if file.format == "alto" and file.identifier in numbers]
    public = [file for file in read if not access.touches(file.identifier)]
    if len(public) < len(read):
        settings.note(
            f"{source.path.relative_to(source.root)}: pages left out because it closes some of "
            f"their text to the public: {len(read) - len(public)}."
        )
    return [(file.source, numbers[file.identifier]) for file in public]


def _tagged(
    source: Source,
    first_page: int | None,
    pieces: dict[int, list[_Piece]],
    settings: ExportSettings,
    counts: Counter[str],
) -> bytes:
    data = source.read_bytes()
    root = parse_xml(source, data)
    strings = list(root.iter("string"))
    markup = _AltoMarkup(data, len(strings))
    known = {tag.get("ID"): tag for tag in root.iterfind("tags/namedentitytag")}
    tags, lost = [], []
    for at, page in enumerate(_pages_of(source, root)):
        for piece in pieces.get(first_page + at if first_page else page.number, ()):
            if found := page.strings(piece):
                references = strings[found[0]].get("TAGREFS", "").split()
                if not any(_says(known[one], piece.mention) for one in references if one in known):
                    tags.append(_Tag(piece.mention, found))
            elif piece.text:
                lost.append(repr(piece.mention["text"]))
    if lost:
        settings.fail(
            f"{source.path.relative_to(source.root)}: it is written without some names that were "
            f"not found among its Strings ({some_of(lost)}); try `libner annotate --refresh`"
        )
    counts.update(files=1, old=bool(tags) and markup.predates_tags)
    data = markup.tagged(sorted(tags, key=lambda tag: tag.strings), settings.upgrade_alto)
    return gzip.compress(data, compresslevel=6, mtime=0) if source.is_gzipped else data


def _says(tag: Element, mention: dict[str, Any]) -> bool:
    """Whether a tag of the file's own has all that ours would."""
    return (
        (entity_type(tag.get("TYPE")) or tag.get("TYPE")) == mention["type"]
        and _letters(mention["name"]) in _letters(tag.get("LABEL", ""))
        and mention["authority"] in (None, tag.get("URI"))
    )
