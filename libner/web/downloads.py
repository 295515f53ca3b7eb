"""The current result as a file, sent while it is being made."""

from collections.abc import Generator
from contextlib import closing
from itertools import chain
from threading import BoundedSemaphore

from starlette.exceptions import HTTPException
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from libner.exports.formats import STREAM_FORMATS, stream_export
from libner.web.visit import Visit

_CHUNK = 64_000  # characters; each crosses between threads
_TURNS = BoundedSemaphore(8)  # each download holds a connection to the database


def _chunks(visit: Visit, form: str) -> Generator[str]:
    if not _TURNS.acquire(blocking=False):
        raise HTTPException(503, "Too many downloads are under way: try again in a minute.")
    try:
        with visit.index() as index:
            chunk = ""
            for piece in stream_export(index, form, visit.query):
                chunk += piece
                if len(chunk) >= _CHUNK:
                    yield chunk
                    chunk = ""
            yield chunk
    finally:
        _TURNS.release()


class Download(StreamingResponse):
    def __init__(self, visit: Visit) -> None:
        if not (form := STREAM_FORMATS.get(visit.request.path_params["format"])):
            raise HTTPException(404, f"The formats are {', '.join(STREAM_FORMATS)}.")
        self._chunks = _chunks(visit, form.name)
        first = next(self._chunks)  # while a bad query can still get an error page
        rest = () if visit.request.method == "HEAD" else self._chunks
        attachment = f'attachment; filename="libner-{form.name}.{form.extension}"'
        headers = {"Content-Disposition": attachment}
        super().__init__(chain([first], rest), headers=headers, media_type=form.media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with closing(self._chunks):  # frees the index at once if the visitor gives up
            await super().__call__(scope, receive, send)
