"""A document as a manifest of IIIF's Presentation API 3, with its names as annotations."""

import re
from typing import NamedTuple

from sqlalchemy import Connection
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response

from libner.exports.annotations import Canvas, on_canvas
from libner.index.page_images import PageImage
from libner.index.reading_view import ReadingView
from libner.web import facsimile, labels
from libner.web.answers import Answer
from libner.web.pictures import LONGEST_SIDES, Pictures, Size
from libner.web.visit import Visit

# Viewers on any site may read these routes, which take no notice of who is signed in.
OPEN_HEADERS = {"Access-Control-Allow-Origin": "*"}
_CONTEXT = "http://iiif.io/api/presentation/3/context.json"
_THUMBNAIL = 200  # pixels
_FACTS = ("creator", "container", "identifier", "collection")


def serves(path: str) -> bool:
    return bool(re.match(r"/iiif/[\da-f]+/", path))


def _response(resource: Answer) -> Response:
    kind = f'application/ld+json;profile="{_CONTEXT}"'
    return JSONResponse({"@context": _CONTEXT} | resource, media_type=kind)


def _inert(text: str) -> str:
    """Viewers show values as HTML."""
    return text.replace("<", "‹").replace(">", "›")


def _said(text: str) -> Answer:
    return {"none": [_inert(text)]}


def _within(size: Size, longest: int) -> Size:
    scale = min(1, longest / max(*size, 1))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


class _Leaf(NamedTuple):
    base: str  # the document's address
    page: int
    label: str | None
    measure: PageImage  # the image whose size it has

    @property
    def uri(self) -> str:
        return f"{self.base}/{self.page}"

    def _image(self, size: Size, query: str = "") -> Answer:
        about = {"id": f"{self.uri}/image.jpg{query}", "type": "Image", "format": "image/jpeg"}
        return about | {"width": size[0], "height": size[1]}

    def canvas(self, size: Size) -> Answer:
        painting = {"id": f"{self.uri}#image", "type": "Annotation", "motivation": "painting"}
        painting |= {"target": self.uri}
        painted = {"id": f"{self.uri}#images", "type": "AnnotationPage"}
        return {
            "id": self.uri,
            "type": "Canvas",
            "label": _said(self.label or str(self.page)),
            "width": size[0],
            "height": size[1],
            "thumbnail": [self._image(_within(size, _THUMBNAIL), "?size=thumbnail")],
            "items": [painted | {"items": [painting | {"body": self._image(size)}]}],
            "annotations": [{"id": f"{self.uri}/annotations", "type": "AnnotationPage"}],
        }


def _leaves(visit: Visit, index: Connection, view: ReadingView, page: int | None) -> list[_Leaf]:
    """To size a manifest would take fetching every remote image, so each is stretched to the size
    of the first."""
    key, images = view.about["id"], facsimile.images_in(visit, index)
    wanted = images.of(key, None if page is None else [page])
    every = wanted if all(image.stamp for image in wanted.values()) else images.of(key)
    remote = [image for image in every.values() if not image.stamp]
    base, printed = f"{visit.site_url}/iiif/{key}", {p["page"]: p["label"] for p in view.pages()}
    return [
        _Leaf(base, number, printed[number], image if image.stamp else remote[0])
        for number, image in wanted.items()
    ]


def _sized(pictures: Pictures, leaves: list[_Leaf]) -> list[tuple[_Leaf, Size]]:
    sizes: dict[PageImage, Size | None] = {}
    for is_local in (True, False):
        alike = list({leaf.measure for leaf in leaves if bool(leaf.measure.stamp) == is_local})
        sizes.update(zip(alike, pictures.sizes(alike), strict=True))
    longest = LONGEST_SIDES["full"]
    found = [(leaf, _within(size, longest)) for leaf in leaves if (size := sizes[leaf.measure])]
    if not found:
        raise HTTPException(404, "There is no image of this to show.")
    return found


def manifest(visit: Visit, pictures: Pictures) -> Response:
    with visit.index() as index:
        view = facsimile.view_of(visit, index)
        leaves = _leaves(visit, index, view, None)
    about, title = view.about, _said(labels.heading(view.about))
    facts = {key.capitalize(): about[key] for key in _FACTS} | {"Date": labels.dates(about)}
    home = {"id": f"{visit.site_url}/documents/{about['id']}", "type": "Text"}
    return _response(
        {
            "id": f"{visit.site_url}/iiif/{about['id']}/manifest",
            "type": "Manifest",
            "label": title,
            "metadata": [
                {"label": {"en": [label]}, "value": _said(fact)}
                for label, fact in facts.items()
                if fact
            ],
            "homepage": [home | {"label": title, "format": "text/html"}],
            "items": [leaf.canvas(size) for leaf, size in _sized(pictures, leaves)],
        }
    )


class _Asked:
    """The one page that an address names."""

    def __init__(self, visit: Visit, pictures: Pictures, with_mentions: bool = False) -> None:
        with visit.index() as index:
            view, page = facsimile.view_of(visit, index), facsimile.asked_page(visit)
            self.image = facsimile.shown_image(visit, index, page)
            leaves = _leaves(visit, index, view, page)
            self.mentions = facsimile.mentions_on(view, view.layout(page)) if with_mentions else []
        [(self.leaf, self.size)] = _sized(pictures, leaves)


def canvas(visit: Visit, pictures: Pictures) -> Response:
    asked = _Asked(visit, pictures)
    return _response(asked.leaf.canvas(asked.size))


def image(visit: Visit, pictures: Pictures) -> Response:
    asked = _Asked(visit, pictures)
    size = _within(asked.size, _THUMBNAIL) if visit.fields.text("size") else asked.size
    return facsimile.jpeg_response(visit, pictures, asked.image, longest=max(size), size=size)


def annotations(visit: Visit, pictures: Pictures) -> Response:
    asked = _Asked(visit, pictures, with_mentions=True)
    uri, target = f"{asked.leaf.uri}/annotations", Canvas(asked.leaf.uri, asked.size)
    inert = (one | {key: _inert(one[key]) for key in ("name", "type")} for one in asked.mentions)
    items = [note for mention in inert for note in on_canvas(uri, mention, target)]
    return _response({"id": uri, "type": "AnnotationPage", "items": items})
