"""A training run, from labelled files to a model folder."""

import hashlib
import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from libner.errors import LibnerError
from libner.tagger.config import (
    BUNDLED_MODELS,
    CONFIG_FILE,
    DEFAULT_MODEL,
    WEIGHTS_FILE,
    ModelConfig,
    read_config,
)
from libner.tagger.download import fetch_encoder
from libner.tagger.folder import build_model, load_model, load_tokenizer, save_model
from libner.tagger.tagger import WordTagger
from libner.tagger.torch_backend import TorchBackend
from libner.training.batches import Sample, TrainingDocument, allowed_tags, epoch_batches
from libner.training.card import write_card
from libner.training.corpora import Corpus, read_corpus
from libner.training.evaluate import evaluate
from libner.training.loop import Trainer
from libner.training.metrics import Scores
from libner.training.settings import TrainingSettings

_OWN_ENCODER = "encoder"
_REPORTS_PER_RUN = 20


def _configure(settings: TrainingSettings, types: set[str]) -> tuple[ModelConfig, Path]:
    """The new model's config, and the folder of its pretrained encoder."""
    local = Path(settings.encoder).is_dir()
    base = read_config(BUNDLED_MODELS / DEFAULT_MODEL)
    # The bundled model's commit is the one that a machine without a network has.
    revision = settings.revision or (base.revision if settings.encoder == base.encoder else None)
    files = Path(settings.encoder) if local else fetch_encoder(settings.encoder, revision)
    parser = Path(settings.parser)
    config = ModelConfig(
        encoder=_OWN_ENCODER if local else settings.encoder,
        revision=None if local else files.name,
        types=tuple(sorted(types)),
        layers=settings.layers,
        frozen_layers=settings.frozen_layers,
        lora_rank=settings.lora_rank,
        parser=str(parser.resolve()) if parser.is_dir() else settings.parser,
    )
    return config, files


def _batches(
    corpora: dict[Path, Corpus], settings: TrainingSettings, tagger: WordTagger
) -> list[list[Sample]]:
    parsed = {
        path: [
            TrainingDocument(
                tagger.parsed(document.sentences),
                allowed_tags(document, settings.labelled_types(corpus), tagger.config.tags),
            )
            for document in corpus.documents
        ]
        for path, corpus in corpora.items()
    }
    documents = [document for path in settings.train for document in parsed[path]]
    random, window = Random(settings.seed), tagger.config.window
    return [
        batch
        for _ in range(settings.epochs)
        for batch in epoch_batches(
            documents, tagger.window_maker, window, settings.batch_subwords, random
        )
    ]


def checkpoint_path(settings: TrainingSettings) -> Path:
    """Named after the settings and the data, so that only the same run resumes from it."""
    digest = hashlib.sha256(repr(replace(settings, out=Path())).encode())
    for path in settings.train:
        digest.update(path.read_bytes())
    return settings.out / f"checkpoint-{digest.hexdigest()[:12]}.safetensors"


def _fit(trainer: Trainer, batches: list[list[Sample]], report: Callable[[str], None]) -> None:
    if trainer.steps_done:
        report(f"Resuming from step {trainer.steps_done} of {len(batches)}.")
    steps = trainer.train(batches)
    losses = []
    for loss in tqdm(steps, total=len(batches), initial=trainer.steps_done, disable=None):
        losses.append(loss)
        if len(losses) * _REPORTS_PER_RUN >= len(batches):
            mean = sum(losses) / len(losses)
            report(f"step {trainer.steps_done} of {len(batches)}: loss {mean:.4f}")
            losses = []


def _copy_encoder(source: Path, target: Path) -> None:
    """An encoder that no hub has must travel inside the model folder."""
    if source.resolve() != target.resolve():
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in filter(Path.is_file, source.iterdir()):
            shutil.copyfile(file, target / file.name)


def train(settings: TrainingSettings, report: Callable[[str], None]) -> Scores:
    """Write the model and its card to `settings.out`, and give its scores on the dev file."""
    out = settings.out
    holds_others = (out / CONFIG_FILE).exists() or (out / _OWN_ENCODER).exists()
    if holds_others and not (out / WEIGHTS_FILE).exists():
        raise LibnerError(f"{out} holds something other than a libner model: give another --out.")
    corpora = {path: read_corpus(path) for path in settings.train}
    dev = read_corpus(settings.dev)
    labels = {(path.resolve(), kind) for path, corpus in corpora.items() for kind in corpus.types}
    for path, kind in settings.ignore_labels:
        if (path.resolve(), kind) not in labels:
            raise LibnerError(f"--ignore-labels: {path} is no training file with {kind} labels.")
    types = {kind for corpus in corpora.values() for kind in settings.labelled_types(corpus)}
    config, encoder_files = _configure(settings, types)
    torch.manual_seed(settings.seed)
    model = build_model(config, encoder_files)
    tagger = WordTagger(config, load_tokenizer(encoder_files), TorchBackend(model))
    out.mkdir(parents=True, exist_ok=True)
    checkpoint = checkpoint_path(settings)
    trainer = Trainer(model, settings.learning_rate, settings.seed, checkpoint)
    _fit(trainer, _batches(corpora, settings, tagger), report)

    save_model(model, config, out)
    if not config.revision:
        _copy_encoder(encoder_files, out / _OWN_ENCODER)
    saved, tokenizer = load_model(out)
    scores = evaluate(WordTagger(config, tokenizer, TorchBackend(saved.to(trainer.device))), dev)
    write_card(replace(settings, revision=config.revision), config, list(corpora.values()), scores)
    checkpoint.unlink(missing_ok=True)
    return scores
