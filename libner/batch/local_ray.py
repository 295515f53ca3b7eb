"""A private Ray instance that listens on loopback only and calls no outside address."""

import os
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from libner.batch.janitor import janitor, marks
from libner.batch.ray_driver import connect, environment, ray_session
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


@contextmanager
def confined() -> Iterator[None]:
    """Any Ray that starts in here stays on loopback, and wants a token."""
    token = os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32)
    private = environment(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=token, RAY_REDIS_ADDRESS=None)
    with private, ray_session():
        from ray._private import services

        # The API server asks cloud metadata addresses about the machine, whatever the settings.
        if not hasattr(services, "start_api_server"):
            raise LibnerError("This Ray cannot be kept off the network: reinstall libner.")
        services.start_api_server = lambda *_, **__: (None, None)
        yield


@contextmanager
def _without_extras() -> Iterator[None]:
    """There is nothing to scale, no log to forward and no dashboard, and each is slow to start."""
    from ray._private import node, utils

    stand_ins = [
        (node.Node, "start_monitor", lambda _: None),
        (node.Node, "start_log_monitor", lambda _: None),
        (utils, "get_dashboard_dependency_error", ImportError),  # the agent is then minimal
    ]
    with ExitStack() as restore:
        for owner, name, stand_in in stand_ins:
            if hasattr(owner, name):
                restore.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, stand_in)
        yield


@contextmanager
def local_ray(cpus: int, gpus: int, model_bytes: int = 0) -> Iterator[None]:
    scratch = _scratch_folder()
    with janitor(scratch), confined():
        try:
            with environment(**marks(scratch)), _without_extras():
                connect(
                    "local",
                    include_dashboard=False,
                    num_cpus=cpus,
                    num_gpus=gpus,
                    resources={"TPU": 0},  # looking for TPUs is another metadata call
                    object_store_memory=_OBJECT_STORE_BYTES + model_bytes,
                    _temp_dir=str(scratch),
                )
        except Exception as error:
            raise LibnerError(f"Ray did not start ({error!r:.200}): try --workers 0.") from error
        yield
