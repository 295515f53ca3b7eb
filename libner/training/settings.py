"""What a training run is asked to do. Each field is an option of `libner train`."""

from dataclasses import dataclass
from dataclasses import replace as changed
from pathlib import Path
from typing import Any, NamedTuple

from libner.errors import LibnerError
from libner.tagger.config import DEFAULT_MODEL

RECIPES = ("libner", "paper")
CLUSTERINGS = ("flat", "hierarchical")
# Any of these asks for a new network, and so for a start from the plain encoder.
SHAPING = (
    *("encoder", "revision", "layers", "frozen_layers", "lora_rank"),
    *("branches", "arcs", "vectors", "parser"),
)


class Schedule(NamedTuple):
    epochs: int
    learning_rate: float
    batch_subwords: int


_CONTINUED = Schedule(8, 3e-4, 512)
_NEW_DELTA = Schedule(4, 6e-4, 768)
_WHOLE_ENCODER = Schedule(4, 5e-5, 768)
_GRAPH_ALONE = Schedule(12, 3e-3, 768)
_NEW_OUTPUT = Schedule(10, 3e-3, 256)
_CONTINUED_OUTPUT = Schedule(4, 3e-4, 256)
_PAPER = Schedule(4, 5e-5, 256)  # 16 sentences are about 256 words, for the joint layer


@dataclass(frozen=True)
class TrainingSettings:
    train: tuple[Path, ...]
    out: Path
    dev: Path | None = None
    ignore_labels: tuple[tuple[Path, str], ...] = ()  # a type whose labels in one file are unsound
    start: tuple[str, ...] = ()  # --from
    recipe: str = "libner"
    encoder: str | None = None
    revision: str | None = None
    layers: int | None = None
    frozen_layers: int | None = None
    lora_rank: int | None = None
    branches: str | None = None
    arcs: str | None = None
    vectors: Path | None = None
    parser: str | None = None
    only_output: bool = False
    similar_to: tuple[Path, ...] = ()
    top_k: int | None = None
    clusters: int | None = None
    clustering: str = "flat"
    epochs: int | None = None
    learning_rate: float | None = None
    batch_subwords: int | None = None
    patience: int = 3
    seed: int = 0
    replace: bool = False

    def __post_init__(self) -> None:
        if self.start and self._shaping:
            option = self._shaping[0].replace("_", "-")
            raise LibnerError(f"--{option} makes a new network, so it cannot go with --from.")
        if bool(self.similar_to) != bool(self.top_k):
            raise LibnerError("--similar-to and --top-k go together: give both.")
        if self.branches == "encoder" and (self.vectors or self.arcs):
            raise LibnerError("--vectors and --arcs are for the graph: leave out --branches.")
        if self.clustering != "flat" and not self.clusters:
            raise LibnerError("--clustering needs --clusters.")
        if self.frozen_layers and (self.lora_rank == 0 or (self.is_paper and not self.lora_rank)):
            raise LibnerError("--frozen-layers needs a delta: give a --lora-rank above 0.")
        untrained_graph = self.branches in ("gcn", "joint") or self.vectors or self.arcs
        if self.fits_only_output and untrained_graph:
            raise LibnerError(
                "--only-output and --clusters would leave a new graph untrained: "
                "train a model first, and give it with --from."
            )

    @property
    def _shaping(self) -> list[str]:
        return [name for name in SHAPING if getattr(self, name) is not None]

    @property
    def is_paper(self) -> bool:
        return self.recipe == "paper"

    @property
    def starting_models(self) -> tuple[str, ...]:
        return self.start or (() if self._shaping or self.is_paper else (DEFAULT_MODEL,))

    @property
    def fits_only_output(self) -> bool:
        return self.only_output or bool(self.clusters)

    def schedule(self, has_encoder: bool, lora_rank: int) -> Schedule:
        """What was asked for, and for the rest what suits the part that is trained."""
        if self.is_paper:
            usual = _PAPER
        elif self.fits_only_output:
            usual = _CONTINUED_OUTPUT if self.starting_models else _NEW_OUTPUT
        elif not has_encoder:
            usual = _GRAPH_ALONE
        elif not lora_rank:
            usual = _WHOLE_ENCODER
        else:
            usual = _CONTINUED if self.starting_models else _NEW_DELTA
        return Schedule(*(getattr(self, name) or value for name, value in usual._asdict().items()))

    def stages(self, folder: Path) -> list["TrainingSettings"]:
        """The paper trains each branch alone, and then the joint layer over the two."""
        if not self.is_paper or self.start or self.fits_only_output:
            return [self]
        if self.branches in ("gcn", "encoder"):
            return [self]
        graph = changed(self, branches="gcn", out=folder / "gcn")
        encoder = changed(self, branches="encoder", vectors=None, arcs=None, out=folder / "encoder")
        unshaped: dict[str, Any] = dict.fromkeys(SHAPING)
        start = (str(encoder.out), str(graph.out))
        return [graph, encoder, changed(self, start=start, only_output=True, **unshaped)]
