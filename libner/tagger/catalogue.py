"""The bundled models and how ready each is on this machine. Nothing here imports torch."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from libner.errors import LibnerError
from libner.tagger.config import (
    BUNDLED_MODELS,
    CARD_FILE,
    WEIGHTS_FILE,
    find_model,
    languages_of,
    read_config,
)
from libner.tagger.download import cached_encoder, fetch_encoder
from libner.tagger.hardware import INT8, choose_backend
from libner.tagger.prepare import is_prepared, prepare, prepared_folder

MODEL_COLUMNS = ("name", "encoder", "types", "megabytes", "downloaded", "prepared", "languages")


def _describe(folder: Path) -> dict[str, Any]:
    config = read_config(folder)
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    return {
        "name": folder.name,
        "encoder": config.encoder,
        "languages": list(languages_of(folder)),
        "types": list(config.types),
        "megabytes": round(size / 1e6, 1),
        "downloaded": not config.revision or bool(cached_encoder(config.encoder, config.revision)),
        "prepared": is_prepared(prepared_folder(folder, choose_backend(INT8))),
    }


def list_models() -> list[dict[str, Any]]:
    return [_describe(path.parent) for path in sorted(BUNDLED_MODELS.glob(f"*/{WEIGHTS_FILE}"))]


def read_card(name: str) -> str:
    card = find_model(name) / CARD_FILE
    if not card.is_file():
        raise LibnerError(f"The model '{name}' has no {CARD_FILE}: see its config.json instead.")
    return card.read_text("utf-8", errors="replace")


def download_models(names: Sequence[str], report: Callable[[str], None]) -> None:
    """Both the encoder and the int8 form, since only int8 can do without the encoder."""
    folders = {name: find_model(name) for name in names}  # a misspelt name costs no download
    for name, folder in folders.items():
        config = read_config(folder)
        if config.revision and not cached_encoder(config.encoder, config.revision):
            report(f"Downloading {config.encoder} from huggingface.co.")
            fetch_encoder(config.encoder, config.revision)
        prepare(folder, choose_backend(INT8), report)
        report(f"{name} is ready, and needs no network.")
