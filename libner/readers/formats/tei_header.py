"""The metadata of a TEI text."""

from collections.abc import Callable, Iterator

from libner.documents import Metadata
from libner.readers.dates import parse_dates
from libner.readers.metadata import describe, is_url
from libner.readers.source import Source
from libner.readers.xml_files import Element, attribute, text_of, texts_at

_NOT_THE_WORK = ("digital", "electronic", "online")
_MADE = ("created", "creation", "written", "original", "composed", "firstedition")


def describe_header(source: Source, work: Element, reading: Callable[[Element], str]) -> Metadata:
    """`reading` gives an element's text as the body's rules would."""
    header = next(work.iterchildren("teiheader", "header"), None)
    if header is None:
        return Metadata()
    written, normal = next(filter(_is_date, map(_forms, _dates(header, work))), (None, None))
    identifiers = texts_at(header, "filedesc/publicationstmt/idno", ".//idno")
    own_identifiers = texts_at(header, "filedesc/publicationstmt/idno")
    authors = header.findall("filedesc/titlestmt/author") or header.findall(".//sourcedesc//author")
    senders = header.findall(".//correspaction[@type='sent']/persname")
    return describe(
        source,
        title=next(map(reading, _titles(header)), None),
        creators=map(_person, authors or senders),
        date=written,
        normal_date=normal,
        languages=_languages(header, work),
        identifier=next((value for value in identifiers if not is_url(value)), None),
        url=next(filter(is_url, own_identifiers), None),
    )


def _titles(header: Element) -> list[Element]:
    titles = [title for title in header.iterfind("filedesc/titlestmt/title") if text_of(title)]
    return sorted(titles, key=_title_rank)


def _title_rank(title: Element) -> int:
    kind = attribute(title, "type")
    if kind in ("main", "complete", "full", "245"):
        return 0
    return 2 if kind in ("sub", "short", "series", "alt") or title.get("level") == "s" else 1


def _person(element: Element) -> str:
    parts = [part for tag in ("forename", "namelink", "surname") for part in element.iter(tag)]
    return " ".join(map(text_of, parts)) or text_of(element)


def _dates(header: Element, work: Element) -> Iterator[Element]:
    """Candidates for the date of the work, best first. The file's own is the day of encoding."""
    yield from header.iterfind(".//correspaction[@type='sent']/date")
    yield from header.iterfind(".//sourcedesc//bibl[@type='firstEdition']//date")
    yield from header.iterfind(".//sourcedesc//origdate")
    yield from (d for d in header.iter("date") if (attribute(d, "type") or "").lower() in _MADE)
    for date in header.iterfind(".//sourcedesc//date"):
        kinds = " ".join(attribute(e, "type") or "" for e in (date, *date.iterancestors())).lower()
        is_a_life = next(date.iterancestors("author", "editor", "person"), None) is not None
        if not is_a_life and not any(word in kinds for word in _NOT_THE_WORK):
            yield date
    yield from header.iterfind(".//creation//date")
    yield from header.iterfind(".//correspdesc//date")
    yield from work.iterfind("text/front//docdate")


def _forms(date: Element) -> tuple[str | None, str | None]:
    names = ("when", "when-iso", "value", "from", "notbefore", "to", "notafter")
    values = filter(None, (attribute(date, name) for name in names))
    return text_of(date), " to ".join(values)


def _is_date(forms: tuple[str | None, str | None]) -> bool:
    return any(parse_dates(form or "").first for form in forms)


def _languages(header: Element, work: Element) -> list[str | None]:
    used = [
        attribute(language, "ident") or text_of(language) or attribute(language, "id")
        for language in header.iterfind(".//langusage/language")
    ]
    of_text = [attribute(text, "lang") for text in (*work.findall("text"), *work.findall("*/text"))]
    # langUsage often lists only the foreign languages that are quoted.
    return [*of_text, attribute(work, "lang") if not any(of_text) else None, *used]
