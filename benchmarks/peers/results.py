"""Each system's run, kept on disk with its spans so that a stopped benchmark goes on."""

import hashlib
import json
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean
from types import ModuleType

from benchmarks.peers.collection import HEADLINE, Document, count_words, even_sample, measure_of
from benchmarks.peers.machine import has_bf16, processor
from benchmarks.peers.processes import Cost
from benchmarks.peers.scorer import Found, Pair, accuracy, pair
from benchmarks.peers.systems import BF16, System
from benchmarks.steps import kept

_WORDS_IN_EMULATED_BF16 = 4_000


@dataclass(frozen=True)
class Result:
    words: int
    cost: Cost
    pairs: dict[str, list[Pair]]  # by set; this and `f1` are empty if it ran on a sample
    f1: dict[str, float]

    @property
    def speed(self) -> float:
        return self.words / self.cost.seconds

    @property
    def headline(self) -> float:
        return fmean(self.f1[name] for name in HEADLINE)


class Results:
    def __init__(
        self, folder: Path, tool: ModuleType, documents: Sequence[Document], sets: Sequence[str]
    ) -> None:
        self.tool, self.documents, self.sets = tool, documents, sets
        # Runs compare only on the same text and the same processor.
        same = json.dumps([processor(), *(document.text for document in documents)])
        self.folder = folder / f"runs-{hashlib.sha256(same.encode()).hexdigest()[:8]}"
        self.folder.mkdir(parents=True, exist_ok=True)

    def path(self, system: System) -> Path:
        name = f"{system.key}-{system.version()}".rstrip("-")
        return self.folder / f"{name}.json"

    def measure(self, system: System) -> None:
        kept(self.path(system), lambda: self._run(system))

    def _run(self, system: System) -> str:
        emulated = system == BF16 and not has_bf16()
        documents = self.documents
        if emulated:  # too slow for the whole collection, and no user would run it so
            documents = even_sample(self.tool, documents, _WORDS_IN_EMULATED_BF16)
        system.fetch()
        with tempfile.TemporaryDirectory() as scratch:
            cost, found = system.run(self.tool, [each.text for each in documents], Path(scratch))
        spans = [] if emulated else list(map(asdict, found))
        return json.dumps({"words": count_words(documents), "cost": asdict(cost), "found": spans})

    def read(self, system: System) -> Result | None:
        path = self.path(system)
        if not path.exists():
            return None
        run = json.loads(path.read_bytes())
        found = [
            Found(each["letters"], list(map(tuple, each["spans"])), each["scores"])
            for each in run["found"]
        ]
        pairs = {name: self._pairs(name, found) for name in self.sets} if found else {}
        f1 = {name: accuracy(self.tool, own, measure_of(name)).f1 for name, own in pairs.items()}
        return Result(run["words"], Cost(**run["cost"]), pairs, f1)

    def _pairs(self, name: str, found: Sequence[Found]) -> list[Pair]:
        both = zip(self.documents, found, strict=True)
        own = [(document.gold, each) for document, each in both if document.part == name]
        types = {kind for (_, spans), _ in own for _, _, kind in spans}
        return [pair(self.tool, gold, each, types) for gold, each in own]
