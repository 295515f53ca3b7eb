"""TEI with tagged names, in the reading text that a nightly run would tag."""

import re
from collections.abc import Iterator

from libner.readers import Limits, UnreadableError
from libner.readers.formats import tei
from libner.readers.formats.tei_header import describe_header
from libner.readers.languages import may_be_english
from libner.readers.markup import Entry, Meaning, Prose
from libner.readers.sniffing import ascii_view
from libner.readers.source import Source
from libner.readers.spans import Name, compose, entity_type
from libner.readers.xml_files import Element, attribute, parse_xml, text_of
from libner.training.formats.files import LabelledFile
from libner.training.formats.labelled import LabelledDocument
from libner.training.formats.running_text import from_text
from libner.training.formats.type_names import type_name

_ROOT = re.compile(
    r"""(?:\s+|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*+(?:\[.*?\]\s*)?>)*+
        <(?:[\w.-]+:)?(?:tei|teicorpus)(?:\.2)?[\s>]""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE,
)


class _AnyType(tei._Dialect):
    """The reader keeps to the four usual types, but a model may be taught any."""

    def _name(self, element: Element) -> Meaning:
        label = attribute(element, "type") or ""
        is_usual = entity_type(label) not in (None, "MISC") and not label.isupper()
        if element.tag not in ("name", "rs") or is_usual or not (kind := type_name(label)):
            return super()._name(element)
        if element.tag == "rs" and not text_of(element)[:1].isupper():
            return super()._name(element)
        return Entry(Name(kind)) if tei._is_field(element) else Name(kind)


def recognises(file: LabelledFile) -> bool:
    return bool(_ROOT.match(ascii_view(file.data[: 1 << 16])))


def read(file: LabelledFile) -> Iterator[LabelledDocument]:
    source = Source(file.path, file.path.parent, Limits(), _refuse_repairs)
    try:
        root = parse_xml(source)
        dialect = _AnyType(root)
        for work in root.iter("tei", "tei.2"):
            prose = Prose(source.limits)
            for text in work.findall("text") or work.findall("sourcedoc"):
                prose.read(tei._tidied(text), dialect.meaning_of)
            document = compose("tei", prose.spans(), describe_header(source, work, text_of))
            # Our export has those that were never tagged, as if they held no names.
            if document.mentions or may_be_english(document.metadata.language):
                yield from from_text(document.text, document.mentions)
    except UnreadableError as error:
        raise file.refusal(error) from error


def _refuse_repairs(warning: str) -> None:
    """The parser's guess at a missing end tag would teach a name of the wrong length."""
    if re.search(r"\(line \d+:", warning):
        raise UnreadableError(warning)
