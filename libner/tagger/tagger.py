"""Words to spans: parse, cut into windows, run a back end, decode."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer

from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats, Span, decode
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.routing import nearest
from libner.tagger.spelling import plain
from libner.tagger.windows import Sentence, Window, WindowMaker

if TYPE_CHECKING:
    from spacy.language import Language

Backend = Callable[[Sequence[Window]], Floats]  # tag logits for the windows' words, in order
Paragraph = Sequence[Sequence[str]]  # its sentences' words
Passage = Sequence[Paragraph]


class WordParser:
    """All of tagging that comes before the network and after it."""

    def __init__(
        self, config: ModelConfig, tokenizer: Tokenizer, pipeline: "Language | None" = None
    ) -> None:
        self.config = config
        self.pipeline = pipeline or load_pipeline(config.parser)
        self.window_maker = WindowMaker(tokenizer, config)

    def parsed(self, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
        spelt = [[plain(word) for word in sentence] for sentence in sentences]
        return parse(self.pipeline, spelt)

    def windows(self, passages: Sequence[Passage]) -> list[Window]:
        """Each passage is parsed and cut into windows alone, so none can affect another."""
        windows = []
        for passage in passages:
            sentences = self.parsed([sentence for paragraph in passage for sentence in paragraph])
            windows += self.window_maker.windows(sentences, self.config.window)
        return windows

    def spans(self, passages: Sequence[Passage], logits: Floats) -> list[list[Span]]:
        openings = [
            [at == 0 for paragraph in passage for at in range(sum(map(len, paragraph)))]
            for passage in passages
        ]
        ends = accumulate(map(len, openings))
        return [
            decode(self._routed(passage, logits[end - len(opens) : end]), opens, self.config.types)
            if opens
            else []
            for passage, opens, end in zip(passages, openings, ends, strict=True)
        ]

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
        logits = self.backend(windows) if windows else np.empty((0, 0), np.float32)
        return self.spans(passages, logits)
