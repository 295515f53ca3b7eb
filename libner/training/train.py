"""A training run, from labelled files to a model: all its trainable parts, or its output layers."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace
from math import ceil
from pathlib import Path
from random import Random
from typing import NamedTuple

import torch
from torch import Tensor, nn
from tqdm import tqdm

from libner.errors import LibnerError
from libner.tagger.config import CARD_FILE, ModelConfig, read_config
from libner.tagger.folder import load_model, load_tokenizer, save_model
from libner.tagger.joint import JointModel, TorchBackend, collate
from libner.tagger.tagger import Gate, WordTagger
from libner.tagger.windows import Window
from libner.training.batches import (
    Sample,
    TrainingDocument,
    allowed_tags,
    epoch_batches,
    paper_batches,
)
from libner.training.corpora import FromIndex
from libner.training.data import Cluster, Data, Labelled, doubts, read_data
from libner.training.evaluate import RepeatingTagger, dev_scores, predict
from libner.training.in_context import to_learn
from libner.training.loop import Trainer, partial_label_loss, run_epochs, training_device
from libner.training.outcome import (
    CurvePoint,
    Outcome,
    card,
    check_destination,
    copy_encoder,
    put_in_place,
    work_folder,
)
from libner.training.settings import Schedule, TrainingSettings
from libner.training.start import Start, begin, starting_cutter
from libner.training.variants import Variants

Report = Callable[[str], None]

_MOST_WITHOUT_CAPITAL = 0.1  # of any type's names; in news, novels and OCR it is up to 0.05

_FEW_WORDS = 50_000  # below this, a model that is continued learns from variants of them
_FEWEST_NAMES_TO_CHOOSE_BY = 200  # held out; on fewer, the best epoch is only the luckiest
_CAUTION = 1.0  # in logits; 2 loses more in recall than it gains in precision
_FEWEST_BATCHES = 5  # of an epoch, or a small file would get too few steps
_PACE_FOR_A_NEW_TYPE = 10  # of the output layer, whose new rows have far to go in few steps

_FEWEST_STEPS = 300  # or a few documents would be undertrained, and lose for that alone


def _backend(model: JointModel) -> TorchBackend:
    return TorchBackend(model.to(training_device()))


def _saved_tagger(folder: Path) -> WordTagger:
    model, tokenizer = load_model(folder)
    return WordTagger(read_config(folder), tokenizer, _backend(model))


def _select(
    settings: TrainingSettings, data: Data, targets: Iterable[str], report: Report
) -> tuple[Data, list[Cluster]]:
    """The documents to learn from, and each cluster's share of them."""
    if not (settings.top_k or settings.clusters):
        return data, []
    from libner.training.similarity import TermSpace  # scikit-learn takes a second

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
        documents.append(to_learn(tagger, each.document, allowed))
    return documents


def _train_stage(
    settings: TrainingSettings, data: Data, clusters: list[Cluster], work: Path, report: Report
) -> Outcome:
    start = begin(settings, {kind for each in data.train for kind in each.types})
    start = start._replace(config=with_gate_if_harmless(start.config, data.train, report))
    config, tokenizer = start.config, load_tokenizer(start.encoder_files)
    tagger, parent = RepeatingTagger(config, tokenizer, _backend(start.model)), None
    if old := start.parent:  # it is itself only until the encoder is trained
        parent = WordTagger(old.config, tokenizer, _backend(old.model), tagger.pipeline)
    before = dev_scores(parent, data.dev) if parent else None
    documents = _documents(data, tagger, parent)
    curve, best_epoch, was_chosen = [], 0, False
    if settings.fits_only_output:
        config = _fit_outputs(settings, start, tagger, documents, clusters)
    else:
        checkpoint = work / f"{config.branches}.safetensors"
        trainer = _fit_network(settings, start, tagger, documents, data, checkpoint, report)
        curve, best_epoch, was_chosen = trainer.curve, trainer.best_epoch, not trainer.keeps_last
    settings.out.mkdir(exist_ok=True)
    if not config.revision:
        copy_encoder(start.encoder_files, settings.out)
    save_model(start.model, config, settings.out)
    after = dev_scores(_saved_tagger(settings.out), data.dev)
    curves = {config.branches: curve} if curve else {}
    return Outcome(after, before, curves, best_epoch, config.types, was_chosen)


def _train_stages(
    settings: TrainingSettings, data: Data, clusters: list[Cluster], work: Path, report: Report
) -> Outcome:
    *branches, last = settings.stages(work)
    curves: dict[str, list[CurvePoint]] = {}
    for stage in branches:
        report(f"Training the {stage.branches} branch.")
        outcome = _train_stage(stage, data, clusters, work, report)
        report(f"Alone, it has a dev F1 of {outcome.after['strict']['f1']}.")
        curves |= outcome.curves
    if not branches:
        return _train_stage(last, data, clusters, work, report)
    report("Training the joint layer.")
    joint = _train_stage(last, data, clusters, work, report)
    return replace(joint, before=None, curves=curves, epoch_was_chosen=outcome.epoch_was_chosen)


def train(
    settings: TrainingSettings,
    targets: Iterable[str],
    report: Report,
    from_index: FromIndex | None = None,
) -> Outcome:
    """Write the model and its card to `settings.out`. `targets` are `similar_to`'s texts."""
    check_destination(settings)
    data, clusters = _select(
        settings, read_data(settings, starting_cutter(settings), from_index), targets, report
    )
    report(
        f"Starting from {' and '.join(settings.starting_models) or 'the plain encoder'}, with "
        f"{sum(len(each.document.sentences) for each in data.train):,} sentences to learn from "
        f"and {sum(len(each.document.sentences) for each in data.dev):,} to score on."
    )
    for doubt in doubts(data):
        report(f"note: {doubt}")
    if settings.is_paper and not (settings.vectors or settings.start):
        report("note: without --vectors, the encoder's input embeddings stand in for GloVe.")
    with work_folder(settings, data) as work:
        model = work / "model"
        try:
            outcome = _train_stages(replace(settings, out=model), data, clusters, work, report)
        except torch.OutOfMemoryError as error:
            raise LibnerError(
                "The GPU ran out of memory: give a lower --batch-subwords or fewer --layers, "
                "or set CUDA_VISIBLE_DEVICES= to train on the CPU."
            ) from error
        text = card(settings, read_config(model), data, outcome)
        (model / CARD_FILE).write_text(text, encoding="utf-8")
        put_in_place(model, settings.out)
    return outcome


def with_gate_if_harmless(
    config: ModelConfig, train: Sequence[Labelled], report: Callable[[str], None]
) -> ModelConfig:
    """Each name counts by its own words: sentences are often chosen for their other capitals."""
    gate, names, hidden = Gate(config.common_words), Counter[str](), Counter[str]()
    for each in train:
        words = [word for sentence in each.document.sentences for word in sentence]
        for span in each.document.spans:
            if span.type in each.types:
                names[span.type] += 1
                hidden[span.type] += not gate.has_telling_capital(words[span.start : span.end])
    at_risk = sorted(kind for kind in names if hidden[kind] > _MOST_WITHOUT_CAPITAL * names[kind])
    if not (at_risk and config.common_words):
        return config
    report(
        f"note: many {' and '.join(at_risk)} names have no telling capital, "
        "so the new model will read every sentence, which is slower"
    )
    return replace(config, common_words=())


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
    model.output = _side_by_side(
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
    report: Callable[[str], None],
) -> Trainer:
    config, maker, random = start.config, tagger.window_maker, Random(settings.seed)
    schedule = settings.schedule(config.has_encoder, config.lora_rank)
    words = sum(len(document.allowed) for document in documents)
    batch = settings.batch_subwords or min(schedule.batch_subwords, words // _FEWEST_BATCHES)
    variants = Variants(documents, tagger) if start.parent and words < _FEW_WORDS else None

    def epoch() -> list[list[Sample]]:
        if settings.is_paper:
            return paper_batches(documents, maker, config.window, random)
        drawn = variants.draw(random) if variants else documents
        return epoch_batches(drawn, maker, config.window, batch, random)

    epochs = [epoch() for _ in range(schedule.epochs)]
    has_new_type = start.parent and config.types != start.parent.config.types
    pace = _PACE_FOR_A_NEW_TYPE if has_new_type else 1
    names = sum(len(each.document.spans) for each in data.dev)
    keeps_last = not settings.dev and names < _FEWEST_NAMES_TO_CHOOSE_BY
    rate = schedule.learning_rate
    trainer = Trainer(start.model, rate, settings.seed, checkpoint, pace, keeps_last)

    def dev_f1() -> float:
        return float(dev_scores(tagger, data.dev)["strict"]["f1"])

    run_epochs(trainer, epochs, dev_f1, settings.patience, report)
    if variants and start.parent and not settings.is_paper:
        taught = {kind for each in data.train for kind in each.types}
        temper(start.model, config, taught & set(start.parent.config.types), documents)
    return trainer


@torch.no_grad()
def temper(
    model: JointModel, config: ModelConfig, types: Set[str], documents: Sequence[TrainingDocument]
) -> None:
    """Lone sentences teach a model to name on little evidence, so in a text it names too much."""
    sizes = [len(document.sentences) for document in documents]
    rows = [at for at, tag in enumerate(config.tags) if tag[2:] in types]
    model.output.bias[rows] -= _CAUTION * sizes.count(1) / sum(sizes)


class Encoded(NamedTuple):
    """One document's words."""

    features: Tensor  # in half precision: 1.8 kB a word
    allowed: Tensor


@torch.no_grad()
def features_of(model: JointModel, windows: Sequence[Window]) -> Tensor:
    device = model.eval().output.weight.device
    return torch.cat([model.features(collate([w], device)).half().cpu() for w in windows])


def fit_output(
    start: nn.Linear, documents: Sequence[Encoded], schedule: Schedule, seed: int
) -> nn.Linear:
    features, allowed = map(torch.cat, zip(*documents, strict=True))
    layer = nn.Linear(start.in_features, start.out_features)
    layer.load_state_dict(start.state_dict())
    optimizer = torch.optim.Adam(layer.parameters(), fused=True)
    steps = max(_FEWEST_STEPS, schedule.epochs * ceil(len(features) / schedule.batch_subwords))
    generator = torch.Generator().manual_seed(seed)
    waiting: list[Tensor] = []
    for step in range(steps):
        if not waiting:
            order = torch.randperm(len(features), generator=generator)
            waiting = list(order.split(schedule.batch_subwords))
        words = waiting.pop()
        optimizer.param_groups[0]["lr"] = schedule.learning_rate * (1 - step / steps)
        optimizer.zero_grad()
        loss = partial_label_loss(layer(features[words].float()), allowed[words])
        (loss / schedule.batch_subwords).backward()
        optimizer.step()
    return layer


def _side_by_side(layers: Sequence[nn.Linear]) -> nn.Linear:
    whole = nn.Linear(layers[0].in_features, sum(layer.out_features for layer in layers))
    whole.weight.data = torch.cat([layer.weight.data for layer in layers])
    whole.bias.data = torch.cat([layer.bias.data for layer in layers])
    return whole
