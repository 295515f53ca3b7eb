"""The model that a run starts from: a plain encoder, a trained model, or two branches joined."""

import filecmp
import gzip
from collections.abc import Set
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from libner.errors import LibnerError
from libner.tagger.config import DEFAULT_MODEL, FORMAT_VERSION, ModelConfig, find_model, read_config
from libner.tagger.decoding import Floats
from libner.tagger.download import fetch_encoder
from libner.tagger.folder import (
    build_model,
    encoder_folder,
    load_trainable,
    stored_tensors,
    tokenizer_of,
)
from libner.tagger.joint import JointModel
from libner.tagger.multilingual import multilingual_cutter
from libner.tagger.text import Cutter, english_sentences
from libner.training.outcome import OWN_ENCODER
from libner.training.settings import TrainingSettings

_PAPER_ENCODER = "xlnet/xlnet-base-cased"
_PAPER_SHAPE: dict[str, Any] = {"lora_rank": 0, "graph_width": 256, "context": False}
_GRAPH_FIELDS = ("arcs", "graph_width", "vector_width", "vocabulary", "parser")

_MOST_WORDS = 400_000  # the files list common words first, and the model folder holds the table


class Start(NamedTuple):
    config: ModelConfig
    model: JointModel
    encoder_files: Path
    parent: "Start | None" = None  # the trained model that gave the encoder, and still shares it


def _from_encoder(settings: TrainingSettings, types: Set[str]) -> Start:
    base = read_config(find_model(DEFAULT_MODEL))
    name = settings.encoder or (_PAPER_ENCODER if settings.is_paper else base.encoder)
    vectors = read_vectors(settings.vectors) if settings.vectors else {}
    # The bundled model's commit is the one that a machine without a network has.
    revision = settings.revision or (base.revision if name == base.encoder else None)
    local = Path(name).is_dir()
    files = Path(name) if local else fetch_encoder(name, revision)
    shape = {**_PAPER_SHAPE} if settings.is_paper else {}
    for field in ("layers", "frozen_layers", "lora_rank", "branches", "arcs", "parser"):
        if (given := getattr(settings, field)) is not None:
            shape[field] = given
    if settings.parser and Path(settings.parser).is_dir():
        shape["parser"] = str(Path(settings.parser).resolve())
    if settings.fits_only_output:
        shape["branches"] = "encoder"
    if vectors:
        shape |= {"vocabulary": tuple(vectors), "vector_width": len(next(iter(vectors.values())))}
    encoder, commit = (OWN_ENCODER, None) if local else (name, files.name)
    config = ModelConfig(encoder, commit, tuple(sorted(types)), linear_attention=True, **shape)
    model = build_model(config, files)
    if model.graph and model.graph.vectors is not None:
        model.graph.vectors[1:] = torch.from_numpy(np.stack(list(vectors.values())))
    return Start(config, model, files)


def _same_encoder(one: Path, other: Path) -> bool:
    names = [file.name for file in one.iterdir() if file.is_file()]
    return one == other or filecmp.cmpfiles(one, other, names)[0] == names


def _joined(configs: list[ModelConfig], folders: list[Path]) -> ModelConfig:
    branches = [config.branches for config in configs]
    if branches != ["encoder", "gcn"] or not _same_encoder(*map(encoder_folder, configs, folders)):
        raise LibnerError(
            "--from takes one model, or one of --branches encoder and one of --branches gcn "
            "that were trained with the same --encoder."
        )
    encoder, graph = configs
    return replace(encoder, branches="joint", **{f: getattr(graph, f) for f in _GRAPH_FIELDS})


def _with_new_tags(rows: torch.Tensor, old: list[str], new: list[str]) -> torch.Tensor:
    """A new type starts as the average name, so it has only to learn which names are its own."""
    average = {"B": rows[1::2].mean(dim=0), "I": rows[2::2].mean(dim=0)}
    return torch.stack([rows[old.index(tag)] if tag in old else average[tag[0]] for tag in new])


@torch.no_grad()
def _from_models(names: tuple[str, ...], types: Set[str]) -> Start:
    folders = sorted(map(find_model, names), key=lambda folder: read_config(folder).branches)
    first, *others = configs = list(map(read_config, folders))
    if any(config.routes for config in configs):
        raise LibnerError("A model of clusters cannot be trained further: start from its parent.")
    config = _joined(configs, folders) if others else first
    config = replace(config, types=tuple(sorted({*first.types, *types})))
    config = replace(config, format_version=FORMAT_VERSION, settling="")  # it fits one encoder
    files = encoder_folder(first, folders[0])
    trained = [load_trainable(folder).eval() for folder in folders]
    model = JointModel(trained[0].encoder, config)
    for tensors in map(stored_tensors, reversed(trained)):
        weight, bias = tensors.pop("output.weight"), tensors.pop("output.bias")
        model.load_state_dict(tensors, strict=False)
    # Of two branches, the encoder's own layer comes last: the graph has to earn its weight.
    model.output.weight.zero_()
    model.output.weight[:, : weight.shape[1]] = _with_new_tags(weight, first.tags, config.tags)
    model.output.bias[:] = _with_new_tags(bias, first.tags, config.tags)
    return Start(config, model, files, Start(first, trained[0], files))


def starting_cutter(settings: TrainingSettings) -> Cutter:
    for folder in map(find_model, settings.starting_models):
        if read_config(folder).multilingual_words:
            return multilingual_cutter(tokenizer_of(folder))
    return english_sentences


def begin(settings: TrainingSettings, types: Set[str]) -> Start:
    torch.manual_seed(settings.seed)
    if settings.starting_models:
        return _from_models(settings.starting_models, types)
    return _from_encoder(settings, types)


def read_vectors(path: Path) -> dict[str, Floats]:
    vectors: dict[str, Floats] = {}
    width = 0
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        for number, raw in enumerate(islice(file, _MOST_WORDS), start=1):
            line = raw.decode("utf-8-sig", "replace").rstrip()
            if not line or (number == 1 and all(map(str.isdigit, line.split()))):
                continue  # word2vec and fastText open with their sizes
            width = width or line.count(" ")
            word, *numbers = line.rsplit(" ", width)  # a few of GloVe's words hold spaces
            try:
                vector = np.array(numbers, np.float32)
            except ValueError:
                vector = np.empty(0, np.float32)
            if not width or len(vector) != width or not np.isfinite(vector).all():
                raise LibnerError(
                    f"{path}, line {number}: expected a word and its numbers, as in an unzipped "
                    f"GloVe file, but found {line[:40]!r}."
                )
            vectors.setdefault(word, vector)
    if not vectors:
        raise LibnerError(f"{path} holds no word vectors: give a GloVe text file.")
    return vectors
