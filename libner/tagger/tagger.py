"""Text to mentions: gate, parse, cut into windows, run a back end, decode."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer

from libner.documents import Mention
from libner.errors import LibnerError
from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats, Span, decode, nearest
from libner.tagger.multilingual import is_unspaced, last_word_of_name, multilingual_cutter
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.passage_graph import PassageGraph
from libner.tagger.respelling import ENGLISH_CUTTERS, respelt_sentences
from libner.tagger.revision import revised
from libner.tagger.text import (
    Cutter,
    Word,
    english_sentences,
    join_passages,
    passage_bounds,
    split_paragraphs,
)
from libner.tagger.windows import Sentence, Window, WindowMaker, plain

if TYPE_CHECKING:
    from spacy.language import Language

Backend = Callable[[Sequence[Window]], Floats]  # tag logits for the windows' words, in order
Paragraph = Sequence[Sequence[str]]  # its sentences' words
Passage = Sequence[Paragraph]

_LONGEST = 200  # characters; a longer name is OCR debris, as is a lone letter or a number


class Gate:
    """A sentence passes if it has a capital in any word but a `common` one: The, I, Monday."""

    def __init__(self, common: Collection[str]) -> None:
        self._common = frozenset(common)

    def has_telling_capital(self, words: Sequence[str]) -> bool:
        return any(word != word.lower() and plain(word) not in self._common for word in words)

    def passes(self, sentence: Sequence[str]) -> bool:
        # Whoever opens a sentence with a small letter may write names so too.
        opening = next((letter for word in sentence for letter in word if letter.isalpha()), "A")
        return not self._common or not opening.isupper() or self.has_telling_capital(sentence)


def run_network(backend: Backend, windows: Sequence[Window]) -> Floats:
    """Whatever the text, windows are small and valid, so no fault here is a file's."""
    try:
        logits = backend(windows)
    except LibnerError:
        raise
    except Exception as error:
        raise LibnerError(
            f"The model could not be run ({error!r:.200}): check that there is memory to spare, "
            "or try another --backend."
        ) from error
    if not np.isfinite(logits).all():
        raise LibnerError(
            "The model gives scores that are not finite numbers: try --backend fp32, and if that "
            "fails too, restore the model and its encoder."
        )
    return logits


class WordParser:
    """All of tagging that comes before the network and after it."""

    def __init__(
        self, config: ModelConfig, tokenizer: Tokenizer, pipeline: "Language | None" = None
    ) -> None:
        self.config = config
        self.pipeline = (pipeline or load_pipeline(config.parser)) if config.needs_parse else None
        self.window_maker = WindowMaker(tokenizer, config)
        self.gate = Gate(config.common_words)
        self.passage_graph = PassageGraph(config) if config.passage_graph else None
        english = respelt_sentences if config.english_rules else english_sentences
        self.cutter: Cutter = (
            multilingual_cutter(tokenizer) if config.multilingual_words else english
        )

    def parsed(self, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
        spelt = [[plain(word) for word in sentence] for sentence in sentences]
        if self.config.arcs == "nearby":
            return [Sentence(words, range(1, len(words) + 1)) for words in spelt]  # the next
        if self.pipeline is None:
            return [Sentence(words, range(len(words))) for words in spelt]  # each its own head
        return parse(self.pipeline, spelt)

    def windows(self, passages: Sequence[Passage]) -> list[Window]:
        """Each passage is parsed and cut into windows alone, so none can affect another."""
        windows = []
        for passage in passages:
            sentences = self.parsed([s for p in passage for s in p if self.gate.passes(s)])
            windows += self.window_maker.windows(sentences, self.config.window)
        return windows

    def spans(self, passages: Sequence[Passage], logits: Floats) -> list[list[Span]]:
        """`logits` are those of the passages' `windows`."""
        found, start = [], 0
        for passage in passages:
            sentences, places, opens = self._passed_words(passage)
            own = logits[start : (start := start + len(places))]
            spans = []
            if places:
                scores = self.joined(sentences, self._routed(passage, own))
                spans = decode(scores, opens, self.config.types)
            found.append(
                [s._replace(start=places[s.start], end=places[s.end - 1] + 1) for s in spans]
            )
        return found

    def joined(self, sentences: Paragraph, logits: Floats) -> Floats:
        """The logits of a passage's sentences, with what its graph adds to the network's."""
        if self.passage_graph is None:
            return logits
        return self.passage_graph([list(map(plain, words)) for words in sentences], logits)

    def _passed_words(self, passage: Passage) -> tuple[Paragraph, list[int], list[bool]]:
        """By sentence; each one's place; and whether a break that no name spans is before it."""
        sentences = []
        places: list[int] = []
        opens: list[bool] = []
        at = 0
        for paragraph in passage:
            after_break = True
            for words in paragraph:
                passes = self.gate.passes(words)
                if passes:
                    sentences.append(words)
                    places += range(at, at + len(words))
                    opens += [after_break] + [False] * (len(words) - 1)
                at, after_break = at + len(words), not passes
        return sentences, places, opens

    def _routed(self, passage: Passage, logits: Floats) -> Floats:
        """Clusters share all but the output layer, so the network scores a word for each."""
        if not (routes := self.config.routes):
            return logits
        text = " ".join(word for paragraph in passage for words in paragraph for word in words)
        return np.split(logits, len(routes), axis=1)[nearest(routes, text)]


class WordTagger(WordParser):
    def __init__(
        self,
        config: ModelConfig,
        tokenizer: Tokenizer,
        backend: Backend,
        pipeline: "Language | None" = None,
    ) -> None:
        super().__init__(config, tokenizer, pipeline)
        self.backend = backend

    def tag(self, passages: Sequence[Passage]) -> list[list[Span]]:
        windows = self.windows(passages)
        logits = run_network(self.backend, windows) if windows else np.empty((0, 0), np.float32)
        return self.spans(passages, logits)


def _mentions(words: list[Word], spans: list[Span], multilingual: bool) -> Iterator[Mention]:
    for span in spans:
        inside = words[span.start : span.end]
        solid = [at for at, word in enumerate(inside) if any(map(str.isalnum, word.text))]
        if not solid:
            continue
        first, last = solid[0], solid[-1]
        brackets = [word.text for word in inside[first:] if word.text in "()"]
        if brackets == ["(", ")"] and inside[-1].text == ")":
            last = len(inside) - 1
        start, end = inside[first].start, inside[last].end
        characters = [c for word in inside for c in word.text if c.isalnum()]
        is_word = len(characters) > 1
        if multilingual:
            end = words[last_word_of_name(words, span.start + first, span.start + last)].end
            is_word |= is_unspaced(characters[0])  # 美 is America
        if is_word and any(map(str.isalpha, characters)) and end - start <= _LONGEST:
            yield Mention(start, end, span.type, round(span.score, 4))


def _spellings(cut: list[list[list[Word]]]) -> Passage:
    return [[[word.text for word in sentence] for sentence in paragraph] for paragraph in cut]


def words_of(text: str, cutter: Cutter = english_sentences) -> Passage:
    return _spellings(split_paragraphs(text, cutter))


def find_mentions(
    find_spans: Callable[[list[Passage]], list[list[Span]]],
    passages: Sequence[str],
    cutter: Cutter = english_sentences,
) -> list[list[Mention]]:
    cut = [split_paragraphs(text, cutter) for text in passages]
    found = find_spans(list(map(_spellings, cut)))
    multilingual = cutter not in ENGLISH_CUTTERS
    mentions = [
        list(_mentions([word for p in passage for s in p for word in s], spans, multilingual))
        for passage, spans in zip(cut, found, strict=True)
    ]
    return list(map(revised, passages, mentions)) if cutter is respelt_sentences else mentions


def tag_passages(tagger: WordTagger, passages: Sequence[str]) -> list[list[Mention]]:
    return find_mentions(tagger.tag, passages, tagger.cutter)


def tag_text(tagger: WordTagger, text: str) -> list[Mention]:
    found = (
        (start, tag_passages(tagger, [text[start:end]])[0]) for start, end in passage_bounds(text)
    )
    return join_passages(text, found, range(len(text)) if tagger.config.multilingual_words else ())
