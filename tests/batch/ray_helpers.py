import shutil
from pathlib import Path

from libner.tagger.config import BUNDLED_MODELS, ModelConfig

PRETEND = Path(__file__).with_name("pretend")
TEXT = "Mary Seacole opened the British Hotel near Balaclava.\n\nThe Times praised her."


def make_tiny_model(encoder, folder):
    """Untrained, so it finds names everywhere. Its parser is a folder of its own too."""
    import torch

    from libner.tagger.folder import build_model, save_model

    shutil.copytree(encoder, folder / "encoder")
    parser = shutil.copytree(BUNDLED_MODELS / "parser", folder / "parser")
    config = ModelConfig("encoder", None, ("LOC", "PER"), lora_rank=0, parser=str(parser))
    torch.manual_seed(0)
    save_model(build_model(config, encoder), config, folder)
    return folder


def files_holding(text, folder):
    files = filter(Path.is_file, folder.rglob("*"))
    return [file for file in files if text.encode() in file.read_bytes()]
