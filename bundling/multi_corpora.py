"""The labelled corpora of `multi`: how far each is trusted, and its text as the tagger cuts it."""

import json
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

from bundling.multi_titles import is_title, name_within
from libner.documents import Mention
from libner.tagger.decoding import Span
from libner.tagger.multilingual import multilingual_sentences
from libner.tagger.text import split_paragraphs
from libner.training.corpora import read_corpus
from libner.training.corpora.labelled import LabelledDocument

_THREE_TYPES = frozenset({"PER", "LOC", "ORG"})


class Source(NamedTuple):
    file: str
    passes: float  # over its documents; a fraction is a chance for each
    has_misc: bool = False
    is_ocr: bool = False  # its personal names may include titles, too
    misses_names: bool = False

    @property
    def types(self) -> frozenset[str]:
        return _THREE_TYPES | {"MISC"} if self.has_misc else _THREE_TYPES


SOURCES = (
    Source("germeval-de/train.conll", 1.0, has_misc=True),
    Source("europeana-de/train.conll", 0.5, is_ocr=True, misses_names=True),
    Source("newseye-de/train.conll", 0.8, is_ocr=True, misses_names=True),
    Source("winer-fr/train.conll", 0.7),
    Source("europeana-fr/train.conll", 0.4, is_ocr=True, misses_names=True),
    Source("newseye-fr/train.conll", 1.2, is_ocr=True),
    Source("ancora-es/train.conll", 1.2, has_misc=True),
    Source("europarl-es/train.conll", 0.6, has_misc=True),
    Source("europarl-it/train.conll", 1.2, has_misc=True),
    Source("europeana-nl/train.conll", 0.8, is_ocr=True, misses_names=True),
    Source("uner-bosque-pt/train.conll", 0.8),
    Source("newseye-sv/train.conll", 1.2, is_ocr=True),
    Source("uner-talbanken-sv/train.conll", 0.4),
    Source("uner-ddt-da/train.conll", 0.6),
    Source("turku-fi/train.conll", 0.8),
    Source("newseye-fi/train.conll", 1.6, is_ocr=True),
    Source("factrueval-ru/train.conll", 0.8),
    Source("wikiner-ru/train.conll", 0.3, has_misc=True),
    Source("uner-gsd-zh/train.text.jsonl", 1.7),
    Source("conll2003/train.conll", 0.3, has_misc=True),
    Source("wikigold/train.conll", 0.4, has_misc=True),
    Source("litbank/train.conll", 0.3),
)

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]”’»]+|['’](s|S|re|ve|ll|d|m)|n['’]t")
_JOINS_RIGHT = re.compile(r"[(\[„«‘$£¿¡]|\w+['’]")
_RUN_TOGETHER_TEXTS, _LOST_SPACES = 0.4, 0.12  # OCR that drops its line ends


@dataclass(frozen=True)
class Cut:
    document: LabelledDocument
    doubtful: set[int]  # words of which the labels say nothing sound


def _space(last: str, word: str, after: str, is_ocr: bool) -> str:
    if last.endswith("¬") or (is_ocr and last.endswith("=") and len(last) > 1):
        return "\n"
    if is_ocr and ((word in "-¬" and last.isalpha() and after.isalpha()) or last == "-"):
        return ""
    if is_ocr and (word in "'’" or last in "'’"):
        return ""
    return "" if _JOINS_LEFT.fullmatch(word) or _JOINS_RIGHT.fullmatch(last) else " "


def _as_text(
    document: LabelledDocument, source: Source, random: Random
) -> tuple[str, list[Mention]]:
    runs_together = source.is_ocr and not source.misses_names
    lost = _LOST_SPACES if runs_together and random.random() < _RUN_TOGETHER_TEXTS else 0
    text, last, bounds = "", " ", []
    for sentence in document.sentences:
        for word, after in zip(sentence, [*sentence[1:], ""], strict=True):
            text += "" if random.random() < lost else _space(last, word, after, source.is_ocr)
            bounds.append((len(text), len(text) + len(word)))
            text, last = text + word, word
        if last[-1] not in ".!?\"”’'»" and not source.is_ocr:
            text += "\n\n"
    return text, [Mention(bounds[s.start][0], bounds[s.end - 1][1], s.type) for s in document.spans]


def _cut(text: str, mentions: list[Mention], source: Source) -> Cut:
    sentences = [s for part in split_paragraphs(text, multilingual_sentences) for s in part]
    words = [word for sentence in sentences for word in sentence]
    starts, ends = [word.start for word in words], [word.end for word in words]
    spans: list[Span] = []
    doubtful: set[int] = set()
    for mention in mentions:
        own = range(bisect_right(ends, mention.start), bisect_left(starts, mention.end))
        if not own or mention.type not in source.types:
            continue
        spelt = [words[at].text for at in own]
        beyond = text[starts[own[0]] : mention.start] + text[mention.end : ends[own[-1]]]
        is_adjective = mention.type == "MISC" and "".join(spelt).islower()
        if "-" in beyond or is_adjective or (spans and spans[-1].end > own[0]):
            doubtful.update(own)
            continue
        if mention.type == "PER" and source.is_ocr:
            name = name_within(spelt, is_french="-fr/" in source.file)
            doubtful.update(
                own[at]
                for at, word in enumerate(spelt)
                if at not in name and len(word) > 2 and word[0].isupper() and not is_title(word)
            )
            own = own[name.start : name.stop]
        if own:
            spans.append(Span(own.start, own.stop, mention.type))
    return Cut(LabelledDocument([[word.text for word in s] for s in sentences], spans), doubtful)


def read_source(folder: Path, source: Source, random: Random) -> Iterator[Cut]:
    path = folder / source.file
    if path.suffix == ".conll":
        for document in read_corpus(path).documents:
            yield _cut(*_as_text(document, source, random), source)
        return
    for record in map(json.loads, path.read_text("utf-8").splitlines()):
        yield _cut(record["text"], [Mention(*entity) for entity in record["entities"]], source)
