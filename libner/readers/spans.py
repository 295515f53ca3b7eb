"""What every reader produces, spans and metadata, and how that becomes a document."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Literal, NamedTuple

from libner.dates import BEFORE_CHRIST, Dates, date_of_work, parse_dates
from libner.documents import PARAGRAPH_BREAK, Box, Document, Layout, Mention, Metadata, Page, Role
from libner.languages import normalise_languages
from libner.readers.cleaning import PARAGRAPH, clean, clean_line
from libner.readers.source import Source

_ABBREVIATION = re.compile(r"\b([^\W\d]|Co|Inc|Ltd|Corp|Bros|Dept|[JS]r|St|Esq|etc)\.\Z")
_TYPES = (
    ("PER", re.compile(r"(?i)per(s|son|sonal|sname)?|family")),
    ("LOC", re.compile(r"(?i)loc(ation)?|place(name)?|geogname|settlement|city|country|region")),
    ("ORG", re.compile(r"(?i)org(name|ani[sz]ation)?|corporate")),
    ("MISC", re.compile(r"(?i)misc|conference|event")),
)

# Two more digits may number the edition.
_DATE_IN_PATH = re.compile(
    r"(?<!\d)(1[5-9]\d\d|20\d\d)[-_/]?(0[1-9]|1[0-2])[-_/]?([0-3]\d)(?:0\d)?(?!\d)"
)


class Edges(NamedTuple):
    """In fractions of the page, from its top left corner."""

    left: float
    top: float
    right: float
    bottom: float


class PageImage(NamedTuple):
    """The last three fields of a `Page`."""

    kind: Literal["file", "pdf", "iiif", "url"]
    place: str
    frame: int | None = None


class Folio(NamedTuple):
    number: int
    label: str | None = None
    image: PageImage | None = None


@dataclass(frozen=True, eq=False)
class Name:
    """A name that a cataloguer gave. The spans that share one such object make one mention."""

    type: str
    authority: str | None = None
    runs_on: bool = False  # the source says that it goes on from one line to the next
    role: Role = "subject"


class Span(NamedTuple):
    text: str  # raw, as `cleaning.clean` takes it
    name: Name | None = None
    folio: Folio | None = None
    edges: Edges | None = None
    line: int = 0


PARAGRAPH_END = Span(PARAGRAPH)


def entity_type(kind: str | None) -> str | None:
    """Our type for a format's own word for it, such as `personal` or `Location`."""
    return next((type_ for type_, words in _TYPES if words.fullmatch(kind or "")), None)


def fingerprint(document: Document) -> str:
    """A record name that, unlike a position, stays the same when other records are added."""
    return hashlib.sha256(document.text.encode()).hexdigest()[:16]


def authority_uri(*values: str | None) -> str | None:
    """The first web address among some attribute values, each of which may list several."""
    for value in filter(None, values):
        if match := re.search(r"https?://\S+", value):
            return clean_line(match[0])
    return None


def compose(
    format: str, spans: Sequence[Span], metadata: Metadata | None = None, record: str | None = None
) -> Document:
    # Normalised one by one, so that composing accents cannot move a boundary between spans.
    pieces = [unicodedata.normalize("NFC", span.text) for span in spans]
    text, offsets = clean("".join(pieces), list(accumulate(map(len, pieces), initial=0)))
    layout = Layout()
    extents: dict[Name, tuple[int, int]] = {}
    for span, start, end in zip(spans, offsets, offsets[1:], strict=False):
        while start < end and text[start] in " \n":
            start += 1
        while start < end and text[end - 1] in " \n":
            end -= 1
        if start < end and span.folio:
            _place(layout, span, span.folio, start, end)
        if start < end and span.name:
            extents[span.name] = (extents.get(span.name, (start, end))[0], end)
    mentions = _mentions(text, extents.items())
    return Document(format, text, clean_line(record), metadata or Metadata(), layout, mentions)


def _place(layout: Layout, span: Span, folio: Folio, start: int, end: int) -> None:
    if not layout.pages or layout.pages[-1].number != folio.number:
        image = folio.image or (None, None, None)
        layout.pages.append(Page(start, folio.number, clean_line(folio.label), *image))
    if span.edges:
        left, top, right, bottom = span.edges
        box = Box(folio.number, left, top, right - left, bottom - top)
        layout.add_word(start, end, span.line, box)


def _mentions(text: str, extents: Iterable[tuple[Name, tuple[int, int]]]) -> list[Mention]:
    mentions: list[Mention] = []
    for name, (start, end) in extents:
        words = text[start:end].partition(PARAGRAPH_BREAK)[0]
        opened = words.lstrip(" ,;:[")
        start += len(words) - len(opened)
        words = trimmed(opened)
        if "[" not in words:
            words = trimmed(words.rstrip("]"))
        if any(map(str.isalpha, words)) and (not mentions or mentions[-1].end <= start):
            end = start + len(words)
            given = Mention(start, end, name.type, 1.0, "document", name.authority, name.role)
            mentions.append(given)
    return mentions


def trimmed(value: str) -> str:
    """Cataloguers end a field with a mark that is no part of it, unlike the stop of "D.C."."""
    value = value.rstrip(" ,;:/=")
    if _ABBREVIATION.search(value, max(0, len(value) - 6)):
        return value
    return value.rstrip(" ,;:/=.")


def describe(
    source: Source,
    *,
    title: str | None = None,
    container: str | None = None,
    creators: Iterable[str | None] = (),
    date: str | None = None,
    normal_date: str | Dates | None = None,
    languages: Iterable[str | None] = (),
    identifier: str | None = None,
    url: str | None = None,
) -> Metadata:
    """`date` is as written; `normal_date` is the source's own form of it, or its meaning."""
    if isinstance(normal_date, Dates):
        written, dates = clean_line(date), normal_date
    else:
        written = clean_line(date) or clean_line(normal_date)
        dates = date_of_work(written, normal_date)
    if dates == BEFORE_CHRIST:
        source.warn("a date B.C. is shown as it is written, but filters by date cannot find it")
    elif dates.doubt:
        kept = "only its year was kept" if dates.first else "it was left out"
        source.warn(
            f"the date {written!r} is in doubt, since {dates.doubt}, so {kept}; "
            "give it as YYYY-MM-DD with --metadata"
        )
    url = clean_line(url)
    return Metadata(
        title=_field(title),
        container=_field(container),
        creator="; ".join(dict.fromkeys(filter(None, map(_field, creators)))) or None,
        date=dates.first,
        date_end=dates.last,
        date_text=written,
        language=normalise_languages(languages),
        identifier=clean_line(identifier),
        url=url if url and is_url(url) else None,
    )


def describe_scan(source: Source, languages: Iterable[str | None] = ()) -> Metadata:
    """OCR files name no work, but libraries file a newspaper's pages under its date."""
    path = source.path.absolute()
    root = source.root.absolute()
    relative = path.relative_to(root).as_posix() if path.is_relative_to(root) else path.name
    days = ["-".join(day) for day in _DATE_IN_PATH.findall(source.member_name or relative)]
    # A recent date is more likely that of the scanning.
    date = next((d for d in reversed(days) if d < "1990" and not parse_dates(d).doubt), None)
    return describe(source, date=date, languages=languages)


def merged(candidates: list[Metadata]) -> Metadata:
    """Each field from the first that has it, and the three date fields from one."""
    dated = (one for one in candidates if one.date or date_of_work(one.date_text).is_known)
    result = replace(next(dated, Metadata()))
    for name in ("title", "container", "creator", "language", "identifier", "url"):
        setattr(result, name, next(filter(None, (getattr(one, name) for one in candidates)), None))
    return result


def is_url(value: str) -> bool:
    return value.lower().startswith(("http://", "https://"))


def _field(value: str | None) -> str | None:
    return trimmed(clean_line(value) or "") or None
