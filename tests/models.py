"""Tiny real models, for tests whose subject is not what a model finds."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from subprocess import CompletedProcess
from types import SimpleNamespace
from unittest.mock import patch

from libner.tagger import prepare
from libner.tagger.config import BUNDLED_MODELS, ModelConfig

TEXT = "Mary Seacole opened the British Hotel near Balaclava.\n\nThe Times praised her."


def make_tiny_model(encoder, folder, arcs="parse", **fields):
    """Untrained, so it finds names everywhere. Its parser is a folder of its own too.

    With no arcs, a worker starts in half the time, since it does not import spaCy.
    """
    import torch

    from libner.tagger.folder import build_model, save_model

    shutil.copytree(encoder, folder / "encoder")
    parser = shutil.copytree(BUNDLED_MODELS / "parser", folder / "parser")
    config = ModelConfig(
        "encoder", None, ("LOC", "PER"), lora_rank=0, parser=str(parser), arcs=arcs, **fields
    )
    torch.manual_seed(0)
    save_model(build_model(config, encoder), config, folder)
    return folder


@contextmanager
def converting_here():
    """Models are converted to int8 in this process: another would import PyTorch afresh."""

    def run(command, **_):
        *_, model, target, backend = command
        prepare._export(Path(model), Path(target), backend)
        return CompletedProcess(command, 0)

    with patch.object(prepare, "subprocess", SimpleNamespace(run=run)):
        yield
