"""The nodes of a cluster: which can work, and how many workers they have room for."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import ray
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from libner.errors import LibnerError, RayStoppedError
from libner.tagger import config, hardware
from libner.tagger.hardware import at_most, parser_count, worker_room

if TYPE_CHECKING:
    from libner.batch.pool.ray_pool import Crew

_SECONDS_TO_ANSWER = 120
_SECONDS_BETWEEN_SURVEYS = 3


@dataclass(frozen=True)
class _Node:
    name: str
    room: int  # for workers on its CPUs
    gpus: int
    has_exact_int8: bool


def _edition() -> str:
    return f"libner {version('libner')} (tagger {config.TAGGER_VERSION})"


def describe_node(count_gpus: bool) -> dict[str, Any]:
    """Other versions of libner call this too: keep its name, its argument and "edition"."""
    gpus = hardware.gpu_count(lambda _: None) if count_gpus else 0
    return {"edition": _edition(), "gpus": gpus, "has_exact_int8": hardware.has_exact_int8()}


def _ask(node_id: str, count_gpus: bool = False) -> Any:
    def describe() -> dict[str, Any]:  # nested, so that it travels whole to a node without libner
        try:
            from libner.batch.pool.cluster import describe_node
        except ImportError as error:
            return {"edition": f"no working libner ({error})"}
        return describe_node(count_gpus)

    there = NodeAffinitySchedulingStrategy(node_id, soft=False)
    task: Any = ray.remote(num_cpus=0, max_calls=1)(describe)
    return task.options(scheduling_strategy=there).remote()


def is_up(node_id: str) -> bool:
    """Asks the node itself, since Ray takes a while to miss one."""
    try:
        ray.get(_ask(node_id), timeout=_SECONDS_TO_ANSWER)
    except ray.exceptions.RayError:
        return False
    return True


class Cluster:
    def __init__(
        self, most_workers: int | None, most_gpus: int | None, warn: Callable[[str], None]
    ) -> None:
        self._most_workers, self._most_gpus = most_workers, most_gpus
        self.backend: str | None = None  # once it is chosen, a node that joins has to suit it
        self._nodes: dict[str, _Node] = {}
        self._questions: dict[str, Any] = {}  # by node; None once answered
        self._warn = warn
        faults = self._survey(_SECONDS_TO_ANSWER)
        if not any(node.room for node in self._nodes.values()):
            raise LibnerError(
                f"{faults[0]}."
                if faults
                else "No node of the cluster offers a CPU and 1 GB of memory: see `ray status`."
            )
        self._report(faults)

    @property
    def gpus(self) -> int:
        return at_most(self._most_gpus, sum(node.gpus for node in self._nodes.values()))

    @property
    def has_exact_int8(self) -> bool:
        return all(node.has_exact_int8 for node in self._nodes.values() if node.room)

    def _keep_up(self) -> None:
        if time.monotonic() - self._surveyed > _SECONDS_BETWEEN_SURVEYS:
            self._report(self._survey(patience=0))

    def rooms(self) -> dict[str, int]:
        """How many of each node's cores the run may use."""
        self._keep_up()
        rooms: dict[str, int] = {}
        for key, node in self._nodes.items():
            left = self._most_workers and self._most_workers - sum(rooms.values())
            rooms[key] = at_most(left, node.room)
        return rooms

    def resize(self, cpu_crew: "Crew[Any]", gpu_crew: "Crew[Any] | None") -> None:
        self._keep_up()
        room = sum(node.room for node in self._nodes.values())
        if gpu_crew:
            gpu_crew.resize(self.gpus, {key for key, node in self._nodes.items() if node.gpus})
            room = min(room, self._most_workers or parser_count(room, self.gpus))
        cpu_crew.resize(at_most(self._most_workers, room), set(self._nodes))

    def _report(self, faults: list[str]) -> None:
        for fault in faults:
            self._warn(f"{fault}; the run goes on.")

    def _survey(self, patience: float) -> list[str]:
        """Give what is newly wrong."""
        listed = {node["NodeID"]: node for node in ray.nodes() if node["Alive"]}
        if ray.get_runtime_context().get_node_id() not in listed:
            raise RayStoppedError
        faults = [
            f"The node {self._nodes.pop(key).name} has left the cluster"
            for key in self._nodes.keys() - listed.keys()
        ]
        for key in listed.keys() - self._questions.keys():
            if (offers := listed[key]["Resources"]).keys() & {"CPU", "GPU"}:
                self._questions[key] = _ask(key, "GPU" in offers and self._most_gpus != 0)
        asked = {question: key for key, question in self._questions.items() if question}
        for question in ray.wait(list(asked), num_returns=len(asked) or 1, timeout=patience)[0]:
            key = asked[question]
            self._questions[key] = None
            if key in listed and (fault := self._admit(listed[key], question)):
                faults.append(fault)
        self._surveyed = time.monotonic()
        return faults

    def _admit(self, listed: dict[str, Any], question: Any) -> str | None:
        name = f"{listed['NodeManagerHostname']} ({listed['NodeManagerAddress']})"
        try:
            found = ray.get(question)
        except (ray.exceptions.TaskUnschedulableError, ray.exceptions.NodeDiedError):
            return None  # it had died before Ray knew
        except ray.exceptions.RayError as error:
            return f"The node {name} cannot run libner ({type(error).__name__}): see its Ray logs"
        if found["edition"] != _edition():
            return f"The node {name} has {found['edition']}: install {_edition()} there, as here"
        offers = listed["Resources"]
        room = worker_room(offers.get("CPU", 0), offers.get("memory", 0))
        if room and self.backend == hardware.INT8_FULL_RANGE and not found["has_exact_int8"]:
            return f"The node {name} lacks VNNI, which this run uses, and waits for the next"
        declared = int(offers.get("GPU", 0)) if self._most_gpus != 0 else 0
        gpus = declared if found["gpus"] else 0
        self._nodes[listed["NodeID"]] = _Node(name, room, gpus, found["has_exact_int8"])
        if gpus < declared:
            return (
                f"The node {name} offers a GPU that its PyTorch cannot use, so only its CPUs work"
            )
        return None
