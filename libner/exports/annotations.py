"""W3C Web Annotations as one AnnotationPage, aimed at the IIIF canvas of each page."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple
from urllib.parse import quote

from libner.errors import LibnerError
from libner.exports.formats import ExportSettings
from libner.exports.jsonl import json_array
from libner.exports.xml_text import as_uri
from libner.index.exported import WholeDocument

_OF_DOCUMENT = ("id", "identifier", "url", "collection", "record", "path")

_OPENING = (
    '{"@context": "http://www.w3.org/ns/anno.jsonld", "id": "urn:libner:annotations", '
    '"type": "AnnotationPage", "items": '
)
# The context above defines both prefixes.
_TERMS = {"dcterms:identifier": "entity", "schema:roleName": "role"}
_TERMS |= {"schema:latitude": "latitude", "schema:longitude": "longitude"}
_CONTEXT = 32  # characters on each side


class Canvas(NamedTuple):
    uri: str
    size: tuple[int, int] | None = None

    def target(self, box: dict[str, Any] | None) -> dict[str, Any]:
        whole: dict[str, Any] = {"type": "SpecificResource", "source": self.uri}
        if box is None:
            return whole
        selector = {"type": "FragmentSelector", "conformsTo": "http://www.w3.org/TR/media-frags/"}
        return whole | {"selector": selector | {"value": f"xywh={self._region(box)}"}}

    def address(self, box: dict[str, Any]) -> str:
        return f"{self.uri}#xywh={self._region(box)}"

    def _region(self, box: dict[str, Any]) -> str:
        sides = [box[side] for side in ("x", "y", "width", "height")]
        if not self.size:
            return "percent:" + ",".join(f"{round(100 * side, 3):g}" for side in sides)
        pixels = [round(side * whole) for side, whole in zip(sides, self.size * 2, strict=True)]
        return ",".join(map(str, [*pixels[:2], *(max(1, extent) for extent in pixels[2:])]))


def _values(about: dict[str, Any]) -> dict[str, str]:
    """What a pattern may name. What the document lacks is left out."""
    path = PurePosixPath(about["path"].removesuffix(".gz"))
    known = {key: about[key] for key in _OF_DOCUMENT if about[key]}
    return known | {"folder": str(path.parent), "stem": path.stem}


def check_patterns(settings: ExportSettings) -> None:
    if settings.canvas and settings.manifest:
        raise LibnerError("A manifest names its own canvases: give --canvas or --manifest.")
    pattern = settings.canvas or settings.manifest or ""
    sample = {
        **_values(dict.fromkeys(_OF_DOCUMENT, "x")),
        **({"page": 1} if settings.canvas else {}),
    }
    try:
        pattern.format_map(sample)
    except (LookupError, ValueError, AttributeError, TypeError):
        names = ", ".join(f"{{{name}}}" for name in sample)
        raise LibnerError(f"Cannot fill in the pattern {pattern}: it may use {names}.") from None
    if settings.canvas and not settings.canvas.startswith(("http://", "https://", "{url}")):
        raise LibnerError(
            f"--canvas {settings.canvas} is no URI: begin it with https:// or {{url}}."
        )
    if "://" in (settings.manifest or ""):
        raise LibnerError("Manifests are not fetched: save them, and give --manifest their path.")


class _Canvases:
    def __init__(self, settings: ExportSettings) -> None:
        self._settings = settings
        self.are_known = bool(settings.canvas or settings.manifest)
        # The articles of an issue follow one another, and share its manifest.
        self._manifest = lru_cache(maxsize=1)(_read_manifest)
        self._fail = lru_cache(maxsize=1)(settings.fail)

    def of(self, about: dict[str, Any]) -> Callable[[int], Canvas]:
        """A page whose canvas is not known gets a URI of our own."""

        @cache
        def canvas_of(page: int) -> Canvas:
            try:
                if self.are_known:
                    return self._find(_values(about), page)
            except KeyError as error:
                cause = f"it has no {error.args[0]} for the pattern; give one with --metadata"
                self._fail(f"{about['path']}: {cause}")
            except LibnerError as error:
                self._fail(f"{about['path']}: {error}")
            return Canvas(f"urn:libner:{about['id']}:page:{page}")

        return canvas_of

    def _find(self, values: dict[str, str], page: int) -> Canvas:
        if pattern := self._settings.canvas:
            parts = {key: v if key == "url" else quote(v, safe="/:") for key, v in values.items()}
            return Canvas(as_uri(pattern.format(**parts, page=page)) or "")
        path = Path(str(self._settings.manifest).format_map(values)).expanduser()
        canvases = self._manifest(path)
        if page > len(canvases):
            raise LibnerError(
                f"it has pages past the {len(canvases)} canvases of {path}; check --manifest"
            )
        return canvases[page - 1]


def _read_manifest(path: Path) -> list[Canvas]:
    """Of the Presentation API, version 2 or 3."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise LibnerError(f"cannot open {path} ({error.strerror}); check --manifest") from None
    with suppress(LookupError, TypeError, ValueError, AttributeError):
        manifest = json.loads(data)
        return [
            Canvas(one.get("id") or one["@id"], (int(one["width"]), int(one["height"])))
            for one in manifest.get("items") or manifest["sequences"][0]["canvases"]
        ]
    raise LibnerError(f"{path} is no IIIF manifest with sized canvases; check --manifest")


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    canvases = _Canvases(settings)
    yield _OPENING
    yield from json_array(one for document in documents for one in _of(document, canvases))
    yield "}\n"


def _of(document: WholeDocument, canvases: _Canvases) -> Iterator[dict[str, Any]]:
    item = f"urn:libner:{document.fields['id']}"
    url = as_uri(document.fields["url"])
    if document.restricted:
        for at, name in enumerate(document.names, 1):
            yield _annotation(f"{item}:name:{at}", name, [url or item])
    canvas_of = canvases.of(document.fields)
    for mention in document.mentions:
        targets = [canvas_of(box["page"]).target(box) for box in mention["boxes"]]
        if mention["page"] and not targets and canvases.are_known:
            targets.append(canvas_of(mention["page"]).target(None))
        # Last, since viewers look at the first target. Offsets are in our text, not in `url`.
        words = {"type": "SpecificResource", "source": item, "selector": _place(document, mention)}
        targets.append(words | {"scope": url} if url else words)
        yield _annotation(f"{item}:{mention['start']}-{mention['end']}", mention, targets)


def on_canvas(page_uri: str, mention: dict[str, Any], canvas: Canvas) -> Iterator[dict[str, Any]]:
    """One for each printed line, since viewers draw only one plain target."""
    for line, box in enumerate(mention["boxes"], 1):
        uri = f"{page_uri}#{mention['start']}-{line}"
        yield _annotation(uri, mention, [canvas.address(box)]) | {"motivation": "tagging"}


def _place(document: WholeDocument, mention: dict[str, Any]) -> list[dict[str, Any]]:
    before, after = document.around(mention, _CONTEXT)
    return [
        {"type": "TextQuoteSelector", "exact": mention["text"], "prefix": before, "suffix": after},
        {"type": "TextPositionSelector", "start": mention["start"], "end": mention["end"]},
    ]


def _annotation(uri: str, name: dict[str, Any], targets: list[Any]) -> dict[str, Any]:
    bodies = [
        {"type": "TextualBody", "purpose": purpose, "value": name[key], "format": "text/plain"}
        for purpose, key in (("tagging", "name"), ("classifying", "type"))
    ]
    bodies[0] |= {term: name[key] for term, key in _TERMS.items() if name.get(key) is not None}
    if authority := as_uri(name["authority"]):
        bodies.append({"type": "SpecificResource", "purpose": "identifying", "source": authority})
    return {
        "id": uri,
        "type": "Annotation",
        "motivation": ["tagging", "identifying"] if authority else "tagging",
        "body": bodies,
        "target": targets if targets[1:] else targets[0],
    }
