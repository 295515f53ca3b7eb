"""Become a Ray driver, of a private instance or of a cluster, telling Ray no more than it needs."""

import io
import logging
import os
import re
import signal
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from typing import Any

import psutil

from libner.errors import LibnerError

_JOB_NAME = "libner annotate"
_MAY_HOLD_A_PASSWORD = re.compile(r"postgres(ql)?(\+\w+)?://.*", re.DOTALL)


def _set_variables(values: Mapping[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def environment(**values: str | None) -> Iterator[None]:
    former = {name: os.environ.get(name) for name in values}
    _set_variables(values)
    try:
        yield
    finally:
        _set_variables(former)


@contextmanager
def ray_session() -> Iterator[None]:
    """When it ends, Ray ends our actors and frees what we gave it."""
    with environment(
        # Ray then takes 127.0.0.1 as it stands, and does not look for a route to the internet.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
    ):
        import ray
        from ray._private import ray_constants

        if ray.is_initialized():
            raise LibnerError("This process is using Ray already: shut it down, or use workers=0.")
        ray_constants.ENABLE_RAY_CLUSTER = False  # in case Ray was imported earlier
        ray_constants.RAY_ENABLE_UV_RUN_RUNTIME_ENV = False  # it would pack up the working folder
        ray._raylet.AuthenticationTokenLoader.instance().reset_cache()
        try:
            with redirect_stdout(io.StringIO()):  # where Ray prints its notice of a dead worker
                yield
        finally:
            ray.shutdown()


def _hide_command_line() -> None:
    """Ray keeps it as the job's name, and its monitors read those of a node's processes."""
    import ray

    ray._private.utils.get_entrypoint_name = lambda: _JOB_NAME
    typed = psutil.Process().cmdline()
    shown = [_MAY_HOLD_A_PASSWORD.sub("***", word) for word in typed]
    if shown != typed:
        ray._raylet.setproctitle(" ".join(shown))


def connect(address: str, **options: Any) -> None:
    import ray

    _hide_command_line()
    withheld = {
        name: None
        for name, value in os.environ.items()
        if re.fullmatch("PG.*PASSWORD", name) or _MAY_HOLD_A_PASSWORD.search(value)
    }
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with environment(**withheld):
        ray.init(
            address,
            log_to_driver=False,
            logging_level=logging.ERROR,
            # Or workers would import from the working folder, which may be the collection.
            job_config=ray.job_config.JobConfig(_client_job=True),
            **options,
        )
    if signal.getsignal(signal.SIGTERM) != on_sigterm:  # Ray replaces it, on the main thread
        signal.signal(signal.SIGTERM, on_sigterm)
