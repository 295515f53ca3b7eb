"""A training run, from labelled files to a model folder."""

import hashlib
import shutil
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from libner.errors import LibnerError
from libner.tagger.config import (
    CONFIG_FILE,
    WEIGHTS_FILE,
    ModelConfig,
    find_model,
    fingerprint,
    read_config,
)
from libner.tagger.folder import load_model, load_tokenizer, save_model
from libner.tagger.tagger import WordTagger
from libner.tagger.torch_backend import TorchBackend
from libner.training.batches import TrainingDocument, allowed_tags, epoch_batches, paper_batches
from libner.training.card import write_card
from libner.training.data import Data, read_data
from libner.training.epochs import run_epochs
from libner.training.evaluate import predict
from libner.training.loop import Trainer, training_device
from libner.training.outcome import Outcome
from libner.training.output_layer import Encoded, features_of, fit_output, side_by_side
from libner.training.scoring import dev_scores
from libner.training.settings import TrainingSettings
from libner.training.similarity import Cluster, TermSpace
from libner.training.start import OWN_ENCODER, Start, begin

Report = Callable[[str], None]
_UNFINISHED = "unfinished"  # in the model's folder, until the run ends
_FEWEST_BATCHES = 5  # of an epoch, or a small file would get too few steps
_PACE_FOR_A_NEW_TYPE = 10  # of the output layer, whose new rows have far to go in few steps


def _saved_tagger(folder: Path) -> WordTagger:
    model, tokenizer = load_model(folder)
    return WordTagger(read_config(folder), tokenizer, TorchBackend(model.to(training_device())))


def _select(
    settings: TrainingSettings, data: Data, targets: Iterable[str], report: Report
) -> tuple[Data, list[Cluster]]:
    """The documents to learn from, and each cluster's share of them."""
    if not (settings.top_k or settings.clusters):
        return data, []
    space = TermSpace([each.text for each in data.train])
    if not settings.clusters:
        chosen = space.nearest(space.targets(targets), settings.top_k or 0)
        report(f"Chose the {len(chosen)} most similar of {len(data.train)} training documents.")
        return data._replace(train=[data.train[at] for at in chosen]), []
    method = settings.clusters, settings.clustering, settings.seed
    if settings.top_k:
        clusters = space.target_clusters(space.targets(targets), *method, settings.top_k)
    else:
        clusters = space.training_clusters(*method)
    report(f"Documents in each cluster: {', '.join(str(len(c.members)) for c in clusters)}.")
    return data, clusters


def _documents(data: Data, tagger: WordTagger, parent: WordTagger | None) -> list[TrainingDocument]:
    documents, known = [], set(parent.config.types if parent else ())
    for each in tqdm(data.train, "parsing", unit="doc", disable=None, leave=False):
        remembered = predict(parent, each.document) if parent and known - each.types else []
        allowed = allowed_tags(each.document, each.types, tagger.config.tags, remembered, known)
        documents.append(TrainingDocument(tagger.parsed(each.document.sentences), allowed))
    return documents


def _fit_outputs(
    settings: TrainingSettings,
    start: Start,
    tagger: WordTagger,
    documents: list[TrainingDocument],
    clusters: list[Cluster],
) -> ModelConfig:
    config, model = start.config, start.model
    groups = [cluster.members for cluster in clusters] or [list(range(len(documents)))]
    encoded = {}
    for at in tqdm(sorted(set().union(*groups)), "encoding", unit="doc", disable=None):
        windows = tagger.window_maker.windows(documents[at].sentences, config.window)
        encoded[at] = Encoded(features_of(model, windows), torch.from_numpy(documents[at].allowed))
    schedule = settings.schedule(config.has_encoder, config.lora_rank)
    model.output = side_by_side(
        [
            fit_output(model.output, [encoded[at] for at in g], schedule, settings.seed)
            for g in groups
        ]
    )
    return replace(config, routes=tuple(cluster.route for cluster in clusters))


def _fit_network(
    settings: TrainingSettings,
    start: Start,
    tagger: WordTagger,
    documents: list[TrainingDocument],
    data: Data,
    checkpoint: Path,
    report: Report,
) -> Trainer:
    config, maker, random = start.config, tagger.window_maker, Random(settings.seed)
    schedule = settings.schedule(config.has_encoder, config.lora_rank)
    words = sum(len(document.allowed) for document in documents)
    batch = settings.batch_subwords or min(schedule.batch_subwords, words // _FEWEST_BATCHES)
    epochs = [
        paper_batches(documents, maker, config.window, random)
        if settings.is_paper
        else epoch_batches(documents, maker, config.window, batch, random)
        for _ in range(schedule.epochs)
    ]
    has_new_type = start.source and config.types != read_config(start.source).types
    pace = _PACE_FOR_A_NEW_TYPE if has_new_type else 1
    trainer = Trainer(start.model, schedule.learning_rate, settings.seed, checkpoint, pace)

    def dev_f1() -> float:
        return float(dev_scores(tagger, data.dev)["strict"]["f1"])

    run_epochs(trainer, epochs, dev_f1, settings.patience, report)
    return trainer


def _copy_encoder(source: Path, target: Path) -> None:
    """An encoder that no hub has must travel inside the model folder."""
    if source.resolve() != target.resolve():
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()
        for file in filter(Path.is_file, source.iterdir()):
            shutil.copyfile(file, target / file.name)


def _train_stage(
    settings: TrainingSettings, data: Data, clusters: list[Cluster], work: Path, report: Report
) -> tuple[ModelConfig, Outcome]:
    start = begin(settings, {kind for each in data.train for kind in each.types})
    config, backend = start.config, TorchBackend(start.model.to(training_device()))
    tagger = WordTagger(config, load_tokenizer(start.encoder_files), backend)
    parent = _saved_tagger(start.source) if start.source else None
    before = dev_scores(parent, data.dev) if parent else None
    documents = _documents(data, tagger, parent)
    del parent  # half a gigabyte
    curve, best_epoch = [], 0
    if settings.fits_only_output:
        config = _fit_outputs(settings, start, tagger, documents, clusters)
    else:
        checkpoint = work / f"{config.branches}.safetensors"
        trainer = _fit_network(settings, start, tagger, documents, data, checkpoint, report)
        curve, best_epoch = trainer.curve, trainer.best_epoch
    settings.out.mkdir(exist_ok=True)
    if not config.revision:
        _copy_encoder(start.encoder_files, settings.out / OWN_ENCODER)
    save_model(start.model, config, settings.out)
    after = dev_scores(_saved_tagger(settings.out), data.dev)
    return config, Outcome(after, before, curve, best_epoch)


def _work_folder(settings: TrainingSettings, data: Data) -> Path:
    """Named after the settings, the data and the start, so that only the same run resumes."""
    starts = [fingerprint(find_model(name)) for name in settings.starting_models]
    digest = hashlib.sha256(repr((replace(settings, out=Path()), starts)).encode())
    for each in (*data.train, *data.dev):
        digest.update(ascii(each.document).encode())
    return settings.out / _UNFINISHED / digest.hexdigest()[:12]


def _check_out(settings: TrainingSettings) -> None:
    out = settings.out
    if out.resolve() in (find_model(name).resolve() for name in settings.starting_models):
        raise LibnerError(f"{out} is the model to start from, and must stay: give another --out.")
    is_ours = (out / WEIGHTS_FILE).exists() or (out / _UNFINISHED).exists()
    if not is_ours and ((out / CONFIG_FILE).exists() or (out / OWN_ENCODER).exists()):
        raise LibnerError(f"{out} holds something other than a libner model: give another --out.")


def train(settings: TrainingSettings, targets: Iterable[str], report: Report) -> Outcome:
    """Write the model and its card to `settings.out`. `targets` are `similar_to`'s texts."""
    _check_out(settings)
    data, clusters = _select(settings, read_data(settings), targets, report)
    report(
        f"Starting from {' and '.join(settings.starting_models) or 'the plain encoder'}, with "
        f"{sum(len(each.document.sentences) for each in data.train):,} sentences to learn from "
        f"and {sum(len(each.document.sentences) for each in data.dev):,} to score on."
    )
    work = _work_folder(settings, data)
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work.parent / "lock", timeout=0):
            curve, best_epoch = [], 0
            for stage in (stages := settings.stages(work)):
                if len(stages) > 1:
                    report(f"Training {stage.branches or 'the joint layer'}.")
                config, outcome = _train_stage(stage, data, clusters, work, report)
                if outcome.curve:  # of the paper's stages, the encoder's
                    curve, best_epoch = outcome.curve, outcome.best_epoch
            outcome = replace(outcome, curve=curve, best_epoch=best_epoch)
            write_card(settings, config, data, outcome)
            shutil.rmtree(work.parent)
    except Timeout:
        raise LibnerError(f"Another run is training into {settings.out}: wait for it.") from None
    return outcome
