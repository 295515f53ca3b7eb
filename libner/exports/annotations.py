"""W3C Web Annotations, as one AnnotationPage."""

from collections.abc import Iterable, Iterator
from typing import Any

from libner.exports.canvases import Canvases
from libner.exports.jsonl import json_array
from libner.exports.settings import ExportSettings
from libner.exports.xml_text import as_uri
from libner.index.exported import WholeDocument

_OPENING = (
    '{"@context": "http://www.w3.org/ns/anno.jsonld", "id": "urn:libner:annotations", '
    '"type": "AnnotationPage", "items": '
)
_CONTEXT = 32  # characters on each side


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    canvases = Canvases(settings)
    yield _OPENING
    yield from json_array(one for document in documents for one in _of(document, canvases))
    yield "}\n"


def _of(document: WholeDocument, canvases: Canvases) -> Iterator[dict[str, Any]]:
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
    if authority := as_uri(name["authority"]):
        bodies.append({"type": "SpecificResource", "purpose": "identifying", "source": authority})
    return {
        "id": uri,
        "type": "Annotation",
        "motivation": ["tagging", "identifying"] if authority else "tagging",
        "body": bodies,
        "target": targets if targets[1:] else targets[0],
    }
