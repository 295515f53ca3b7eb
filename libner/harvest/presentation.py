"""IIIF Presentation 2 and 3, read into one shape. Any value may be one, several or missing."""

import html
import re
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from libner.fetching import joined

Json = dict[str, Any]
TextFormat = Literal["alto", "page", "hocr", "plain"]

_TAG = re.compile(r"</?(a|b|br|div|em|i|img|li|p|small|span|strong|sub|sup|ul)\b[^<>]*>", re.I)
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
# By profile or format, the best first. A label counts too, if the format is XML.
_TEXT_FORMATS: dict[TextFormat, str] = {
    "alto": r"(?<![a-z])alto(?![a-z])",
    "hocr": "hocr",
    "page": r"primaresearch\.org/page|prima\.page",
    "plain": "text/plain",
}


class Canvas(NamedTuple):
    label: str
    texts: list[tuple[TextFormat, str]]
    service: str  # of its image
    image: str


class Manifest(NamedTuple):
    address: str
    label: str
    summaries: list[str]
    fields: list[tuple[list[str], list[str]]]  # a field's label in each language, and its values
    nav_date: str
    homepage: str
    canvases: list[Canvas]


def _several(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _objects(holder: Json, *names: str) -> list[Json]:
    """A bare address stands for an object that has nothing else."""
    found = [one for name in names for one in _several(holder.get(name))]
    return [{"id": o} if isinstance(o, str) else o for o in found if isinstance(o, str | dict)]


def kind_of(resource: Json) -> str:
    kinds = _several(resource.get("type") or resource.get("@type"))
    return str(kinds[0]).rpartition(":")[2].lower() if kinds else ""


def _address(resource: Json, base: str) -> str:
    link = resource.get("id") or resource.get("@id")
    return joined(base, _NOT_IN_XML.sub("", link)) if isinstance(link, str) and link else ""


def _by_language(value: Any) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for one in _several(value):
        if isinstance(one, dict) and "@value" in one:
            one = {str(one.get("@language") or "none"): one["@value"]}
        for language, texts in (one if isinstance(one, dict) else {"none": one}).items():
            plain = (_plain(str(t)) for t in _several(texts) if isinstance(t, str | int))
            found.setdefault(language, []).extend(filter(None, plain))
    return {language: texts for language, texts in found.items() if texts}


def _plain(text: str) -> str:
    parted = _TAG.sub(lambda tag: " " * (tag[1].lower() in ("br", "p", "li", "div")), text)
    return " ".join(_NOT_IN_XML.sub(" ", html.unescape(parted)).split())


def _texts(value: Any) -> list[str]:
    """In one language: English if there is a choice, since the tagger reads that best."""
    found = _by_language(value)
    return found[min(found, key=lambda language: language[:2] != "en")] if found else []


def members(collection: Json, base: str) -> Iterator[tuple[str, str]]:
    """The kind and address of each member, and then of the collection's further page."""
    for name in ("manifests", "collections", "members", "items", "orderedItems"):
        for member in _objects(collection, name):
            kind = kind_of(member) or {"manifests": "manifest"}.get(name, "collection")
            if address := _address(member, base):
                yield "manifest" if kind == "manifest" else "collection", address
    for page in (_objects(collection, "next") or _objects(collection, "first"))[:1]:
        if address := _address(page, base):
            yield "collection", address


def read_manifest(manifest: Json, base: str) -> Manifest:
    sequences = _objects(manifest, "sequences")  # a second has the same pages in another order
    canvases = _objects(sequences[0], "canvases") if sequences else _objects(manifest, "items")
    homepages = [
        _address(page, base)
        for name, usual_format in (("homepage", "html"), ("related", "html"), ("rendering", ""))
        for page in _objects(manifest, name)
        if "html" in str(page.get("format", usual_format))
    ]
    return Manifest(
        address=_address(manifest, base) or base,
        label=next(iter(_texts(manifest.get("label"))), ""),
        summaries=_texts(manifest.get("summary") or manifest.get("description")),
        fields=[
            (
                [label for labels in _by_language(field.get("label")).values() for label in labels],
                _texts(field.get("value")),
            )
            for field in _objects(manifest, "metadata")
        ],
        nav_date=next(iter(_texts(manifest.get("navDate"))), "").partition("T")[0],
        homepage=next((url for url in homepages if re.match("https?://", url)), ""),
        canvases=[_canvas(canvas, base) for canvas in canvases],
    )


def _canvas(canvas: Json, base: str) -> Canvas:
    label = next(iter(_texts(canvas.get("label"))), "")
    linked = [*_objects(canvas, "seeAlso", "rendering"), *_bodies(canvas, "annotations")]
    texts = [
        (format_, address)
        for format_, sign in _TEXT_FORMATS.items()
        for link in linked
        if re.search(sign, _declared(link)) and (address := _address(link, base))
    ]
    painted = [r for image in _objects(canvas, "images") for r in _objects(image, "resource")]
    images = [
        image
        for body in (*painted, *_bodies(canvas, "items"))
        for image in _objects(body, "default", "items", "item", "source", "full") or [body]
        if kind_of(image) in ("image", "")
    ]
    service, image = _image(images[0], base) if images else ("", "")
    return Canvas(label if label.strip("-–— ") else "", texts, service, image)


def _bodies(canvas: Json, name: str) -> list[Json]:
    annotations = (one for page in _objects(canvas, name) for one in _objects(page, "items"))
    return [body for annotation in annotations for body in _objects(annotation, "body")]


def _declared(link: Json) -> str:
    declared = f"{link.get('profile', '')} {link.get('format', '')}"
    return (f"{declared} {_texts(link.get('label'))}" if "ml" in declared else declared).lower()


def _image(image: Json, base: str) -> tuple[str, str]:
    """Its service, and its largest form: the manifest's own link is often to a small one."""
    for service in _objects(image, "service"):
        declared = " ".join(
            str(service.get(name, "")) for name in ("type", "@type", "@context", "profile")
        ).lower()
        if ("image" in declared or not declared.strip()) and (address := _address(service, base)):
            address = address.removesuffix("/info.json").rstrip("/")
            size = "max" if re.search("imageservice3|image/3", declared) else "full"
            quality = (
                "native" if re.search("imageservice1|image/1|image-api", declared) else "default"
            )
            is_static = "level0" in declared and _address(image, base)
            return address, is_static or f"{address}/full/{size}/0/{quality}.jpg"
    return "", _address(image, base)
