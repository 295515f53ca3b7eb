"""A small training set, drawn for each epoch as `annotate` would meet its sentences."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from libner.tagger.tagger import WordParser
from libner.tagger.text import english_sentences
from libner.training.batches import Flags, TrainingDocument

_REJOINED_SENTENCES = 0.75  # the rest stay as the corpus cut them, which is how it is scored
_LONE_SENTENCES_TOGETHER = 12


class _Word(NamedTuple):
    text: str
    allowed: Flags

    @property
    def tag(self) -> int:
        """0, as for O, unless the labels leave only one. A B is odd, and its I comes next."""
        return int(self.allowed.argmax()) if self.allowed.sum() == 1 else 0

    def goes_on_with(self, other: "_Word") -> bool:
        """They are in the same name, or both in none."""
        return other.tag == self.tag + self.tag % 2


_Sentence = list[_Word]


def _sentences(document: TrainingDocument) -> Iterator[_Sentence]:
    edges = accumulate((len(sentence.words) for sentence in document.sentences), initial=0)
    for sentence, (start, end) in zip(document.sentences, pairwise(edges), strict=True):
        yield list(map(_Word, sentence.words, document.allowed[start:end]))


def _is_one_word(text: str) -> bool:
    return [len(sentence) for sentence in english_sentences(text, 0, len(text))] == [1]


def _rejoined(sentence: _Sentence) -> _Sentence:
    """Many corpora cut `Mr .`, `New - York` and `' s`, which `annotate` reads as one word each."""
    words: _Sentence = []
    for word in sentence:
        words.append(word)
        for count in (2, 3):
            parts = words[-count:]
            texts = [part.text for part in parts]
            text = "".join(texts)
            is_cut = texts[1:] == ["."] or texts[1:-1] == ["-"]
            is_whole = text.lower() == "'s" or (is_cut and _is_one_word(text))
            if is_whole and all(map(parts[0].goes_on_with, parts[1:])):
                words[-count:] = [parts[0]._replace(text=text)]
                break
    return words


class Variants:
    def __init__(self, documents: Sequence[TrainingDocument], parser: WordParser) -> None:
        self._parser = parser
        self._lone: list[_Sentence] = []
        self._connected: list[list[_Sentence]] = []
        for document in documents:
            sentences = list(filter(self._is_worth_learning, _sentences(document)))
            if len(document.sentences) == 1:
                self._lone += sentences
            elif sentences:
                self._connected.append(sentences)

    def _is_worth_learning(self, sentence: _Sentence) -> bool:
        is_read = self._parser.gate.passes([word.text for word in sentence])
        return is_read or any(word.tag for word in sentence)

    def draw(self, random: Random) -> list[TrainingDocument]:
        """Lone sentences get chance neighbours, since none is alone when it is tagged."""
        lone, size = random.sample(self._lone, len(self._lone)), _LONE_SENTENCES_TOGETHER
        together = [lone[at : at + size] for at in range(0, len(lone), size)]
        documents = []
        for sentences in (*self._connected, *together):
            varied = [self._varied(sentence, random) for sentence in sentences]
            parsed = self._parser.parsed([[word.text for word in one] for one in varied])
            allowed = np.stack([word.allowed for one in varied for word in one])
            documents.append(TrainingDocument(parsed, allowed))
        return documents

    def _varied(self, sentence: _Sentence, random: Random) -> _Sentence:
        is_english = not self._parser.config.multilingual_words  # the others are cut anew already
        is_rejoined = is_english and random.random() < _REJOINED_SENTENCES
        return _rejoined(sentence) if is_rejoined else sentence
