"""One model's lessons and dev sets, encoded when they are first needed, and fits on them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
from marisa_trie import Trie
from safetensors.numpy import load_file

from bundling.graph import material
from bundling.graph.disguise import StandIns
from bundling.graph.encoded import Encoded, encoded
from bundling.graph.fitting import Graph, Output, chance_list, graph_of, lenient
from bundling.graph.scoring import DevSet
from bundling.graph.states import States
from bundling.graph.texts import Text
from libner.tagger.config import WEIGHTS_FILE
from libner.tagger.folder import tokenizer_of
from libner.tagger.tagger import WordParser


class Workshop:
    def __init__(self, corpora: Path, model: Path, work: Path) -> None:
        self._corpora, self._states = corpora, States(model, work)
        self.config = config = self._states.config
        self.decoder = WordParser(replace(config, arcs="none"), tokenizer_of(model))
        tensors = load_file(model / WEIGHTS_FILE)
        self.start = Output(*(np.float32(tensors[f"output.{part}"]) for part in Output._fields))
        self.encoder_width = self.start.weight.shape[1] - config.graph_width * config.has_graph

    def _encoded(self, texts: Iterable[Text]) -> list[Encoded]:
        return [passage for text in texts for passage in encoded(text, self._states)]

    def _lessons(self, texts: Iterable[Text]) -> list[Encoded]:
        return [lenient(lesson, self.start) for lesson in self._encoded(texts)]

    @cached_property
    def _stand_ins(self) -> StandIns:
        from bundling.graph.stand_ins import gather_stand_ins  # it needs Faker

        return gather_stand_ins()

    @cached_property
    def learned(self) -> list[Encoded]:
        return self._lessons(material.lessons(self._corpora, None))

    @cached_property
    def lessons(self) -> list[Encoded]:
        """The encoder has met their like, but seldom the same words."""
        disguised = material.lessons(self._corpora, self._stand_ins)
        made_up = *material.columns(self._stand_ins), *material.imitations()
        return self._lessons([*disguised, *made_up])

    @cached_property
    def dev(self) -> dict[str, DevSet]:
        return {
            name: DevSet(name, texts, [self._encoded([text]) for text in texts])
            for name, texts in material.dev_texts(self._corpora).items()
        }

    def lesson_graphs(self, lessons: Sequence[Encoded], output: Output, seed: int) -> list[Graph]:
        random, common = Random(seed), frozenset(self.config.common_words)
        return [graph_of(each, output, common, chance_list(each, random)) for each in lessons]

    def dev_graphs(self, name: str, output: Output, known: Trie | None = None) -> list[Graph]:
        common = frozenset(self.config.common_words)
        return [graph_of(each, output, common, known) for each in self.dev[name].passages]
