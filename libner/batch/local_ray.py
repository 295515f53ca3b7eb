"""A private Ray instance that listens on loopback only and calls no outside address."""

import io
import logging
import os
import secrets
import shutil
import signal
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path

import psutil

from libner.errors import LibnerError

_PREFIX = "libner-ray-"
_LONGEST_TEMP_ROOT = 10  # Ray's socket paths must fit in 103 bytes, and it adds up to 64
_OBJECT_STORE_BYTES = 100 * 2**20


def _scratch_folder() -> Path:
    root = tempfile.gettempdir()
    root = root if len(os.fsencode(root)) <= _LONGEST_TEMP_ROOT else "/tmp"
    for left_by_a_kill in Path(root).glob(f"{_PREFIX}*-*"):
        owner = left_by_a_kill.name.removeprefix(_PREFIX).split("-")[0]
        if owner.isdigit() and not psutil.pid_exists(int(owner)):
            shutil.rmtree(left_by_a_kill, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{os.getpid()}-", dir=root))


def _confine() -> None:
    """Ray reads these when it is first imported."""
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # makes its address 127.0.0.1
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ["RAY_ENABLE_UV_RUN_RUNTIME_ENV"] = "0"  # or it would pack up the working folder
    os.environ["RAY_AUTH_MODE"] = "token"
    os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
    os.environ.pop("RAY_REDIS_ADDRESS", None)
    from ray._private import services

    # The API server asks cloud metadata addresses about the machine, whatever the settings say.
    if not hasattr(services, "start_api_server"):
        raise LibnerError("This version of Ray cannot be kept off the network: reinstall libner.")
    services.start_api_server = lambda *_, **__: (None, None)


@contextmanager
def local_ray(cpus: int, gpus: int) -> Iterator[None]:
    _confine()
    import ray

    scratch = _scratch_folder()
    ours = signal.getsignal(signal.SIGTERM)
    others = set(psutil.Process().children(recursive=True))
    try:
        try:
            ray.init(
                address="local",
                include_dashboard=False,
                num_cpus=cpus,
                num_gpus=gpus,
                resources={"TPU": 0},  # looking for TPUs is another metadata call
                object_store_memory=_OBJECT_STORE_BYTES,
                log_to_driver=False,
                logging_level=logging.ERROR,
                _temp_dir=str(scratch),
            )
        except Exception as error:
            raise LibnerError(f"Ray did not start ({error!r:.200}): try --workers 0.") from error
        signal.signal(signal.SIGTERM, ours)  # Ray has replaced it
        with redirect_stdout(io.StringIO()):  # where Ray prints its notice of a dead worker
            yield
    finally:
        started = [p for p in psutil.Process().children(recursive=True) if p not in others]
        ray.shutdown()
        for process in started:  # Ray's agents would linger for a minute
            with suppress(psutil.Error):
                if any(scratch.name in part for part in process.cmdline()):
                    process.kill()
        shutil.rmtree(scratch, ignore_errors=True)
