"""Read authority files of any size. Each kind has a module with `read(stream)`."""

import lzma
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cache
from importlib import import_module
from pathlib import Path

from libner.names.authority_files.streams import (
    CUT_OFF,
    BadRecordError,
    Stream,
    UnreadableFileError,
    streams_in,
)
from libner.names.records import Record

__all__ = ["AuthorityFile", "UnreadableFileError"]

_MOST_REPORTED = 100  # bad records of one file
_MOST_BAD_AT_FIRST = 10_000


def _xml_with(names: str) -> str:
    return rf"\A(?=<)[\s\S]*?<(?:[\w.-]+:)?(?:{names})[\s>]"


# The first whose pattern is in the start of the text: the kind's name, and its module.
_KINDS = (
    (r"\x1e(?<=\d{12}\x1e)", "marc", "marc"),
    (_xml_with("eac-cpf|eac"), "eac-cpf", "eac"),
    (_xml_with("TEI|TEI.2|teiCorpus|listPerson|listPlace|listOrg"), "tei", "tei"),
    (_xml_with("controlfield|datafield"), "marcxml", "marc"),
    (r"(?m)^@prefix \w+: +<https?://d-nb.info/standards/elementset/gnd#>", "gnd-turtle", "gnd"),
    (r'\A(?=[\[{])[\s\S]*?"@(?:graph|id)"', "json-ld", "lc"),
    (r'\A(?=[\[{])[\s\S]*?"(?:labels|claims)"', "wikidata", "wikidata"),
    (r"(?m)^\d+\t(?:[^\t\n]*\t){3}(?:-?\d{1,3}(?:\.\d+)?\t){2}[A-Z]\t", "geonames", "geonames"),
    (r"(?m)^#ISO\tISO3\t|\A[A-Z]{2}\.[\w.]+\t[^\t\n]+\t[^\t\n]*\t\d+\s", "geonames", "geonames"),
    (r"(?i)(?:\A|[\r\n,;\t|])\W{0,3}(?:uri|type|name)\W{0,3}?[,;\t|]", "csv", "sheet"),
)


class AuthorityFile:
    """Its counts are complete once `records` has run to its end."""

    def __init__(self, path: Path, say: Callable[[str], None]) -> None:
        self.path, self._say = path, say
        self._kinds: dict[str, None] = {}
        self.good = self.bad = self.left_out = self.without_uri = 0

    @property
    def kind(self) -> str:
        return ", ".join(self._kinds)

    def summary(self) -> str:
        counts = {
            "of them without a URI": self.without_uri,
            "left out as withdrawn, private, or no person, body or place": self.left_out,
            "bad": self.bad,
        }
        parts = [f"{self.good:,} record{'s' * (self.good != 1)} ({self.kind})"]
        return "; ".join(parts + [f"{count:,} {what}" for what, count in counts.items() if count])

    def records(self) -> Iterator[Record]:
        """Or `UnreadableFileError`, after which those given so far are not to be used."""
        note = cache(lambda text: self._say(f"note: {self.path}: {text}"))
        try:
            for stream in streams_in(self.path, note):
                yield from self._records_in(stream)
        except EOFError as error:
            raise UnreadableFileError(CUT_OFF) from error
        except (zipfile.BadZipFile, zlib.error, lzma.LZMAError) as error:
            raise UnreadableFileError(f"it is damaged or cut off ({error})") from error
        except (OSError, NotImplementedError) as error:
            cause = getattr(error, "strerror", None) or error
            raise UnreadableFileError(f"it cannot be read ({cause})") from error
        if not (self.good or (self.left_out and not self.bad)):
            raise UnreadableFileError("it has no record that can be read")

    def _records_in(self, stream: Stream) -> Iterator[Record]:
        known = next((row for row in _KINDS if re.search(row[0], stream.start)), None)
        if known:
            self._kinds[known[1]] = None
        elif not stream.is_member:
            raise UnreadableFileError(_refusal(stream.start))
        elif not re.match("(?i)readme|licen[cs]e", stream.name):
            self._report(stream.name, _refusal(stream.start))
        for place, read in import_module(f"{__name__}.{known[2]}").read(stream) if known else ():
            try:
                record = read()
            except (ValueError, LookupError, TypeError, AttributeError, ArithmeticError) as error:
                is_ours = isinstance(error, BadRecordError)
                cause = str(error) if is_ours else f"it is not in the usual form ({error!r:.80})"
                self._report(f"{stream.name}, {place}" if stream.is_member else place, cause)
                continue
            if record:
                self.good += 1
                self.without_uri += not record.uris
                yield record
            else:
                self.left_out += 1

    def _report(self, place: str, cause: str) -> None:
        self.bad += 1
        if self.bad <= _MOST_REPORTED:
            self._say(f"bad record: {self.path}, {place}: {cause}")
        if self.bad >= _MOST_BAD_AT_FIRST and not self.good:
            raise UnreadableFileError(f"its first {self.bad:,} records are all bad")


def _refusal(start: str) -> str:
    if not start:
        return "it is empty"
    if re.search(r"(?m)^@prefix |<rdf:RDF|^<http\S+> <http", start):
        return "it is RDF of a form that is not read; take the publisher's MARC or JSON-LD"
    return (
        "it is no authority file of a known kind: CSV with the columns uri, type and name, MARC, "
        "LC's JSON-LD, the GND's Turtle, a Wikidata or GeoNames dump, EAC-CPF or a TEI list"
    )
