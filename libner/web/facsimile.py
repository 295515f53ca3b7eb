"""A page's image, what stands where on it, and clippings of it."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from sqlalchemy import Connection
from starlette.exceptions import HTTPException
from starlette.responses import Response

from libner.documents import Box, Layout
from libner.fetching import is_among_hosts
from libner.index.bulk import storable
from libner.index.matches import as_found, in_a_row
from libner.index.page_images import PageImage, PageImages
from libner.index.reading_view import ReadingView
from libner.index.search import SearchQuery
from libner.stamps import digest_of
from libner.web import labels
from libner.web.answers import Answer
from libner.web.pictures import LONGEST_SIDES, Pictures
from libner.web.visit import Visit

_CLIPPING_WIDTH = 1000  # pixels
_NEAR = 200  # characters on each side of a match, among which its lines are sought
_LINES_AROUND = 2
_NO_IMAGE = "There is no image of that page to show."


def view_of(visit: Visit, index: Connection) -> ReadingView:
    if not (view := ReadingView.of(index, storable(visit.request.path_params["id"]))):
        raise HTTPException(404, "The index has no such document: search for its title.")
    return view


def sought_in(view: ReadingView, visit: Visit, index: Connection) -> SearchQuery:
    """`find` is a phrase, and `q` the words of a search."""
    if phrase := visit.fields.text("find"):
        return in_a_row(SearchQuery(phrase, public=True))
    return as_found(index, view.row, visit.query)


def images_in(visit: Visit, index: Connection) -> PageImages:
    return PageImages(index, partial(is_among_hosts, hosts=visit.site.image_hosts))


def asked_page(visit: Visit) -> int:
    written = visit.request.path_params["page"]
    if not (written.isascii() and written.isdigit() and len(written) < 10):
        raise HTTPException(404, _NO_IMAGE)
    return int(written)


def shown_image(visit: Visit, index: Connection, page: int | None) -> PageImage:
    images, document = images_in(visit, index), storable(visit.request.path_params["id"])
    image = images.of(document, [page]).get(page) if page else None
    if not image or images.is_restricted_copy(image):
        raise HTTPException(404, _NO_IMAGE)
    return image


def jpeg_response(visit: Visit, pictures: Pictures, image: PageImage, **how: Any) -> Response:
    """A browser asks each time, so a restriction shows at once, but need not load it again."""
    tag = {"ETag": f'"{digest_of(image, how)}"'} if image.stamp else {}
    if tag and tag["ETag"] in visit.request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=tag)
    return Response(pictures.jpeg(image, **how), headers=tag, media_type="image/jpeg")


def image(visit: Visit, pictures: Pictures) -> Response:
    if not (longest := LONGEST_SIDES.get(visit.fields.text("size", "screen"))):
        raise HTTPException(400, f"'size' must be {' or '.join(LONGEST_SIDES)}.")
    with visit.index() as index:
        shown = shown_image(visit, index, asked_page(visit))
    return jpeg_response(visit, pictures, shown, longest=longest)


def _edges(box: Box) -> tuple[float, ...]:
    return box.x, box.y, box.x + box.width, box.y + box.height


def _surroundings(layout: Layout, at: int, word: Box) -> tuple[float, ...]:
    """The lines round a word, as wide as its column."""
    reach = (_LINES_AROUND + 0.5) * word.height
    lines = [b for b in layout.boxes(at - _NEAR, at + _NEAR) if abs(b.y - word.y) <= reach]
    lefts, tops, rights, bottoms = zip(*map(_edges, [word, *lines]), strict=True)
    edges = min(lefts) - 0.01, min(tops) - 0.003, max(rights) + 0.01, max(bottoms) + 0.003
    return tuple(min(1.0, max(0.0, edge)) for edge in edges)


def clipping(visit: Visit, pictures: Pictures) -> Response:
    at = visit.fields.number("at", least=0) or 0
    with visit.index() as index:
        view = view_of(visit, index)
        page = (view.page_at(at) or {}).get("page")
        shown, layout = shown_image(visit, index, page), view.layout(page or 0)
        spans = view.matches_between(visit.query, max(0, at - _NEAR), at + _NEAR)
    if not (own := layout.boxes(at, at + 1)):
        raise HTTPException(404, "The place of that word on its page is not known.")
    marks = tuple(_edges(box) for span in spans for box in layout.boxes(*span))
    region = _surroundings(layout, at, own[0])
    return jpeg_response(
        visit, pictures, shown, longest=_CLIPPING_WIDTH, region=region, marks=marks
    )


def with_clippings(visit: Visit, index: Connection, hits: Iterable[Answer]) -> list[Answer]:
    """Each says whether it `has_clipping`."""
    images = images_in(visit, index)

    def has_clipping(hit: Answer) -> bool:
        is_boxed = hit["highlights"] and hit["page"] and images.has_words(hit["id"], hit["page"])
        return bool(is_boxed and images.of(hit["id"], [hit["page"]]))

    return [hit | {"has_clipping": has_clipping(hit)} for hit in hits]


def _placed(boxes: Callable[[int, int], list[Box]], start: int, end: int) -> Answer:
    return {"start": start, "end": end, "boxes": [box._asdict() for box in boxes(start, end)]}


def mentions_on(view: ReadingView, layout: Layout) -> list[Answer]:
    """With those of their boxes that are on the layout's page."""
    words = list(layout.words())
    near = view.mentions_between(words[0][1] - _NEAR, words[-1][2]) if words else []
    placed = (one | _placed(layout.boxes, one["start"], one["end"]) for one in near)
    return [one for one in placed if one["boxes"]]


def page_as_json(visit: Visit, index: Connection) -> Answer:
    view, page = view_of(visit, index), asked_page(visit)
    shown_image(visit, index, page)
    layout = view.layout(page)
    words = [
        [start, end, *(round(side, 4) for side in (left, top, right - left, bottom - top))]
        for _, start, end, _, left, top, right, bottom in layout.words()
    ]
    sought = sought_in(view, visit, index)
    spans = view.matches_between(sought, words[0][0] - _NEAR, words[-1][1]) if words else []
    matches = [one for span in spans if (one := _placed(layout.boxes, *span))["boxes"]]
    named = [one | {"style": labels.type_style(one["type"])} for one in mentions_on(view, layout)]
    return {"page": page, "words": words, "mentions": named, "matches": matches}
