"""A model folder's `config.json`, and finding the folder from a model's name."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from libner.errors import LibnerError

FORMAT_VERSION = 3
TAGGER_VERSION = 2  # raise it when the same model would find other mentions in the same text
CONFIG_FILE = "config.json"
WEIGHTS_FILE = "weights.safetensors"
PASSAGE_GRAPH_FILE = "graph.safetensors"
KNOWN_NAMES_FILE = "known-names.marisa"  # only in the folder that a run with hints makes
CARD_FILE = "CARD.md"
DEFAULT_MODEL = "base"
MULTILINGUAL_MODEL = "multi"
BUNDLED_MODELS = Path(__file__).parent.parent / "models"
BUNDLED_PARSER = "bundled"
BRANCHES = ("joint", "gcn", "encoder")
ARCS = ("parse", "none", "rich", "nearby")
ANY_LANGUAGE = "mul"  # ISO 639's code for several


@dataclass(frozen=True)
class ModelConfig:
    encoder: str  # a hub name, or a folder (relative to the model's own, or absolute)
    revision: str | None  # the hub commit; None for a folder
    types: tuple[str, ...]
    layers: int | None = None  # keep only the encoder's lowest layers
    frozen_layers: int = 0  # the lowest layers get no delta, so training stops short of them
    lora_rank: int = 16  # 0: the folder holds the whole fine-tuned encoder
    graph_width: int = 128
    window: int = 256  # subwords that the encoder sees at once
    parser: str = BUNDLED_PARSER
    format_version: int = FORMAT_VERSION
    branches: str = "joint"
    # rich: also labels, edges between repeats, and skip connections
    # nearby: those last two, and edges between neighbours in place of a parse
    # passage: no graph within a window; the graph branch is `passage_graph`
    arcs: str = "parse"
    context: bool = True  # False: the encoder sees one sentence at a time
    vector_width: int = 0  # of static word vectors; 0: the encoder's input embeddings serve
    vocabulary: tuple[str, ...] = field(default=(), repr=False)  # the words that have one
    routes: tuple[dict[str, float], ...] = field(default=(), repr=False)  # one per cluster
    shapes_in_encoder: bool = False  # it then knows a word's case even if its pieces do not
    common_words: tuple[str, ...] = field(default=(), repr=False)  # for the gate; none: no gate
    settling: str = ""  # the digest of the file that `settling.py` reads, if the folder has one
    languages: tuple[str, ...] = ()  # ISO 639 codes, or ANY_LANGUAGE; none: it does not say
    multilingual_words: bool = False  # False: text is cut, and names are mended, as English
    english_rules: bool = False  # old print is respelt, and mentions are revised by rule
    linear_attention: bool = False  # False: deltas and int8 miss XLNet's attention
    passage_graph: bytes = field(default=b"", repr=False)  # its file, whose digest the JSON holds
    known_names: bytes = field(default=b"", repr=False)  # a run's, for that graph; never written

    @property
    def has_encoder(self) -> bool:
        return self.branches != "gcn"

    @property
    def has_graph(self) -> bool:
        """Within a window, as a part of the network."""
        return self.branches != "encoder" and self.arcs != "passage"

    @property
    def needs_parse(self) -> bool:
        return self.has_graph and self.arcs in ("parse", "rich")

    @property
    def links_repeats(self) -> bool:
        return self.arcs in ("rich", "nearby")

    @property
    def tags(self) -> list[str]:
        """O first, then B and I of each type: decoding and the loss rely on this order."""
        return ["O", *(f"{edge}-{kind}" for kind in self.types for edge in "BI")]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16] if content else ""


def write_config(config: ModelConfig, folder: Path) -> None:
    if config.passage_graph:
        (folder / PASSAGE_GRAPH_FILE).write_bytes(config.passage_graph)
    fields = asdict(config) | {"passage_graph": _digest(config.passage_graph)}
    del fields["known_names"]
    (folder / CONFIG_FILE).write_text(json.dumps(fields, indent=2) + "\n", "utf-8")


def _passage_graph(folder: Path, digest: str) -> bytes:
    path = folder / PASSAGE_GRAPH_FILE
    content = path.read_bytes() if digest and path.is_file() else b""
    if _digest(content) != digest:
        raise LibnerError(f"{path} is missing, damaged or belongs to another model: restore it.")
    return content


def read_config(folder: Path) -> ModelConfig:
    try:
        fields = json.loads((folder / CONFIG_FILE).read_bytes())
        if fields["format_version"] > FORMAT_VERSION:
            raise LibnerError(f"The model in {folder} is from a newer libner: upgrade libner.")
        fields["types"] = tuple(fields["types"])
        for name in ("vocabulary", "routes", "common_words", "languages"):
            fields[name] = tuple(fields.get(name, ()))
        fields["passage_graph"] = _passage_graph(folder, fields.get("passage_graph", ""))
        if (folder / KNOWN_NAMES_FILE).is_file():
            fields["known_names"] = (folder / KNOWN_NAMES_FILE).read_bytes()
        return ModelConfig(**fields)
    except (OSError, ValueError, TypeError, KeyError) as error:
        raise LibnerError(
            f"{folder / CONFIG_FILE} is not a libner model's config: "
            "give a folder that `libner train` wrote."
        ) from error


def find_model(name: str) -> Path:
    """A bundled name wins over a folder of that name, so the default never depends on the cwd."""
    bundled = {path.parent.name: path.parent for path in BUNDLED_MODELS.glob(f"*/{WEIGHTS_FILE}")}
    if name in bundled:
        return bundled[name]
    if (Path(name) / WEIGHTS_FILE).is_file():
        return Path(name).resolve()
    raise LibnerError(
        f"There is no model '{name}': use {', '.join(sorted(bundled))} "
        "or a folder that `libner train` wrote."
    )


def languages_of(folder: Path) -> tuple[str, ...]:
    """Empty for a user's own model that does not say."""
    return read_config(folder).languages or (("en",) if folder.parent == BUNDLED_MODELS else ())


def fingerprint(folder: Path) -> str:
    """Identify a model by its content, wherever it lies."""
    digest = hashlib.sha256()
    for name in (CONFIG_FILE, WEIGHTS_FILE):
        with (folder / name).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:16]


def model_version(folder: Path) -> str:
    """All that decides which mentions are found in a text."""
    return f"{fingerprint(folder)}.{TAGGER_VERSION}"
