"""Pictures of pages, made within limits and kept in memory, where any user may keep them and
nothing outlasts the site. Whether a page may be shown is for the caller to ask, each time."""

import json
import logging
import subprocess
import sys
from collections.abc import Sequence
from threading import BoundedSemaphore, Condition, Lock
from typing import Any

from cachetools import LRUCache, TTLCache, cachedmethod
from starlette.exceptions import HTTPException

from libner.fetching import Client, FetchError, Manners, StatusError
from libner.index.page_images import PageImage

LONGEST_SIDES = {"screen": 1600, "full": 4000}  # in pixels
_AT_ONCE = 2  # processes
_SECONDS_TO_DRAW = _SECONDS_TO_WAIT = 30
_BYTES_KEPT = 128 * 2**20
_SECONDS_KEPT = 3600  # a remote image may change
_SECONDS_SHUNNED = 300  # or asking again and again for one slow page would hold up all others
_SIZES_KEPT = 50_000
_LARGEST_DOWNLOAD = 50  # megabytes
# A service may refuse to scale, and version 2 knows no "max".
_IIIF_SIZES = (f"!{LONGEST_SIDES['full']},{LONGEST_SIDES['full']}", "max", "full")

Size = tuple[int, int]


def _failure(image: PageImage, cause: object, status: int = 502) -> HTTPException:
    """Only the log names the file."""
    logging.getLogger("uvicorn.error").warning("Cannot show %s: %s", image.place, cause)
    return HTTPException(status, "This page's image cannot be shown; the server's log says why.")


def _local_place(image: PageImage) -> str | None:
    return image.place if image.stamp else None


class Pictures:
    def __init__(self, hosts: Sequence[str]) -> None:
        self._manners = Manners(10, _LARGEST_DOWNLOAD, 15, retries=0, allowed_hosts=tuple(hosts))
        self._turns, self._making = BoundedSemaphore(_AT_ONCE), Condition()
        self._kept: TTLCache[Any, bytes] = TTLCache(_BYTES_KEPT, _SECONDS_KEPT, getsizeof=len)
        self._too_slow: TTLCache[PageImage, bool] = TTLCache(_SIZES_KEPT, _SECONDS_SHUNNED)
        self._sizes, self._measuring = LRUCache[PageImage, Size](_SIZES_KEPT), Lock()

    @cachedmethod(lambda self: self._kept, condition=lambda self: self._making)
    def _download(self, image: PageImage) -> bytes:
        addresses = [f"{image.place}/full/{size}/0/default.jpg" for size in _IIIF_SIZES]
        fault: FetchError | None = None
        with Client(image.place, self._manners) as client:
            for address in addresses if image.kind == "iiif" else [image.place]:
                try:
                    return client.get(address).body
                except StatusError as error:
                    fault = error
                except FetchError as error:
                    raise _failure(image, error) from error
        raise _failure(image, fault)

    def _run(self, image: PageImage, task: str, asked: Any) -> bytes:
        with self._making:
            if image in self._too_slow:
                raise _failure(image, "it took too long a moment ago")
        sent = json.dumps(asked).encode() + b"\n" + (b"" if image.stamp else self._download(image))
        if not self._turns.acquire(timeout=_SECONDS_TO_WAIT):
            busy = "Many pages are being drawn: try again in a moment."
            raise HTTPException(503, busy, {"Retry-After": "10"})
        try:
            command = [sys.executable, "-P", "-m", "libner.readers.showing", task]
            done = subprocess.run(
                command, input=sent, capture_output=True, timeout=_SECONDS_TO_DRAW
            )
        except subprocess.TimeoutExpired:
            with self._making:
                self._too_slow[image] = True
            raise _failure(image, f"it takes more than {_SECONDS_TO_DRAW} seconds") from None
        finally:
            self._turns.release()
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise _failure(image, said or f"drawing it ended with status {done.returncode}")
        if not image.is_unchanged:
            raise _failure(image, "it changed while it was read", 404)
        return done.stdout

    @cachedmethod(lambda self: self._kept, condition=lambda self: self._making)
    def jpeg(self, image: PageImage, longest: int, **how: Any) -> bytes:
        """`how` is for `libner.readers.showing.picture_of`."""
        where = {"kind": image.kind, "place": _local_place(image), "frame": image.frame}
        return self._run(image, "picture", where | {"longest": longest} | how)

    def sizes(self, images: Sequence[PageImage]) -> list[Size | None]:
        """Of local images, or of one remote one. A damaged one has none."""
        with self._measuring:
            known = {image: self._sizes.get(image) for image in images}
        if new := [image for image, size in known.items() if not size]:
            asked = [(image.kind, _local_place(image), image.frame) for image in new]
            found = zip(new, json.loads(self._run(new[0], "sizes", asked)), strict=True)
            measured = {image: (size[0], size[1]) for image, size in found if size}
            known |= measured
            with self._measuring:
                self._sizes.update(measured)
        return [known[image] for image in images]
