"""The one place that touches the network: the first download of a public encoder."""

from pathlib import Path

from huggingface_hub import constants, snapshot_download
from huggingface_hub.utils import disable_progress_bars

from libner.errors import LibnerError

_SMALL_FILES = ["*.json", "*.txt", "*.model"]
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")  # in order of preference


def _is_complete(folder: Path) -> bool:
    return (folder / "config.json").is_file() and any((folder / w).is_file() for w in _WEIGHTS)


def cached_encoder(name: str, revision: str) -> Path | None:
    """Where an earlier download lies, if it is whole."""
    repository = "models--" + name.replace("/", "--")
    folder = Path(constants.HF_HUB_CACHE, repository, "snapshots", revision)
    return folder if _is_complete(folder) else None


def fetch_encoder(name: str, revision: str | None) -> Path:
    """The encoder's folder in the Hugging Face cache, whose name is its commit."""
    if revision and (cached := cached_encoder(name, revision)):
        return cached
    constants.HF_HUB_DISABLE_TELEMETRY = True
    disable_progress_bars()
    try:
        # Weights come last, so a folder that has them has everything.
        snapshot_download(name, revision=revision, allow_patterns=_SMALL_FILES)
        for weights in _WEIGHTS:
            folder = Path(snapshot_download(name, revision=revision, allow_patterns=weights))
            if _is_complete(folder):
                return folder
        cause = "it has no weights"
    except Exception as error:  # the hub client's errors share no narrower base
        cause = type(error).__name__
    raise LibnerError(
        f"Could not download the encoder {name} from huggingface.co ({cause}): check the name, "
        "the network and the room on disk, or copy the caches from another machine as the manual's "
        "'Without a network' describes."
    )
