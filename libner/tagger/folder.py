"""Build the joint model with its low-rank deltas, and move it to and from a model folder."""

import re
from pathlib import Path
from typing import Any

import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from tokenizers import Tokenizer
from torch import Tensor, nn

from libner.errors import LibnerError
from libner.tagger.config import WEIGHTS_FILE, ModelConfig, read_config, write_config
from libner.tagger.download import fetch_encoder
from libner.tagger.joint import JointModel
from libner.tagger.vocabulary import fits
from libner.tagger.xlnet import make_attention_linear

_SCALE = 2.0
_LAYER_NUMBER = re.compile(r"\.(\d+)\.")


class LowRankLinear(nn.Module):
    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base
        self.down = nn.Linear(base.in_features, rank, bias=False)
        self.up = nn.Linear(rank, base.out_features, bias=False)
        nn.init.zeros_(self.up.weight)

    def forward(self, inputs: Tensor) -> Tensor:
        flat = inputs.flatten(0, -2)
        # One fused pass: a separate delta and sum would each cost a trip through memory.
        outputs = torch.addmm(self.base(flat), self.down(flat), self.up.weight.T, alpha=_SCALE)
        return outputs.view(*inputs.shape[:-1], -1)


def _add_deltas(encoder: nn.Module, rank: int, frozen_layers: int) -> None:
    encoder.requires_grad_(False)
    for name, module in list(encoder.named_modules()):
        layer = _LAYER_NUMBER.search(name)
        if isinstance(module, nn.Linear) and layer and int(layer[1]) >= frozen_layers:
            encoder.set_submodule(name, LowRankLinear(module, rank))


@torch.no_grad()
def _merge_deltas(encoder: nn.Module) -> None:
    for name, module in list(encoder.named_modules()):
        if isinstance(module, LowRankLinear):
            module.base.weight += _SCALE * module.up.weight @ module.down.weight
            encoder.set_submodule(name, module.base)


def encoder_folder(config: ModelConfig, model_folder: Path) -> Path:
    if config.revision:
        return fetch_encoder(config.encoder, config.revision)
    return model_folder / config.encoder


def load_tokenizer(folder: Path) -> Tokenizer:
    """That of the encoder in `folder`."""
    refusal = LibnerError(
        f"{folder} holds no tokenizer that fits its encoder: "
        "restore the tokenizer's files, or delete the folder if it is a download."
    )
    try:
        settings = transformers.AutoConfig.from_pretrained(folder, local_files_only=True)
        # Words are cut one by one; without the prefix RoBERTa would read each as a word's tail.
        loaded: Any = transformers.AutoTokenizer.from_pretrained(
            folder, add_prefix_space=True, local_files_only=True
        )
        tokenizer: Tokenizer = loaded.backend_tokenizer
    except Exception as error:  # tokenizers raises plain Exceptions
        raise refusal from error
    if not fits(tokenizer, settings.vocab_size):
        raise refusal
    return tokenizer


def _refit(encoder: Any, config: ModelConfig) -> None:
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    if config.linear_attention:
        make_attention_linear(encoder)


def blank_model(config: ModelConfig, encoder_settings: dict[str, Any]) -> JointModel:
    """Of the shape that `load_model` gives, made without any file."""
    transformers.logging.set_verbosity_error()
    encoder = transformers.AutoModel.from_config(
        transformers.AutoConfig.for_model(**encoder_settings), dtype=torch.float32
    )
    _refit(encoder, config)
    return JointModel(encoder, config).eval().requires_grad_(False)


def build_model(config: ModelConfig, encoder_files: Path) -> JointModel:
    """The pretrained encoder under new, untrained layers."""
    transformers.logging.set_verbosity_error()  # unused heads and layers are expected
    transformers.logging.disable_progress_bar()
    try:
        settings = transformers.AutoConfig.from_pretrained(encoder_files, local_files_only=True)
        if config.layers:
            settings.num_hidden_layers = min(config.layers, settings.num_hidden_layers)
        settings.use_mems_eval = settings.use_mems_train = settings.use_cache = False
        settings.attention_probs_dropout_prob = 0.0  # it would rule out fused attention
        encoder = transformers.AutoModel.from_pretrained(
            encoder_files, config=settings, dtype=torch.float32, local_files_only=True
        )
    except (OSError, ValueError, SafetensorError) as error:
        raise LibnerError(
            f"{encoder_files} holds no whole transformers encoder: "
            "restore it, or delete it if it is a download."
        ) from error
    _refit(encoder, config)
    if not config.has_encoder:
        encoder.requires_grad_(False)
    elif config.lora_rank:
        _add_deltas(encoder, config.lora_rank, config.frozen_layers)
    return JointModel(encoder, config)


def trained_tensors(model: JointModel) -> dict[str, torch.Tensor]:
    return {name: tensor for name, tensor in model.named_parameters() if tensor.requires_grad}


def stored_tensors(model: JointModel) -> dict[str, torch.Tensor]:
    """What a model folder holds: all that the pretrained encoder does not supply."""
    static = model.graph.named_buffers("graph") if model.graph else []
    return trained_tensors(model) | dict(static)


def write_tensors(tensors: dict[str, torch.Tensor], path: Path) -> None:
    """Write whole or not at all: a kill must not cost the previous version."""
    partial = path.with_suffix(".partial")
    partial.write_bytes(save({name: t.detach().cpu().contiguous() for name, t in tensors.items()}))
    partial.replace(path)


def save_model(model: JointModel, config: ModelConfig, folder: Path) -> None:
    write_config(config, folder)
    halved = {name: tensor.half() for name, tensor in stored_tensors(model).items()}
    write_tensors(halved, folder / WEIGHTS_FILE)


def load_trainable(folder: Path) -> JointModel:
    """The model as training left it, with its delta apart."""
    config = read_config(folder)
    model = build_model(config, encoder_folder(config, folder))
    try:
        tensors = load_file(folder / WEIGHTS_FILE)
        if tensors.keys() != stored_tensors(model).keys():
            raise RuntimeError("other tensors than the config describes")
        if not all(tensor.isfinite().all() for tensor in tensors.values()):
            raise RuntimeError("weights that are not finite, which int8 could hide")
        model.load_state_dict(tensors, strict=False)
    except (OSError, RuntimeError, SafetensorError) as error:
        raise LibnerError(
            f"{folder / WEIGHTS_FILE} is damaged or belongs to another model: restore it."
        ) from error
    return model


def load_network(folder: Path) -> JointModel:
    """In fp32, ready to tag, with its delta merged into the encoder."""
    model = load_trainable(folder)
    _merge_deltas(model.encoder)
    return model.eval().requires_grad_(False)


def tokenizer_of(folder: Path) -> Tokenizer:
    return load_tokenizer(encoder_folder(read_config(folder), folder))


def load_model(folder: Path) -> tuple[JointModel, Tokenizer]:
    return load_network(folder), tokenizer_of(folder)
