"""With this folder on PYTHONPATH, Ray's workers are on the machine that PRETEND_* describe."""

import os
import signal
import sys
import time
from pathlib import Path

pretend = {name.removeprefix("PRETEND_"): value for name, value in os.environ.items()}


def note(event):
    with Path(pretend["LOG"]).open("a") as log:
        print(event, pretend.get("NAME"), os.environ.get("CUDA_VISIBLE_DEVICES") or "-", file=log)


def refuse_hidden_files(event, arguments):
    if event == "open" and str(arguments[0]).startswith(tuple(pretend["HIDDEN"].split(":"))):
        raise FileNotFoundError(arguments[0])


def with_troubles(split_paragraphs):
    def split(text, *cutter):
        if "deadly" in text:
            os._exit(1)
        while "endless" in text or f"stall-{pretend.get('NAME')}" in text:
            note("stalled")
            time.sleep(1000)
        return split_paragraphs(text, *cutter)

    return split


def with_faults(score):
    def faulty(backend, windows):
        if any(len(window.shapes) == 13 for window in windows):
            raise RuntimeError("the device has failed")
        return score(backend, windows)

    return faulty


def pretend_gpu():
    """The real network, in half precision on the CPU."""
    from libner.tagger import loading

    load_backend = loading.ShippedModel.load_backend

    def load(model, threads):
        backend = load_backend(model, threads)
        if model.backend != "fp16":
            return backend
        if os.environ["CUDA_VISIBLE_DEVICES"] == pretend.get("BROKEN_GPU"):
            raise OSError("no kernel image is available")

        def score(windows):
            note("scored")
            assert "spacy" not in sys.modules
            if "CRASH" in pretend and any(len(window.shapes) == 13 for window in windows):
                note("crashed")
                os._exit(1)
            if any(len(window.shapes) == 17 for window in windows):
                while Path(f"{pretend['LOG']}.held").exists():
                    time.sleep(0.1)
            return backend(windows)

        return score

    loading.ShippedModel.load_backend = load


def noting_depth(call):
    def noted(crew, job, model, method, *arguments):
        call(crew, job, model, method, *arguments)
        if method == "score":
            note(f"{max(crew._loads().values())} deep")

    return noted


if any(word.endswith("log_monitor.py") for word in sys.orig_argv[:3]):
    signal.pause()  # it is slow to start, and no driver of ours listens to it

if "LEAN" in pretend and any(word.endswith("loopback_node.py") for word in sys.orig_argv[:2]):
    from libner.batch.pool import connecting

    with connecting.confined():
        connecting._leave_out_extras()

limits = pretend.keys() & {"SECONDS_PER_CALL", "SETBACKS_PER_WORKER"}
if limits and "libner.batch.pool.ray_driver" in sys.orig_argv:
    from libner.batch.pool.connecting import import_ray

    import_ray()
    from libner.batch.pool import ray_pool

    for limit in limits:
        setattr(ray_pool, limit if hasattr(ray_pool, limit) else f"_{limit}", int(pretend[limit]))
    ray_pool.Crew.call = noting_depth(ray_pool.Crew.call)

if "WITHOUT_RAY" in pretend and "libner.batch.pool.ray_driver" in sys.orig_argv:
    from libner.tagger import tagger

    tagger.split_paragraphs = with_troubles(tagger.split_paragraphs)

if any("default_worker.py" in word for word in sys.orig_argv[:3]):
    from libner.tagger import config, hardware, tagger
    from libner.tagger.loading import OnnxBackend

    hardware.has_exact_int8 = lambda: "VNNI" in pretend
    config.TAGGER_VERSION += "NEWER" in pretend
    if pretend.get("WITHOUT_RAY") != "only":
        tagger.split_paragraphs = with_troubles(tagger.split_paragraphs)
    if "FAULT" in pretend:
        OnnxBackend.__call__ = with_faults(OnnxBackend.__call__)
    if "CUDA" in pretend:
        hardware.gpu_count, hardware.GPU_DEVICE = lambda _: 1, "cpu"
        pretend_gpu()
    if "HIDDEN" in pretend:
        sys.addaudithook(refuse_hidden_files)
