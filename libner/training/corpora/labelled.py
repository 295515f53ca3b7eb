"""What every format starts from and yields: a labelled file, and documents of words and spans."""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, NamedTuple
from unicodedata import normalize

import regex

from libner.documents import Mention
from libner.errors import LibnerError
from libner.readers import Limits, UnreadableError, UnsupportedError
from libner.readers.source import Source
from libner.tagger.decoding import Span
from libner.tagger.respelling import ENGLISH_CUTTERS
from libner.tagger.text import Cutter, english_sentences, split_paragraphs
from libner.text_files import decode

Record = dict[str, Any]

_OPENS_JSON = re.compile(r'\s*(\[\s*)?\{\s*["\'}]\S*.{0,200}?:|\s*\[\s*\]\s*\Z', re.DOTALL)

# In sentences. A file that marks no documents must not go to the parser as one.
_LONGEST_DOCUMENT, _PART = 400, 50
_WRITTEN_CLOSE = frozenset(".¬'’")  # to the word before

_SYNONYMS = {
    "PER": "PERS PERSON PERSONS PEOPLE PERSNAME PERSON_NAME PERSONAL_NAME",
    "LOC": "LOCATION LOCATIONS GPE PLACE PLACES PLACENAME PLACE_NAME",
    "ORG": "ORGANIZATION ORGANIZATIONS ORGANISATION ORGANISATIONS ORGNAME CORPORATE_NAME",
    "MISC": "MISCELLANEOUS",
}
_OURS = {word: ours for ours, words in _SYNONYMS.items() for word in words.split()}


@dataclass(frozen=True)
class LabelledFile:
    path: Path
    content: str | None = None  # in place of what is at `path`

    def error(self, predicate: str) -> LibnerError:
        return LibnerError(f"{self.path} {predicate}.")

    def fault(self, place: str, cause: object) -> LibnerError:
        return LibnerError(f"{self.path}, {place}: {cause}.")

    def refusal(self, error: Exception) -> LibnerError:
        """The readers' messages give cause and remedy, but not the file."""
        return LibnerError(f"{self.path}: {error}.")

    @cached_property
    def data(self) -> bytes:
        """Unpacked, if the file is gzipped."""
        if self.content is not None:
            return self.content.encode()
        try:
            return Source(self.path, self.path.parent, Limits(), lambda _: None).read_bytes()
        except OSError as error:
            raise self.error(f"cannot be read ({error.strerror}): check its path") from error
        except (UnreadableError, UnsupportedError) as error:
            raise self.refusal(error) from error

    @cached_property
    def text(self) -> str:
        if self.data.startswith(b"PK\x03\x04"):  # as doccano's download is
            raise self.error("is a ZIP archive or a workbook: give the labelled text that is in it")
        text = decode(self.data, self.path)
        if text is None:
            raise self.error(
                "holds binary data, not labelled text: check that it is the right file"
            )
        text = text.lstrip("\ufeff").rstrip("\x1a")
        if not text.strip():
            raise self.error("is empty: export or copy it again")
        return text

    @cached_property
    def lines(self) -> list[str]:
        # Files that were joined end to end keep each one's byte-order mark.
        return re.split(r"(?:\r*\n|\r)\ufeff?", self.text)

    @cached_property
    def records(self) -> list[tuple[str, Record]] | None:
        """The objects of a JSON array or of JSON Lines, each with its place; None if not JSON."""
        if not _OPENS_JSON.match(self.text):
            return None
        decoder, text = json.JSONDecoder(strict=False), "\n".join(self.lines)
        found: list[tuple[str, Any]] = []
        line, counted, at = 1, 0, 0
        while start := re.compile(r"\S").search(text, at):
            line += text.count("\n", counted, start.start())
            counted = start.start()
            try:
                value, at = decoder.raw_decode(text, counted)
            except json.JSONDecodeError as error:
                # In JSON Lines, an unclosed record comes to light only on the line after it.
                is_one_line = text.startswith('{"', counted) or text.startswith('{ "', counted)
                place = f"line {line if is_one_line else error.lineno}"
                cause = f"it is not valid JSON ({error.msg.removesuffix(' at')})"
                raise self.fault(place, cause) from error
            except (RecursionError, ValueError) as error:
                raise self.fault(f"line {line}", "its JSON is too large to read") from error
            if isinstance(value, list) and not found:
                found = [(f"record {number}", item) for number, item in enumerate(value, start=1)]
            else:
                found.append((f"line {line}", value))
        for place, value in found:
            if not isinstance(value, dict):
                raise self.fault(place, f"expected a JSON object, but found {shown(value)}")
        return found


def shown(value: object) -> str:
    """Short enough for a message."""
    text = repr(value)
    return text if len(text) <= 80 else f"{text[:79]}…"


class Context(NamedTuple):
    """A labelled text as it was written, and the rest of the passage that a model read it in."""

    before: str
    text: str
    after: str

    def bounds_of(self, words: Iterable[str]) -> list[tuple[int, int]]:
        """In `text`. They have its letters, but a cutter may have dropped or respelt a mark."""
        bounds, at = [], 0
        for word in words:
            start = None
            for sign in word:
                found = self.text.find(sign, at)
                if found >= 0 and not any(map(str.isalnum, self.text[at:found])):
                    start, at = found if start is None else start, found + 1
            bounds.append((at if start is None else start, at))
        return bounds


@dataclass(frozen=True)
class LabelledDocument:
    sentences: list[list[str]]
    spans: list[Span]  # counting words through the whole document
    context: Context | None = None

    @property
    def words(self) -> list[str]:
        return [word for sentence in self.sentences for word in sentence]

    def in_parts(self, size: int) -> Iterator["LabelledDocument"]:
        """Of `size` sentences each, unless it has a context."""
        if self.context:
            yield self
            return
        words_before = [0, *accumulate(map(len, self.sentences))]
        starts = [span.start for span in self.spans]
        for at in range(0, len(self.sentences), size):
            sentences = self.sentences[at : at + size]
            first, end = words_before[at], words_before[at + len(sentences)]
            own = self.spans[bisect_left(starts, first) : bisect_left(starts, end)]
            moved = [Span(span.start - first, span.end - first, span.type) for span in own]
            yield LabelledDocument(sentences, moved)


def from_tokens(
    tokens: Sequence[str], breaks: Iterable[int], spans: Iterable[Span]
) -> Iterator[LabelledDocument]:
    """One document, or its parts. `breaks` open sentences; `spans` are in order and apart."""
    # A token may be only a space, or have one inside; a word does neither.
    cut = [normalize("NFC", token).split() for token in tokens]
    place = list(accumulate(map(len, cut), initial=0))
    words = [word for pieces in cut for word in pieces]
    names = [
        Span(place[span.start], place[span.end], span.type)
        for span in spans
        if place[span.start] < place[span.end]
    ]
    inside = {at for name in names for at in range(name.start + 1, name.end)}
    edges = sorted({0, len(words), *(place[at] for at in breaks)} - inside)
    whole = LabelledDocument([words[start:end] for start, end in pairwise(edges)], names)
    return whole.in_parts(_LONGEST_DOCUMENT if len(whole.sentences) <= _LONGEST_DOCUMENT else _PART)


def from_text(
    text: str, mentions: Iterable[Mention], cutter: Cutter = english_sentences
) -> Iterator[LabelledDocument]:
    names = _apart(_trimmed(text, mention) for mention in mentions)
    edges = [edge for name in names for edge in (name.start, name.end)]
    tokens: list[str] = []
    starts, breaks = [], []
    for paragraph in split_paragraphs(text, cutter):
        for sentence in paragraph:
            breaks.append(len(tokens))
            for word in sentence:
                for start, end in word.cut_at(edges):
                    starts.append(start)
                    tokens.append(word.text if (start, end) == word[1:] else text[start:end])
    spans = [Span(bisect_left(starts, n.start), bisect_left(starts, n.end), n.type) for n in names]
    return from_tokens(tokens, breaks, spans)


def cut_anew(document: LabelledDocument, cutter: Cutter) -> Iterator[LabelledDocument]:
    """In the words that a multilingual model meets in running text, which few corpora share."""
    if cutter in ENGLISH_CUTTERS:
        yield document
        return
    if context := document.context:
        text, bounds = context.text, context.bounds_of(document.words)
    else:
        text, bounds = _as_written(document)
    names = [Mention(bounds[s.start][0], bounds[s.end - 1][1], s.type) for s in document.spans]
    parts = list(from_text(text, names, cutter))
    yield from parts if parts[1:] else (replace(part, context=context) for part in parts)


def _as_written(document: LabelledDocument) -> tuple[str, list[tuple[int, int]]]:
    """With the bounds of its words."""
    text, bounds = "", []
    for sentence in document.sentences:
        for word in sentence:
            text += "" if word in _WRITTEN_CLOSE else " "
            bounds.append((len(text), len(text) + len(word)))
            text += word
        text += "" if text.endswith(".") else "\n\n"  # the stop may be that of 14. Juli
    return text, bounds


def _trimmed(text: str, mention: Mention) -> Mention:
    words = text[mention.start : mention.end].lstrip()
    start = mention.end - len(words)
    return Mention(start, start + len(words.rstrip()), mention.type)


def _apart(mentions: Iterable[Mention]) -> list[Mention]:
    """In order. A word takes one tag, so of two that overlap the longer stays, or the earlier."""
    kept: list[Mention] = []
    taken: set[int] = set()
    for mention in sorted(mentions, key=lambda one: (one.start - one.end, one.start)):
        extent = range(mention.start, mention.end)
        if extent and taken.isdisjoint(extent):
            taken.update(extent)
            kept.append(mention)
    return sorted(kept, key=lambda one: one.start)


@lru_cache(maxsize=1024)
def type_name(label: str) -> str:
    """`Person` is PER and `Ship name` is SHIP_NAME. Empty if the label has no letter or digit."""
    spelt = unicodedata.normalize("NFC", label.upper())
    name = "_".join(regex.findall(r"[\p{L}\p{M}\p{N}]+", spelt))
    return _OURS.get(name, name)
