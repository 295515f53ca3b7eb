"""MARC 21 in XML: a brief record for each document, with its names as subjects."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from libner.exports.formats import ExportSettings
from libner.exports.marc_headings import subject_field
from libner.exports.xml_text import DECLARATION, as_uri, element, legal
from libner.index.exported import WholeDocument
from libner.index.subjects import Subject

# Library systems turn a record into ISO 2709, where lengths have five digits and four.
_MOST_RECORD_BYTES, _MOST_FIELD_BYTES, _MOST_SUBFIELD_BYTES = 99_999, 9_999, 4_900
_LEADER_BYTES, _ENTRY_BYTES = 24, 12


class _Field(NamedTuple):
    tag: str
    xml: str
    size: int  # in ISO 2709, with its entry in the directory

    @property
    def place(self) -> str:
        """Subjects stay in order of importance, but index terms follow the headings."""
        return "6" if self.tag[0] == "6" and self.tag != "653" else self.tag


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    yield f'{DECLARATION}<collection xmlns="http://www.loc.gov/MARC21/slim">\n'
    shortened = 0
    for document in documents:
        fields = _description(document.fields)
        size = _LEADER_BYTES + 2 + sum(field.size for field in fields)
        for linked in _subjects(document.subjects, settings.max_subjects):
            if size + (more := sum(field.size for field in linked)) > _MOST_RECORD_BYTES:
                shortened += 1
                break
            fields += linked
            size += more
        leader = f"{size:05}nam a22{_LEADER_BYTES + _ENTRY_BYTES * len(fields) + 1:05}3u 4500"
        lines = [field.xml for field in sorted(fields, key=lambda field: field.place)]
        yield "\n".join(["<record>", element("leader", leader), *lines, "</record>\n"])
    yield "</collection>\n"
    if shortened:
        settings.note(f"Records too long for MARC, cut to their chief subjects: {shortened}.")


def _fitted(value: str) -> str:
    line = legal(" ".join(value.split()))
    return line.encode()[:_MOST_SUBFIELD_BYTES].decode(errors="ignore")


def _field(tag: str, indicators: str, *subfields: tuple[str, str | None]) -> _Field:
    inner, size = "", 3
    for code, given in subfields:
        value = _fitted(given or "")
        if value and size + (more := 2 + len(value.encode())) <= _MOST_FIELD_BYTES:
            inner += element("subfield", value, code=code)
            size += more
    opening = f'<datafield tag="{tag}" ind1="{indicators[0]}" ind2="{indicators[1]}">'
    return _Field(tag, inner and f"{opening}{inner}</datafield>", _ENTRY_BYTES + size)


def _description(about: dict[str, Any]) -> list[_Field]:
    number = _fitted(about["identifier"] or about["id"])
    control = element("controlfield", number, tag="001")
    fields = [
        _Field("001", control, _ENTRY_BYTES + len(number.encode()) + 1),
        _field("035", "  ", ("a", f"(libner){about['id']}")),
        _field("245", "00", ("a", about["title"] or f"[{about['path']}]"), ("c", about["creator"])),
        _field("264", " 1", ("c", about["date_text"] or about["date"])),
        _field("773", "0 ", ("t", about["container"])),
        _field("856", "4 ", ("u", as_uri(about["url"]))),
    ]
    return [field for field in fields if field.xml]


def _provenance(subject: Subject, link: tuple[str, str]) -> _Field:
    steps = ["recognition"] * subject.found_by_machine + ["linking"] * subject.linked_by_machine
    is_partly = not subject.found_by_machine or subject.given_uris or subject.is_renamed
    process, confidence = f"libner name {' and '.join(steps)}", f"{subject.confidence:.2f}"
    return _field("883", "1 " if is_partly else "0 ", link, ("a", process), ("c", confidence))


def _subjects(subjects: Iterable[Subject], most: int | None) -> Iterator[list[_Field]]:
    """Each with the field that marks it as machine-made, if it is."""
    written: set[object] = set()
    for subject in subjects:
        tag, indicators, subfields = subject_field(subject)
        if len(written) == most:
            return
        if (key := (tag, *subfields)) in written:  # namesakes whom nothing tells apart
            continue
        written.add(key)
        if subject.found_by_machine or subject.linked_by_machine:
            link = "8", f"{len(written)}\\p"
            yield [_field(tag, indicators, link, *subfields), _provenance(subject, link)]
        else:
            yield [_field(tag, indicators, *subfields)]
