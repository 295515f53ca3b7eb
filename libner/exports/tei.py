"""TEI P5: a corpus with a text for each document."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from libner.documents import PARAGRAPH_BREAK
from libner.exports.formats import ExportSettings
from libner.exports.xml_text import DECLARATION, as_uri, attributes, content, element, entity_urn
from libner.index.exported import WholeDocument

_NAMESPACE = 'xmlns="http://www.tei-c.org/ns/1.0"'
_ELEMENTS = {"PER": "persName", "LOC": "placeName", "ORG": "orgName"}
_CORPUS_HEADER = (
    "<teiHeader><fileDesc><titleStmt><title>Texts and their names</title></titleStmt>"
    "<publicationStmt><p>Exported by libner.</p></publicationStmt>"
    "<sourceDesc><p>Each text names its source.</p></sourceDesc></fileDesc></teiHeader>\n"
)
_CLOSE, _TURN, _PARAGRAPH, _OPEN = range(4)  # the order of marks that fall in one place


def write(documents: Iterable[WholeDocument], settings: ExportSettings) -> Iterator[str]:
    texts = map(_text, documents)
    if first := next(texts, None):
        yield f"{DECLARATION}<teiCorpus {_NAMESPACE}>\n{_CORPUS_HEADER}{first}"
        yield from texts
        yield "</teiCorpus>\n"
    else:  # a corpus may not be empty
        nothing = "<text><body><p/></body></text>"
        yield f"{DECLARATION}<TEI {_NAMESPACE}>\n{_CORPUS_HEADER}{nothing}</TEI>\n"


def _text(document: WholeDocument) -> str:
    body = _list_of_names(document) if document.restricted else "".join(_paragraphs(document))
    return (
        f'<TEI xml:id="d{document.fields["id"]}">\n{_header(document.fields, _places(document))}\n'
        f"<text><body>\n{body}\n</body></text>\n</TEI>\n"
    )


def _places(document: WholeDocument) -> str:
    named = document.names if document.restricted else document.mentions
    placed = {name["entity"]: name for name in named if name.get("latitude") is not None}
    listed = "".join(
        f"<place{attributes(corresp=entity_urn(entity))}>{element('placeName', place['name'])}"
        f"<location><geo>{place['latitude']} {place['longitude']}</geo></location></place>"
        for entity, place in placed.items()
    )
    return listed and f"<settingDesc><listPlace>{listed}</listPlace></settingDesc>"


def _header(about: dict[str, Any], places: str) -> str:
    first, last = about["date"], about["date_end"]
    dates = {"from": first, "to": last} if last else {"when": first}
    publication = [
        element("distributor", about["collection"]),
        element("idno", about["identifier"], type="local"),
        element("idno", about["url"], type="URI"),
        element("idno", about["id"], type="libner"),
    ]
    source = [
        element("title", about["container"], level="j"),
        element("date", about["date_text"] or first, **dates),
        element("idno", about["path"], type="path"),
        element("idno", about["record"], type="record"),
    ]
    codes = filter(None, (about["language"] or "").split(","))
    languages = "".join(f"<language{attributes(ident=code)}/>" for code in codes)
    profile = (languages and f"<langUsage>{languages}</langUsage>") + places
    return (
        f"<teiHeader><fileDesc><titleStmt>{element('title', about['title']) or '<title/>'}"
        f"{element('author', about['creator'])}</titleStmt>"
        f"<publicationStmt>{''.join(publication)}</publicationStmt>"
        f"<sourceDesc><bibl>{''.join(source)}</bibl></sourceDesc></fileDesc>"
        f"{profile and f'<profileDesc>{profile}</profileDesc>'}</teiHeader>"
    )


def _name_tags(name: dict[str, Any], **more: object) -> tuple[str, str]:
    tag = _ELEMENTS.get(name["type"], "name")
    kind = re.sub(r"\W", "_", name["type"]) if tag == "name" else None
    about = attributes(type=kind, key=name["name"], ref=as_uri(name["authority"]), **more)
    role = None if name.get("role") == "subject" else name.get("role")
    about += attributes(corresp=entity_urn(name.get("entity")), role=role)
    return f"<{tag}{about}>", f"</{tag}>"


def _list_of_names(document: WholeDocument) -> str:
    items = [
        f"<item>{content(name['name']).join(_name_tags(name))} <num>{name['mentions']}</num></item>"
        for name in document.names
    ]
    return "\n".join(["<list>", *items, "</list>"]) if items else "<p/>"


def _marks(document: WholeDocument) -> Iterator[tuple[int, int, str]]:
    text = document.text
    for mention in document.mentions:
        score = round(mention["score"], 4) if mention["source"] == "model" else None
        opening, closing = _name_tags(mention, cert=score)
        yield mention["start"], _OPEN, opening
        yield mention["end"], _CLOSE, closing
    for page in document.pages:
        in_a_word = page.start and not text[page.start - 1].isspace()
        about = attributes(n=page.label or page.number, **{"break": "no" if in_a_word else None})
        # Readers drop a hyphen that stands just before such a break, and ours belong to the word.
        yield page.start - text.endswith("-", 0, page.start), _TURN, f"<pb{about}/>"
    for match in re.finditer(PARAGRAPH_BREAK, text):
        yield match.start(), _PARAGRAPH, "</p>\n<p>"


def _paragraphs(document: WholeDocument) -> Iterator[str]:
    text, done, in_a_name = document.text, 0, False
    yield "<p>"
    for at, kind, markup in sorted(_marks(document), key=lambda mark: mark[:2]):
        if kind == _PARAGRAPH and in_a_name:
            continue
        yield content(text[done:at]) + markup
        done = max(done, at + len(PARAGRAPH_BREAK) * (kind == _PARAGRAPH))
        in_a_name = kind == _OPEN or (in_a_name and kind != _CLOSE)
    yield f"{content(text[done:])}</p>"
