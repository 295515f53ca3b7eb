"""A training run, from labelled files to a model folder."""

from collections.abc import Callable
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from libner.tagger.config import ModelConfig
from libner.tagger.download import fetch_encoder
from libner.tagger.folder import build_model, load_tokenizer, save_model
from libner.tagger.tagger import WordTagger
from libner.tagger.torch_backend import TorchBackend
from libner.training.batches import TrainingDocument, allowed_tags, epoch_batches
from libner.training.corpora import Corpus, read_corpus
from libner.training.evaluate import evaluate
from libner.training.loop import Trainer
from libner.training.metrics import Scores
from libner.training.settings import TrainingSettings


def _labelled_types(corpus: Corpus, settings: TrainingSettings) -> frozenset[str]:
    return corpus.types - {kind for path, kind in settings.ignored_labels if path == corpus.path}


def _documents(
    corpora: dict[Path, Corpus], settings: TrainingSettings, tagger: WordTagger
) -> list[TrainingDocument]:
    parsed = {}
    for path, corpus in corpora.items():
        labelled = _labelled_types(corpus, settings)
        parsed[path] = [
            TrainingDocument(
                tagger.parsed(document.sentences),
                allowed_tags(document, labelled, tagger.config.tags),
            )
            for document in corpus.documents
        ]
    return [document for path in settings.train for document in parsed[path]]


def train(settings: TrainingSettings, report: Callable[[str], None]) -> Scores:
    corpora = {path: read_corpus(path) for path in settings.train}
    dev = read_corpus(settings.dev)
    types = sorted({kind for c in corpora.values() for kind in _labelled_types(c, settings)})
    encoder_files = fetch_encoder(settings.encoder, settings.revision)
    config = ModelConfig(
        encoder=settings.encoder,
        revision=encoder_files.name,
        types=tuple(types),
        layers=settings.layers,
        frozen_layers=settings.frozen_layers,
        lora_rank=settings.lora_rank,
        parser=settings.parser,
    )
    torch.manual_seed(settings.seed)
    model = build_model(config, encoder_files)
    settings.out.mkdir(parents=True, exist_ok=True)
    trainer = Trainer(model, settings.learning_rate, settings.seed, settings.out / "checkpoint.safetensors")
    tagger = WordTagger(config, load_tokenizer(encoder_files), TorchBackend(model))
    documents = _documents(corpora, settings, tagger)
    random = Random(settings.seed)
    batches = [
        batch
        for _ in range(settings.epochs)
        for batch in epoch_batches(
            documents, tagger.window_maker, config.window, settings.batch_subwords, random
        )
    ]
    total = 0.0
    for loss in trainer.train(batches, len(batches)):
        total += loss
        if trainer.steps_done % 25 == 0:
            report(f"step {trainer.steps_done} of {len(batches)}: loss {total / 25:.4f}")
            total = 0.0
    trainer.save_checkpoint()
    save_model(model, config, settings.out)
    return evaluate(tagger, dev)
