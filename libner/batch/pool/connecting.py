"""Connect to Ray: a private instance that stays on loopback, or a cluster that is running."""

import logging
import os
import re
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from libner.batch.pool.janitor import marked_folder
from libner.errors import LibnerError

_JOB_NAME = "libner annotate"

_OBJECT_STORE_BYTES = 100 * 2**20

_AGENTS_PORTS = (
    *("METRICS_AGENT_PORT_NAME", "METRICS_EXPORT_PORT_NAME"),
    *("DASHBOARD_AGENT_LISTEN_PORT_NAME", "RUNTIME_ENV_AGENT_PORT_NAME"),
)
_LAUNCHER = "_private/workers/setup_worker.py"

_ADDRESS = re.compile(r"(?P<host>[\w.-]+|\[[\da-fA-F:.]+\])(?::(?P<port>\d{1,5}))?")
_RAY_PORT = 6379
_SECONDS_TO_ANSWER = 5


def import_ray() -> None:
    """Ray reads these settings only then."""
    os.environ.update(
        # Ray then takes 127.0.0.1 as it stands, and does not look for a route to the internet.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_ENABLE_UV_RUN_RUNTIME_ENV="0",  # it would pack up the working folder
    )
    from ray._private import ray_constants

    ray_constants.ENABLE_RAY_CLUSTER = False  # in case Ray was imported earlier


def _connect(address: str, **options: Any) -> None:
    import ray

    ray._private.utils.get_entrypoint_name = lambda: _JOB_NAME
    ray.init(
        address,
        log_to_driver=False,
        logging_level=logging.ERROR,
        # Or workers would import from the working folder, which may be the collection.
        job_config=ray.job_config.JobConfig(_client_job=True),
        **options,
    )


@contextmanager
def confined() -> Iterator[None]:
    """Any Ray that this process starts from here on stays on loopback, and wants a token."""
    token = os.environ.get("RAY_AUTH_TOKEN") or secrets.token_hex(32)
    os.environ.update(RAY_AUTH_MODE="token", RAY_AUTH_TOKEN=token)
    os.environ.pop("RAY_REDIS_ADDRESS", None)
    import_ray()
    from ray._private import services

    # The API server asks cloud metadata addresses about the machine, whatever the settings.
    if not hasattr(services, "start_api_server"):
        raise LibnerError("This Ray cannot be kept off the network: reinstall libner.")
    services.start_api_server = lambda *_, **__: (None, None)
    yield


def _lean(raylet: list[str]) -> list[str]:
    """Its command without the three programs that import all of Ray to do nothing for us.

    Two agents serve a dashboard and runtime environments, and a launcher puts each worker in one.
    """
    from ray import _raylet

    flags = dict(flag.partition("=")[::2] for flag in raylet[1:])
    for port in _AGENTS_PORTS:  # -1 is Ray's own word for a service that is not in use
        _raylet.persist_port(flags["--session_dir"], flags["--node_id"], getattr(_raylet, port), -1)
    idle = subprocess.list2cmdline([sys.executable, "-IS", "-c", "import signal; signal.pause()"])
    launchers = Path(_raylet.__file__).parent / _LAUNCHER, Path(__file__).with_name("launcher.py")
    theirs, ours = (subprocess.list2cmdline([launcher]) for launcher in launchers)
    changed = {
        "--dashboard_agent_command": idle,
        "--runtime_env_agent_command": idle,
        "--python_worker_command": flags["--python_worker_command"].replace(theirs, ours),
    }
    kept = [flag for flag in raylet if flag.partition("=")[0] not in changed]
    return kept + [f"{name}={value}" for name, value in changed.items()]


def _leave_out_extras() -> None:
    """There is nothing to scale, no log to forward and no dashboard, and each is slow to start."""
    from ray._private import node, services, utils

    start_process = services.start_ray_process

    def start(command: list[str], kind: str, **options: Any) -> Any:
        return start_process(_lean(command) if kind == "raylet" else command, kind, **options)

    stand_ins = [
        (node.Node, "start_monitor", lambda _: None),
        (node.Node, "start_log_monitor", lambda _: None),
        (utils, "get_dashboard_dependency_error", ImportError),  # it would import to find out
        (services, "start_ray_process", start),
    ]
    for owner, name, stand_in in stand_ins:
        setattr(owner, name, stand_in)


def _end_with_its_daemons(node: Any) -> None:
    """Ray would wait minutes for some of them. The raylet itself ends with either agent."""
    while not node.dead_processes():
        time.sleep(0.5)
    os._exit(1)


def start_local_ray(cpus: int, gpus: int, model_bytes: int) -> None:
    """In a driver's own process."""
    with confined():
        from ray._private import worker

        _leave_out_extras()
        try:
            _connect(
                "local",
                include_dashboard=False,
                num_cpus=cpus,
                num_gpus=gpus,
                resources={"TPU": 0},  # looking for TPUs is another metadata call
                object_store_memory=_OBJECT_STORE_BYTES + model_bytes,
                _temp_dir=marked_folder(),
            )
        except Exception as error:
            raise LibnerError(f"Ray did not start ({error!r:.200}): try --workers 0.") from error
    threading.Thread(target=_end_with_its_daemons, args=[worker._global_node], daemon=True).start()


def _reachable(address: str) -> str:
    """As HOST:PORT. Ray itself would go on trying for many minutes."""
    if address == "auto":
        from ray._private.services import canonicalize_bootstrap_address

        try:
            address = str(canonicalize_bootstrap_address(address))
        except (ConnectionError, ValueError) as error:
            raise LibnerError(
                "--ray-address auto found no Ray on this machine: start it, or give HOST:PORT."
            ) from error
    parts = _ADDRESS.fullmatch(address.strip())
    if not parts or (port := int(parts["port"] or _RAY_PORT)) >= 2**16:
        raise LibnerError(
            "--ray-address takes the HOST:PORT that `ray start --head` printed, "
            "with no ray:// or http:// before it."
        )
    address = f"{parts['host']}:{port}"
    try:
        socket.create_connection((parts["host"].strip("[]"), port), _SECONDS_TO_ANSWER).close()
    except (OSError, UnicodeError) as error:
        raise LibnerError(
            f"No Ray cluster answers at {address} ({getattr(error, 'strerror', None) or error}): "
            "check the address and that the cluster is up."
        ) from error
    return address


def _check_that_this_is_a_node(address: str) -> None:
    import ray
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled
    from ray._private.services import find_node_ids

    # Without a token, the call below would end this process from native code.
    ensure_token_if_auth_enabled(create_token_if_missing=False)
    nodes = ray._raylet.GcsClient(address=address).get_all_node_info(_SECONDS_TO_ANSWER)
    alive = {key.hex() for key, node in nodes.items() if node.state == node.ALIVE}
    if alive.isdisjoint(find_node_ids()):
        raise LibnerError(
            "This machine is not a node of the cluster: "
            f"run `ray start --address={address} --num-cpus=0 --num-gpus=0` on it first."
        )


def _refusal(address: str, error: Exception) -> LibnerError:
    import ray

    if isinstance(error, ray.exceptions.AuthenticationError):
        return LibnerError(
            f"The Ray cluster at {address} wants its token: "
            "put it in ~/.ray/auth_token, or name its file in RAY_AUTH_TOKEN_PATH."
        )
    if len(versions := re.findall(r"Ray: (\S+)\s+Python: (\S+)", str(error))) == 2:
        theirs, ours = ("Ray {} on Python {}".format(*pair) for pair in versions)
        return LibnerError(
            f"The cluster at {address} runs {theirs}, and this machine {ours}: install the same."
        )
    return LibnerError(
        f"What answers at {address} is not a working Ray head ({type(error).__name__}): "
        "give the HOST:PORT that `ray start --head` printed."
    )


def join_ray(address: str) -> None:
    """In a driver's own process."""
    os.environ["RAY_py_gcs_connect_timeout_s"] = str(_SECONDS_TO_ANSWER)  # noqa: SIM112
    import_ray()
    import ray

    address = _reachable(address)
    try:
        _check_that_this_is_a_node(address)
        _connect(address)
    except (ray.exceptions.RayError, OSError, RuntimeError) as error:
        raise _refusal(address, error) from error
