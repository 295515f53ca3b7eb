import pytest

from libner.batch.sizing import parser_count, pool_shape
from libner.errors import LibnerError
from libner.tagger import hardware

GB = 2**30


@pytest.mark.parametrize(
    ("flags", "gpus", "wanted", "chosen"),
    [
        ({"avx2"}, 0, "auto", "int8"),
        ({"avx512_vnni", "avx512_bf16"}, 0, "auto", "int8-full-range"),
        ({"avx_vnni"}, 1, "int8", "int8-full-range"),
        ({"avx2"}, 1, "auto", "fp16"),
        ({"avx2"}, 1, "fp32", "fp32"),
    ],
)
def test_the_back_end_follows_the_hardware(monkeypatch, flags, gpus, wanted, chosen):
    monkeypatch.setattr(hardware, "cpu_flags", lambda: flags)
    monkeypatch.setattr(hardware, "gpu_count", lambda: gpus)
    monkeypatch.setattr(hardware.platform, "machine", lambda: "x86_64")
    assert hardware.choose_backend(wanted) == chosen


def test_half_precision_needs_a_gpu(monkeypatch):
    monkeypatch.setattr(hardware, "gpu_count", lambda: 0)
    with pytest.raises(LibnerError, match="needs a CUDA GPU"):
        hardware.choose_backend("fp16")


@pytest.mark.parametrize(
    ("wanted", "cpus", "free", "shape"),
    [
        (None, 2, 20 * GB, (2, 1)),
        (None, 8, 2 * GB, (2, 4)),
        (None, 64, 200 * GB, (16, 4)),
        (3, 2, GB, (3, 1)),
    ],
)
def test_threads_are_divided_between_workers(wanted, cpus, free, shape):
    assert pool_shape(wanted, cpus, free) == shape


@pytest.mark.parametrize(("room", "gpus", "parsers"), [(1, 2, 1), (16, 2, 14), (128, 1, 16)])
def test_parsers_leave_a_core_for_each_gpu(room, gpus, parsers):
    assert parser_count(room, gpus) == parsers
