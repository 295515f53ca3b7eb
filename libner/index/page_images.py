"""Which images of a document's pages the public may see. Ask anew for each request."""

import os
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, exists, select

from libner.index.bulk import among
from libner.index.held import IS_HELD
from libner.index.holdings import files_at
from libner.index.restrictions import IS_RESTRICTED, Places, has_restrictions
from libner.index.tables import documents, files, pages, restricted_marks, word_boxes
from libner.stamps import content_digest, joint_stamp

_UNREAD = ("started", "failed")  # its documents are then of an earlier version of it

_OTHERS, _THEIR_PAGES = documents.alias(), pages.alias()
# The articles of a newspaper share its pages, and one may be restricted alone.
_IS_SHARED_WITH_RESTRICTED = exists().where(
    _OTHERS.c.file_id == documents.c.file_id,
    _OTHERS.c.restricted,
    _THEIR_PAGES.c.document_id == _OTHERS.c.id,
    _THEIR_PAGES.c.number == pages.c.number,
)


class PageImage(NamedTuple):
    kind: str  # file, pdf, iiif or url
    place: str  # a real path, or an address
    frame: int | None = None
    stamp: str | None = None  # of a local file

    @property
    def is_unchanged(self) -> bool:
        return not self.stamp or joint_stamp([self.place])[0] == self.stamp


@lru_cache(maxsize=1000)
def _digest(image: PageImage) -> str | None:
    return content_digest([image.place])


class PageImages:
    def __init__(self, connection: Connection, is_allowed: Callable[[str], bool]) -> None:
        """`is_allowed` says whether an image may be fetched from an address."""
        self._connection, self._is_allowed = connection, is_allowed
        self._places = Places(connection)
        self._is_open_as_indexed = cache(self._check_file)

    def of(self, public_id: str, numbers: Iterable[int] | None = None) -> dict[int, PageImage]:
        """By the page's number, in order."""
        query = (
            select(*pages.c["number", "image_kind", "image", "image_frame"])
            .add_columns(*documents.c["collection_id", "file_id"])
            .join_from(documents, pages, pages.c.document_id == documents.c.id)
            .where(documents.c.public_id == public_id, ~IS_RESTRICTED, ~IS_HELD)
            .where(pages.c.image.is_not(None), ~_IS_SHARED_WITH_RESTRICTED)
            .order_by(pages.c.number)
        )
        if numbers is not None:
            query = query.where(among(self._connection, pages.c.number, numbers))
        local, found = cache(self._local), {}
        for number, kind, place, frame, collection, file in self._connection.execute(query).all():
            if kind in ("iiif", "url"):
                if self._is_allowed(place):
                    found[number] = PageImage(kind, place)
            elif path := local(collection, file, place):
                found[number] = PageImage(kind, path, frame, joint_stamp([path])[0])
        return found

    def has_words(self, public_id: str, page: int) -> bool:
        own = select(documents.c.id).filter_by(public_id=public_id).scalar_subquery()
        boxed = exists().where(word_boxes.c.document_id == own, word_boxes.c.page == page)
        return bool(self._connection.scalar(select(boxed)))

    def is_restricted_copy(self, image: PageImage) -> bool:
        """It takes reading the file, so ask only of an image that is about to be sent."""
        if image.kind != "file" or not has_restrictions(self._connection):
            return False  # a PDF is its document's own file, whose restriction it shares
        marked = exists().where(restricted_marks.c.mark == _digest(image._replace(frame=None)))
        return bool(self._connection.scalar(select(marked)))

    def _local(self, collection_id: int, file_id: int, name: str) -> str | None:
        """Its real path."""
        home = self._places.collections[collection_id]
        path, root = home.folder + name, Path(os.path.realpath(home.root))
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(root):
            return None
        ways = path, str(real), home.folder + real.relative_to(root).as_posix()
        if any(map(self._places.origins, ways)):
            return None
        holder = self._places.collection_at(path) or home
        own = files_at(self._connection, [(holder.id, path.removeprefix(holder.folder))])
        covered = self._is_open_as_indexed(own[0].id if own else file_id)
        return str(real) if path in covered else None

    def _check_file(self, file_id: int) -> set[str]:
        """The paths of a file and its parts; none if it is closed, or one of them has changed."""
        file: Row[Any] = self._connection.execute(select(files).filter_by(id=file_id)).one()
        if file.closed or file.state in _UNREAD:
            return set()
        theirs = documents.c.file_id == file_id
        if file.stands_in:
            theirs |= documents.c.public_id == file.stands_in
        if self._connection.scalar(select(exists().where(theirs, IS_RESTRICTED))):
            return set()
        folder = self._places.collections[file.collection_id].folder
        paths = [folder + name for name in (file.path, *(file.parts or ()))]
        return set(paths) if joint_stamp(paths)[0] == file.stamp else set()
