import subprocess
import sys

import numpy as np
import pytest
import torch

from libner.batch.worker import Worker
from libner.errors import LibnerError
from libner.tagger.config import find_model
from libner.tagger.folder import load_model
from libner.tagger.hardware import choose_backend
from libner.tagger.loading import load_tagger
from libner.tagger.prepare import prepare
from libner.tagger.shipping import ship
from libner.tagger.text import tag_text
from libner.tagger.torch_backend import TorchBackend
from libner.tagger.windows import Sentence, WindowMaker
from tests.batch.ray_helpers import TEXT, make_tiny_model

WITHOUT_SPACY_AND_RAY = """
import importlib, pkgutil, sys
sys.modules.update(spacy=None, thinc=None, ray=None)
import libner.tagger
for module in pkgutil.iter_modules(libner.tagger.__path__, "libner.tagger."):
    importlib.import_module(module.name)
"""


@pytest.fixture(scope="module")
def tiny(tiny_xlnet, tmp_path_factory):
    return make_tiny_model(tiny_xlnet, tmp_path_factory.mktemp("tiny"))


def test_the_model_code_imports_without_spacy_and_ray():
    assert subprocess.run([sys.executable, "-c", WITHOUT_SPACY_AND_RAY]).returncode == 0


@pytest.mark.parametrize("backend", ["int8", "fp32"])
def test_a_shipped_model_finds_the_same_mentions(backend):
    prepared = prepare(find_model("base"), choose_backend(backend), print)
    here, there = (tag_text(load_tagger(model, 1), TEXT) for model in (prepared, ship(prepared)))
    assert here
    assert there == here


def gpu_with_room_for(windows, model, tried):
    def allocate(_, inputs):
        tried.append(len(inputs[0]))
        if tried[-1] > windows:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB.")

    model.half().register_forward_pre_hook(allocate)
    return TorchBackend(model)


def test_a_batch_shrinks_until_it_fits_and_stays_so(tiny):
    model, tokenizer = load_model(tiny)
    sentences = [[Sentence(["Kew"] * n, [0] * n)] for n in (9, 2, 7, 4, 1, 8, 3, 6, 5, 10)]
    windows = [WindowMaker(tokenizer).windows(one, 256)[0] for one in sentences]
    expected, tried = TorchBackend(model)(windows), []
    backend = gpu_with_room_for(3, model, tried)
    for _ in range(2):
        np.testing.assert_allclose(backend(windows), expected, atol=0.02)
    assert tried == [10, 5] + [2] * 10


def test_a_gpu_without_room_for_one_window_fails_no_file(tiny):
    worker = Worker()
    worker.load(prepare(tiny, "fp32", print), 1)
    worker._tagger.backend = gpu_with_room_for(0, load_model(tiny)[0], [])
    with pytest.raises(LibnerError, match=r"\(CUDA out of memory\)"):
        worker.tag([(0, TEXT)])
