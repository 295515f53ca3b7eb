"""A real, throwaway S3 server on loopback: SeaweedFS."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx

KEYS = {"AWS_ACCESS_KEY_ID": "librarian", "AWS_SECRET_ACCESS_KEY": "open-sesame"}
_PORTS = [
    f"{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]
_IDENTITIES = [
    {
        "name": "librarian",
        "credentials": [dict(zip(("accessKey", "secretKey"), KEYS.values(), strict=True))],
        "actions": ["Admin"],
    },
    {"name": "anonymous", "actions": ["Read:public", "List:public"]},
]


def _program():
    folders = [*os.get_exec_path(), str(Path(__file__).parents[2] / ".venv/seaweedfs/bin")]
    if not (weed := shutil.which("weed", path=os.pathsep.join(folders))):
        raise RuntimeError("SeaweedFS is not installed: `make test` sees to that.")
    return weed


@contextmanager
def s3_server(folder):
    """Gives its address. For its first 15 seconds the server keeps uploads waiting."""
    with ExitStack() as held:
        free = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in _PORTS]
        ports = [one.getsockname()[1] for one in free]
    (folder / "identities.json").write_text(json.dumps({"identities": _IDENTITIES}))
    options = (
        "server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -s3 -s3.config=identities.json "
        "-s3.port.iceberg=0 -master.telemetry=false -master.peers=none "
        "-master.volumeSizeLimitMB=1000 -volume.max=100 "
        "-volume.minFreeSpace=0 -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    ) + "".join(f" -{name}={port}" for name, port in zip(_PORTS, ports, strict=True))
    command = [_program(), *options.split()]
    url, log = f"http://127.0.0.1:{ports[0]}", folder / "log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as weed,
        httpx.Client(trust_env=False) as client,
    ):
        try:
            deadline = time.monotonic() + 120
            while weed.poll() is None and time.monotonic() < deadline:
                with suppress(httpx.TransportError):
                    client.get(url)
                    break
                time.sleep(0.1)
            else:
                raise RuntimeError(f"SeaweedFS did not start:\n{log.read_text()}")
            yield url
        finally:
            weed.kill()
