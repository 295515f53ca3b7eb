"""The work itself. `Worker` is the same in a Ray actor and in the run's own process."""

import gc
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from libner.documents import Mention
from libner.errors import LibnerError
from libner.tagger.config import BUNDLED_PARSER, read_config
from libner.tagger.prepare import PreparedModel

if TYPE_CHECKING:
    from libner.tagger.decoding import Floats
    from libner.tagger.loading import ShippedModel
    from libner.tagger.windows import Window

Task = list[str]  # passages

SECONDS_PER_CALL = 600  # a call takes seconds; this is for a worker that hangs
_TRIAL = ["Mary Seacole sailed."]


@dataclass(frozen=True)
class Failure:
    cause: str


Result = list[Mention] | Failure  # of one passage


def _spare_torch(model: "PreparedModel | ShippedModel") -> None:
    from libner.tagger.parser import import_spacy_without_torch

    config = read_config(model.folder) if isinstance(model, PreparedModel) else model.config
    if config.needs_parse and config.parser == BUNDLED_PARSER:
        import_spacy_without_torch()


class _Actor:
    """On Ray, each tries its model as it starts, so that a bad machine fails no file."""

    def __init__(self) -> None:
        self._others: dict[str, _Actor] = {}  # by model

    def _set_up(self, model: Any, threads: int) -> None:
        raise NotImplementedError

    def with_other(self, name: str, model: Any, threads: int, method: str, *arguments: Any) -> Any:
        """Do a job with another model than it started with. `model` comes with the first only."""
        if name not in self._others:
            self._others[name] = type(self)()
            self._others[name].start(model, threads)
        return getattr(self._others[name], method)(*arguments)

    def node(self) -> str:
        import ray

        return ray.get_runtime_context().get_node_id()

    def start(self, model: Any, threads: int) -> str:
        """Give the node that it is on."""
        self.settle_in(model, threads)
        return self.node()

    def settle_in(self, model: Any, threads: int) -> None:
        """In a process that is there for nothing else."""
        gc.disable()  # what is loaded stays, so searching it for garbage is wasted, now and later
        try:
            self._set_up(model, threads)
        except LibnerError:
            raise
        except Exception as error:
            cause = f"The model does not load ({error!r:.200}): reinstall libner."
            raise LibnerError(cause) from error
        finally:
            gc.freeze()
            gc.enable()


class Worker(_Actor):
    """Does it all, on a CPU."""

    def _set_up(self, model: Any, threads: int) -> None:
        _spare_torch(model)
        self.load(model, threads)
        if isinstance(outcome := self.tag(_TRIAL)[0], Failure):
            raise LibnerError(outcome.cause)

    def load(self, model: "PreparedModel | ShippedModel", threads: int) -> None:
        from libner.tagger.loading import load_tagger

        self._tagger = load_tagger(model, threads)

    def tag(self, task: Task) -> list[Result]:
        from libner.tagger.tagger import tag_passages

        try:
            return list(tag_passages(self._tagger, task))
        except LibnerError:
            raise  # the fault of the model or the device, and of no file
        except Exception as error:  # one odd passage must not cost the others
            if len(task) > 1:
                return [result for passage in task for result in self.tag([passage])]
            return [Failure(f"tagging failed ({error!r:.200}); please report this file")]


class Parser(_Actor):
    """Does a CPU's part of the work, before a GPU's and after it."""

    def _set_up(self, model: "ShippedModel", threads: int) -> None:
        _spare_torch(model)
        self._parser = model.load_parser()
        self.parse(_TRIAL)

    def parse(self, task: Task) -> list["Window"]:
        from libner.tagger.tagger import words_of

        return self._parser.windows([words_of(text, self._parser.cutter) for text in task])

    def decode(self, task: Task, logits: "Floats") -> list[list[Mention]]:
        from libner.tagger.tagger import find_mentions

        parser = self._parser
        return find_mentions(lambda passages: parser.spans(passages, logits), task, parser.cutter)


class GpuWorker(_Actor):
    def _set_up(self, model: "ShippedModel", threads: int) -> None:
        from tokenizers import Tokenizer

        from libner.tagger.windows import Sentence, WindowMaker

        self._backend = model.load_backend(threads)
        trial = [Sentence(["Mary", "sailed"], [1, 1])]
        maker = WindowMaker(Tokenizer.from_str(model.tokenizer))
        self.score(maker.windows(trial, model.config.window))

    def score(self, *tasks: list["Window"]) -> list["Floats"]:
        """The logits of each task's words. The tasks share batches."""
        import numpy as np

        from libner.tagger.tagger import run_network

        logits = run_network(self._backend, [window for windows in tasks for window in windows])
        words = [sum(len(window.shapes) for window in windows) for windows in tasks]
        return np.split(logits, np.cumsum(words[:-1], dtype=int))
