"""Words to spans: parse, cut into windows, run a back end, decode."""

from collections.abc import Callable, Sequence
from itertools import accumulate

import numpy as np
from tokenizers import Tokenizer

from libner.tagger.config import ModelConfig
from libner.tagger.decoding import Floats, Span, decode
from libner.tagger.parser import load_pipeline, parse
from libner.tagger.spelling import plain
from libner.tagger.windows import Sentence, Window, WindowMaker

Backend = Callable[[Sequence[Window]], Floats]  # tag logits for the windows' words, in order
Paragraph = Sequence[Sequence[str]]  # its sentences' words
Passage = Sequence[Paragraph]


class WordTagger:
    def __init__(self, config: ModelConfig, tokenizer: Tokenizer, backend: Backend) -> None:
        self.config = config
        self.pipeline = load_pipeline(config.parser)
        self.window_maker = WindowMaker(tokenizer)
        self.backend = backend

    def parsed(self, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
        spelt = [[plain(word) for word in sentence] for sentence in sentences]
        return list(map(Sentence, spelt, parse(self.pipeline, spelt)))

    def tag(self, passages: Sequence[Passage]) -> list[list[Span]]:
        """Each passage is parsed and cut into windows alone, so none can affect another."""
        windows = []
        openings = []
        for passage in passages:
            sentences = self.parsed([sentence for paragraph in passage for sentence in paragraph])
            windows += self.window_maker.windows(sentences, self.config.window)
            lengths = (sum(map(len, paragraph)) for paragraph in passage)
            openings.append([at == 0 for length in lengths for at in range(length)])
        logits = self.backend(windows) if windows else np.empty((0, 0), np.float32)
        ends = accumulate(map(len, openings))
        return [
            decode(logits[end - len(opens) : end], opens, self.config.types) if opens else []
            for opens, end in zip(openings, ends, strict=True)
        ]
