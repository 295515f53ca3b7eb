"""Sentences to the arrays that the joint model takes: plain spellings, a window at a time."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from math import ceil
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from libner.tagger.config import ModelConfig
from libner.tagger.multilingual import is_unspaced

_PLAIN_PUNCTUATION = str.maketrans("‘’‚‛“”„‟‐‑", "''''\"\"\"\"--")
_SHORTEST_SHOUTED_WORD = 4  # shorter ones are mostly acronyms: US, EU, BBC
SHAPES = 16

Integers = NDArray[np.int64]

RELATIONS = 256  # labels are hashed, since each parser has its own
_MOST_PIECES_PER_WORD = 12
_LONGEST_WORD = 64
_SENTENCE_CLOSERS = frozenset(".!?\"'")
_OTHER_CLOSERS = frozenset("。»«」』।؟۔")


def plain(word: str) -> str:
    """Fold long s, ligatures and curly quotes, and drop invisible characters."""
    if word.isascii():
        return word
    visible = "".join(c for c in word if unicodedata.category(c) not in ("Cf", "Cs"))
    return unicodedata.normalize("NFKC", visible).translate(_PLAIN_PUNCTUATION) or "-"


def calm_capitals(words: Sequence[str]) -> list[str]:
    """Put headlines in title case, which the encoder knows far better and cuts in fewer pieces."""
    shouted = [False, *(len(word) > 1 and word.isupper() for word in words), False]
    return [
        word.title()
        if shouted[at + 1]
        and "." not in word[:-1]
        and (len(word) >= _SHORTEST_SHOUTED_WORD or shouted[at] or shouted[at + 2])
        else word
        for at, word in enumerate(words)
    ]


def word_shape(word: str, opens_sentence: bool) -> int:
    """A number below SHAPES that keeps the case which `calm_capitals` takes away."""
    if word[0].isdigit():
        kind = 0
    elif not any(map(str.isalpha, word)):
        kind = 1
    elif word.islower():
        kind = 2
    elif word.isupper():
        kind = 3 if len(word.rstrip(".")) == 1 else 4
    elif word.istitle():
        kind = 5
    else:
        kind = 6 if word[0].isupper() else 7
    return 2 * kind + opens_sentence


@dataclass(frozen=True)
class Sentence:
    words: Sequence[str]  # already in plain spelling
    heads: Sequence[int]
    relations: Sequence[str] = ()  # to those heads


class Window(NamedTuple):
    pieces: Integers  # subword ids, special ones included
    piece_positions: Integers  # where the words' own pieces are
    piece_words: Integers  # the word of each of those
    first_pieces: Integers  # per word
    shapes: Integers  # per word
    relations: Integers  # per word
    vector_rows: Integers  # per word; 0 for one without a static vector
    arcs: Integers  # 2 x arcs, each in both directions


@dataclass(frozen=True)
class _Stretch:
    """A sentence, or part of one that is longer than a window."""

    words: Sequence[str]
    relations: Sequence[str]
    pieces: list[tuple[int, ...]]
    shapes: list[int]
    heads: list[int]
    break_after: bool

    @property
    def size(self) -> int:
        return sum(map(len, self.pieces)) + self.break_after


class WindowMaker:
    def __init__(self, tokenizer: Tokenizer, config: ModelConfig | None = None) -> None:
        """Without a config its windows fit any model, but carry none of the optional features."""
        self._config = config = config or ModelConfig("", None, ())
        self._vector_rows = {word: row for row, word in enumerate(config.vocabulary, start=1)}
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # a document's "<sep>" is text
        self._tokenizer = tokenizer
        # RoBERTa puts special pieces on both sides, XLNet only at the end.
        sample = tokenizer.encode("a")
        own = [at for at, special in enumerate(sample.special_tokens_mask) if not special]
        self._opening, self._closing = sample.ids[: own[0]], sample.ids[own[-1] + 1 :]
        self._filler = sample.ids[own[0]]
        self._line_break = tokenizer.token_to_id("Ċ") or self._closing[0]
        self._space = tokenizer.token_to_id("▁")  # SentencePiece's
        self._closers = _SENTENCE_CLOSERS | (_OTHER_CLOSERS if config.multilingual_words else set())
        self._pieces_of = lru_cache(maxsize=50_000)(self._cut_word)

    def _cut_word(self, word: str) -> tuple[int, ...]:
        pieces = self._tokenizer.encode(word, add_special_tokens=False).ids
        if self._config.multilingual_words and self._space is not None:
            # As the encoder has met them: a comma or a Chinese character follows no space.
            if is_unspaced(word):
                pieces = [piece.id for piece in self._tokenizer.model.tokenize(word)]
            pieces = [piece for piece in pieces if piece != self._space]
        return tuple(pieces[:_MOST_PIECES_PER_WORD]) or (self._filler,)

    def windows(self, sentences: Sequence[Sentence], limit: int) -> list[Window]:
        """Cover every word once, in order, with windows of like size and at most `limit` pieces."""
        room = limit - len(self._opening) - len(self._closing)
        stretches = [part for sentence in sentences for part in self._stretches(sentence, room)]
        if not self._config.context:
            return [self._window([stretch]) for stretch in stretches]
        left = sum(stretch.size for stretch in stretches)
        groups: list[list[_Stretch]] = []
        size, fair_share = 0, 0.0
        for stretch in stretches:
            if size >= fair_share or size + stretch.size > room:
                groups.append([])
                size, fair_share = 0, left / ceil(left / room)
            groups[-1].append(stretch)
            size += stretch.size
            left -= stretch.size
        return [self._window(group) for group in groups]

    def _stretches(self, sentence: Sentence, room: int) -> list[_Stretch]:
        words = sentence.words
        pieces = [self._pieces_of(word[:_LONGEST_WORD]) for word in calm_capitals(words)]
        shapes = [word_shape(word, at == 0) for at, word in enumerate(words)]
        cuts, size = [0], 0
        for at, word_pieces in enumerate(pieces):
            if size + len(word_pieces) >= room:
                cuts.append(at)
                size = 0
            size += len(word_pieces)
        # Headlines and table rows end without a full stop; a line break keeps their names apart.
        unclosed = words[-1][-1] not in self._closers
        return [
            _Stretch(
                words[start:end],
                (sentence.relations or [""] * len(words))[start:end],
                pieces[start:end],
                shapes[start:end],
                [head - start for head in sentence.heads[start:end]],
                unclosed and end == len(words),
            )
            for start, end in zip(cuts, [*cuts[1:], len(words)], strict=True)
        ]

    def _window(self, stretches: list[_Stretch]) -> Window:
        pieces = list(self._opening)
        positions: list[int] = []
        piece_words: list[int] = []
        firsts: list[int] = []
        for stretch in stretches:
            for word_pieces in stretch.pieces:
                positions += range(len(pieces), len(pieces) + len(word_pieces))
                piece_words += [len(firsts)] * len(word_pieces)
                firsts.append(len(pieces))
                pieces += word_pieces
            if stretch.break_after:
                pieces.append(self._line_break)
        shapes = [number for stretch in stretches for number in stretch.shapes]
        relations = [crc32(name.encode()) % RELATIONS for s in stretches for name in s.relations]
        words = [word for stretch in stretches for word in stretch.words]
        known = self._vector_rows
        rows = [known.get(word) or known.get(word.lower(), 0) for word in words]
        arcs = [] if self._config.arcs in ("none", "passage") else _parse_arcs(stretches)
        if self._config.links_repeats:
            arcs += _repeats(words)
        both_ways = [arc for one, other in arcs for arc in ((one, other), (other, one))]
        edges = np.ascontiguousarray(np.array(both_ways, dtype=np.int64).reshape(-1, 2).T)
        columns = (pieces + self._closing, positions, piece_words, firsts, shapes, relations, rows)
        return Window._make([*(np.array(column, np.int64) for column in columns), edges])


def _parse_arcs(stretches: list[_Stretch]) -> list[tuple[int, int]]:
    offsets = accumulate((len(stretch.words) for stretch in stretches), initial=0)
    return [
        (offset + at, offset + head)
        for offset, stretch in zip(offsets, stretches, strict=False)
        for at, head in enumerate(stretch.heads)
        if head != at and 0 <= head < len(stretch.heads)
    ]


def _repeats(words: list[str]) -> list[tuple[int, int]]:
    """Each capitalised word to its previous use."""
    arcs, last_at = [], dict[str, int]()
    for at, word in enumerate(words):
        if word[0].isupper():
            if word.lower() in last_at:
                arcs.append((at, last_at[word.lower()]))
            last_at[word.lower()] = at
    return arcs
