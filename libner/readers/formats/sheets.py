"""A repository's CSV or TSV export, streamed. Each row is read as a Dublin Core record."""

import csv
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from lxml import etree

from libner.documents import Document
from libner.readers.cleaning import clean_line
from libner.readers.columns import LINES_ABOVE_HEADER, Header, column_name, find_header
from libner.readers.formats.records import dublin_core
from libner.readers.markup.privacy import remove_private, says_private
from libner.readers.markup.trees import NOT_IN_XML
from libner.readers.source import NoTextError, Source, UnreadableError, UnsupportedError, some_of
from libner.readers.spans import fingerprint, is_url

_ROWS_IN_SAMPLE = 1000
_LONGEST_CELL = 1 << 30
_NOT_AN_EXPORT = (
    "it is no repository's export: it has no header row with a title among Dublin Core's, "
    "DSpace's, Omeka's, CONTENTdm's, Islandora's or bepress's columns"
)
_SEPARATOR = re.compile(r"\|\|?|\^\^")  # between the values of one cell
_PROSE_SEPARATOR = re.compile(r"\|\||\^\^|(?<=\S)\|(?=\S)")
_PROSE = ("title", "description", "abstract")
_FIGURE = re.compile(r"[\d\W]*+(items?|records?|rows?|titles?)?[\d\W]*|=.*")
_TOTAL = re.compile(rf"((grand |sub-?)?totals?|sum|count|summe|gesamt)\b({_FIGURE.pattern})")
_NO = {
    *("0", "false", "no", "n", "unpublished", "draft", "withdrawn", "withdraw", "expunge"),
    *("deleted", "authenticated", "closed"),
}
_YES = {"1", "true", "yes", "y", "x"}
# Islandora's "relators:aut:person:Lee, Ann" and "geo_location:York"; a bare number names a term.
_TERM = re.compile(
    r"(?:relators:(?P<role>\w+):)?(?:(?P<vocabulary>person|family|corporate_body|geo_location"
    r"|subject|tags):)?(?P<name>.*)",
    re.DOTALL,
)
_MAKERS = ("aut", "cre", "pht", "art", "ive", "cmp")


def read(source: Source) -> Iterator[Document]:
    lines = source.text_lines() if source.head else iter(())
    start = list(islice(lines, _ROWS_IN_SAMPLE))
    if not (header := find_header(start[:LINES_ABOVE_HEADER])):
        raise UnsupportedError(_NOT_AN_EXPORT, is_surprising=True)
    found, withheld = False, 0
    faulty: list[str] = []
    for row in _rows(header, start[header.line + 1 :], lines, faulty):
        if _is_withheld(header, row):
            withheld += 1
        else:
            found = True
            yield _document(source, header, row)
    if faulty:
        message = f"the rows on line {some_of(faulty)} do not fit the header; check their quotes"
        if not (found or withheld):
            raise UnreadableError(message)
        source.warn(f"{message}, for they were left out")
    if withheld and not found:
        raise NoTextError("its records are all deleted or unpublished, so they are left out")
    if withheld:
        source.warn(f"deleted or unpublished records were left out: {withheld}")


def _rows(
    header: Header, sample: list[str], rest: Iterable[str], faulty: list[str]
) -> Iterator[list[str]]:
    """In a row whose cells have shifted, a private one could pass for a description."""
    width = len(header.names)
    # CONTENTdm's tab-delimited files have no quoting, so a cell may open with a quotation.
    is_unquoted = header.delimiter == "\t" and all(
        line.count("\t") == width - 1 for line in sample if line
    )
    csv.field_size_limit(_LONGEST_CELL)
    reader = csv.reader(
        (f"{line}\n" for line in chain(sample, rest) if line != "\x1a"),
        delimiter=header.delimiter,
        quoting=csv.QUOTE_NONE if is_unquoted else csv.QUOTE_MINIMAL,
        skipinitialspace=True,
        strict=True,
    )
    while True:
        number = str(header.line + reader.line_num + 2)
        try:
            row = [cell.strip() for cell in next(reader)]
        except StopIteration:
            return
        except csv.Error:
            faulty.append(number)
            continue
        if any(row[width:]):
            faulty.append(number)
        elif any(row) and not (_repeats(header, row) or _sums_up(row)):
            yield [*(map(_unquoted, row) if is_unquoted else row), *[""] * width][:width]


def _repeats(header: Header, row: list[str]) -> bool:
    """As the header does where several exports were joined."""
    return len(row) > 1 and all(map(str.__eq__, map(column_name, row), header.names))


def _sums_up(row: list[str]) -> bool:
    """As a row that was added in a spreadsheet does: a label, and otherwise only figures."""
    label, *others = map(str.lower, filter(None, row))
    return bool(_TOTAL.fullmatch(label)) and all(map(_FIGURE.fullmatch, others))


def _unquoted(cell: str) -> str:
    is_quoted = re.fullmatch(r'"(?:[^"]|"")*+"', cell)
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _is_withheld(header: Header, row: list[str]) -> bool:
    return any(
        (meaning == "visibility" and (cell.lower() in _NO or says_private(cell)))
        or (meaning == "hidden" and cell.lower() in _YES)
        for meaning, cell in zip(header.meanings, row, strict=True)
    )


def _document(source: Source, header: Header, row: list[str]) -> Document:
    element = etree.Element("dc")
    for name, value in _values(header, row):
        etree.SubElement(element, name).text = NOT_IN_XML.sub(" ", value)
    remove_private(element)
    document = dublin_core.record_of(source, element)._replace(format="csv").document()
    metadata = document.metadata
    links = (clean_line(link.text) or "" for link in element.iterfind("url"))
    metadata.url = next(filter(is_url, links), metadata.url)
    metadata.container = clean_line(element.findtext("container"))
    keys = (row[at] for at in header.key_columns if row[at] != "+")  # DSpace's mark of a new item
    key = next(filter(None, map(clean_line, keys)), None)
    key = key and re.sub(r"\A(\d+)\.0\Z", r"\1", key)  # as pandas saves a number
    metadata.identifier = metadata.identifier or key
    document.record = key or metadata.identifier or fingerprint(document)
    return document


def _values(header: Header, row: list[str]) -> Iterator[tuple[str, str]]:
    authors = defaultdict[str, dict[str, str]](dict)  # bepress has columns for each name's parts
    for name, meaning, cell in zip(header.names, header.meanings, row, strict=True):
        if not (meaning and cell):
            continue
        if meaning == "name part":
            author, _, part = name.rpartition(" ")
            authors[author][part] = cell
        elif meaning in _PROSE:
            yield from ((meaning, value) for value in _PROSE_SEPARATOR.split(cell))
        else:
            is_list = name in ("keywords", "tags") and ";" not in cell
            for value in _SEPARATOR.split(cell.replace(",", "|") if is_list else cell):
                yield from _terms(meaning, value.strip())
    for parts in authors.values():
        forenames = " ".join(filter(None, map(parts.get, ("fname", "mname"))))
        yield (
            "author",
            ", ".join(filter(None, (parts.get("lname"), forenames, parts.get("suffix")))),
        )


def _terms(meaning: str, value: str) -> Iterator[tuple[str, str]]:
    if meaning not in ("agent", "author", "contributor", "subject", "spatial"):
        yield meaning, value
        return
    term = _TERM.fullmatch(value.partition("::")[0])  # DSpace adds an authority's key
    assert term
    if meaning == "agent":
        meaning = "author" if term["role"] in _MAKERS else "contributor"
    if not term["name"].isdecimal():
        yield "spatial" if term["vocabulary"] == "geo_location" else meaning, term["name"]
