"""py3langid's identifier. Unpacking it takes nearly a second, so that is done once and kept."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from py3langid.langid import MODEL_FILE, LanguageIdentifier
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file

from libner.stamps import digest_of
from libner.tagger.prepare import cache_folder

# Too like a larger language, or like noise, to be told from it in a few lines.
_LEFT_OUT = ("an", "wa", "vo", "nn", "ht", "lb", "oc", "fy", "qu", "mg", "jv")
_LONGER_CODES = ("grc", "zxx")

_Tables = dict[str, Any]


def _unpacked() -> _Tables:
    whole = LanguageIdentifier.from_model_file(MODEL_FILE)
    known = (code for code in whole.labels if len(code) == 2 or code in _LONGER_CODES)
    whole.set_languages(set(known).difference(_LEFT_OUT))
    return {
        "languages": np.frombuffer(" ".join(whole.nb_classes).encode(), np.uint8),
        "weights": np.ascontiguousarray(whole.nb_ptc),
        "priors": whole.nb_pc,
        "moves": np.asarray(whole.tk_nextmove),
        "rows": np.asarray(whole.tk_row),
        "features": np.asarray(whole.tk_output, np.int32),
    }


def _keep(tables: _Tables, path: Path) -> None:
    """A cache that cannot be written only costs time."""
    partial = path.with_suffix(f".{os.getpid()}.partial")
    with suppress(OSError, SafetensorError):
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            save_file(tables, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@cache
def identifier() -> Any:
    edition = digest_of(py3langid.__version__, _LEFT_OUT, _LONGER_CODES)
    path = cache_folder() / f"languages-{edition}.safetensors"
    try:
        tables: _Tables = load_file(path)
    except (OSError, SafetensorError):
        _keep(tables := _unpacked(), path)
    return LanguageIdentifier(
        *(tables["weights"], tables["priors"], tables["languages"].tobytes().decode().split()),
        *(memoryview(tables["moves"]), tables["features"].tolist()),
        norm_probs=True,
        tk_row=tables["rows"].tolist(),
    )
