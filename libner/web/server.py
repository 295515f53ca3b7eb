"""Listen on a port and run the site until told to stop."""

import errno
import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from libner.errors import LibnerError
from libner.index.database import open_index
from libner.web.app import create_app
from libner.web.site import Site


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:  # TypeError: a name that cannot be encoded
        number = getattr(error, "errno", None) or 0
        if number == errno.EADDRINUSE:
            raise LibnerError(f"Port {port} is in use: give --port another.") from error
        cause = os.strerror(number) if number > 0 else "no such host"
        raise LibnerError(
            f"Cannot listen on {host} port {port} ({cause}): check --host and --port."
        ) from error


def serve(site: Site, port: int, say: Callable[[str], None]) -> None:
    with open_index(site.db):
        pass  # a missing index is told now, not to the first visitor
    config = uvicorn.Config(
        create_app(site),
        log_level="warning",  # and so no record of what readers look for
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=5,
    )
    with _listen(site.host, port) as listener, suppress(KeyboardInterrupt):
        host = f"[{site.host}]" if ":" in site.host else site.host
        address = f"http://{host}:{listener.getsockname()[1]}{site.prefix}/"
        say(
            f"Serving {address} ({'editing is on' if site.edit else 'read-only'}). Ctrl-C stops it."
        )
        uvicorn.Server(config).run([listener])
