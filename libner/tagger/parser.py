"""The spaCy dependency parser, stored as a config, its moves and a safetensors file.

spaCy is imported only on use: the process that holds a GPU has no need of it.
"""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from safetensors.numpy import load_file, save_file

from libner.errors import LibnerError
from libner.tagger.config import BUNDLED_MODELS, BUNDLED_PARSER
from libner.tagger.windows import Sentence

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.pipeline import DependencyParser
    from thinc.api import Model

_WEIGHTS = "parser.safetensors"
_SETTINGS = "parser.json"
_FOUR_ATTRIBUTES = "spacy.HashEmbedCNN.v2"


def import_spacy_without_torch() -> None:
    """spaCy imports PyTorch if it can, which costs over a second and 200 MB.

    No pipeline that needs PyTorch will load afterwards, so this is for our own processes only.
    """
    if "torch" not in sys.modules:
        sys.modules["torch"] = cast(Any, None)
        try:
            import spacy  # noqa: F401
        finally:
            del sys.modules["torch"]


def blank_parser(settings: dict[str, Any]) -> tuple[Language, DependencyParser]:
    import spacy

    pipeline = spacy.blank("en")
    return pipeline, cast("DependencyParser", pipeline.add_pipe("parser", config=settings))


def _parameters(parser: DependencyParser) -> Iterator[tuple[str, Model[Any, Any], str]]:
    for number, layer in enumerate(parser.model.walk()):
        for name in layer.param_names:
            if layer.has_param(name):
                yield f"{number}.{name}", layer, name


def save_parser(parser: DependencyParser, settings: dict[str, Any], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    tensors = {key: layer.get_param(name) for key, layer, name in _parameters(parser)}
    save_file(cast(Any, tensors), folder / _WEIGHTS)
    stored = {"settings": settings, "moves": parser.label_data}
    (folder / _SETTINGS).write_text(json.dumps(stored, indent=1) + "\n", encoding="utf-8")


def _trimmed(pipeline: Language) -> Language:
    """spaCy works out twenty attributes of each new word; a parser like ours reads four."""
    from spacy.attrs import NORM, PREFIX, SHAPE, SUFFIX  # type: ignore[import-not-found]

    embedding = pipeline.get_pipe_config("parser").get("model", {}).get("tok2vec", {})
    if pipeline.pipe_names == ["parser"] and embedding.get("@architectures") == _FOUR_ATTRIBUTES:
        vocab: Any = pipeline.vocab
        vocab.lex_attr_getters = {
            a: vocab.lex_attr_getters[a] for a in (NORM, PREFIX, SUFFIX, SHAPE)
        }
    return pipeline


def _load_compact(folder: Path) -> Language:
    from spacy.tokens import Doc
    from spacy.training import Example

    stored = json.loads((folder / _SETTINGS).read_text(encoding="utf-8"))
    pipeline, parser = blank_parser(stored["settings"])
    shapes_sample = Example.from_dict(Doc(pipeline.vocab, words=["a", "b"]), {})
    moves = {int(move): labels for move, labels in stored["moves"].items()}
    parser.initialize(lambda: [shapes_sample], nlp=pipeline, labels=moves)
    tensors: dict[str, Any] = load_file(folder / _WEIGHTS)
    for key, layer, name in _parameters(parser):
        layer.set_param(name, tensors[key])
    return _trimmed(pipeline)


def load_pipeline(name: str) -> Language:
    """Load the bundled parser, a folder from `libner train-parser`, or any spaCy pipeline."""
    import spacy

    folder = BUNDLED_MODELS / "parser" if name == BUNDLED_PARSER else Path(name)
    if (folder / _WEIGHTS).is_file():
        return _load_compact(folder)
    try:
        pipeline = spacy.load(name, exclude=["ner", "lemmatizer"])
    except OSError as error:
        raise LibnerError(
            f"The spaCy pipeline '{name}' is not installed: install it, or give its folder."
        ) from error
    if not pipeline.has_pipe("parser"):
        raise LibnerError(f"The spaCy pipeline '{name}' has no parser: choose one that has.")
    return pipeline


def restore_pipeline(settings: str, weights: bytes) -> Language:
    """From a pipeline's `config.to_str()` and `to_bytes()`."""
    from spacy.util import load_config_from_str, load_model_from_config

    return _trimmed(load_model_from_config(load_config_from_str(settings)).from_bytes(weights))


def parse(pipeline: Language, sentences: Sequence[Sequence[str]]) -> list[Sentence]:
    """Each word's head is a position in its own sentence; a root is its own head."""
    from spacy.tokens import Doc

    with pipeline.memory_zone():  # or the string store grows with every new word
        # A Doc for each: spaCy steps through its Docs side by side, and was trained on them so.
        docs = (
            Doc(pipeline.vocab, list(words), sent_starts=[at == 0 for at in range(len(words))])
            for words in sentences
        )
        parses = [doc.to_array(["HEAD", "DEP"]) for doc in pipeline.pipe(docs)]
        name_of: Any = cache(pipeline.vocab.strings.__getitem__)
        return [
            Sentence(
                words,
                (columns[:, 0].astype(np.int64) + np.arange(len(words))).tolist(),
                list(map(name_of, columns[:, 1].tolist())),
            )
            for words, columns in zip(sentences, parses, strict=True)
        ]
