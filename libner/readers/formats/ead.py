"""Finding aids in EAD 2002 and EAD3."""

import re
from collections.abc import Iterator
from itertools import pairwise, takewhile

from libner.dates import BEFORE_CHRIST, Dates, covering, date_of_work
from libner.documents import Document, Metadata, Section
from libner.readers.formats.records import Field, as_description, is_inverted_name
from libner.readers.markup.privacy import remove_private
from libner.readers.markup.prose import Entry, Meaning, Part, Prose, is_in_running_text, line_of
from libner.readers.markup.trees import Element, attribute, parse_xml, text_at, text_of
from libner.readers.source import NoTextError, Source
from libner.readers.spans import Folio, Name, authority_uri, compose, describe, trimmed

_NAMES = {"persname": "PER", "famname": "PER", "corpname": "ORG", "geogname": "LOC"}
_INLINE = {"emph", "abbr", "expan", "foreign", "quote"}
_INLINE_IN_TEXT = {
    *("title", "date", "unitdate", "num", "name", "ref", "extref", "archref", "bibref", "language"),
    *("subject", "genreform", "occupation", "function", "ptr", "extptr"),
}
_LEFT_OUT = {"container", "unitid", "physloc", "accessrestrict", "userestrict", "prefercite", "dao"}
_SUBDIVISION = "--"
_SUBDIVIDING_PARTS = {"v", "x", "y", "z", "topical", "genre_form", "temporal", "geographic"}
_NOT_THE_WHOLE_SPAN = re.compile("bulk|predominant|digiti|modif|accession|acqui", re.IGNORECASE)
_ENCODED_DATES = "@standarddate | @notbefore | @notafter"
_MAKERS = {"creator", "author", "contributor", "cre", "aut", "ctb"}
_COMPONENTS = {"c", *(f"c{level:02}" for level in range(1, 13))}
_HOLDERS = {"archdesc", "dsc", *_COMPONENTS}
_INNER_CONTAINERS = {"Folder", "Folders", "File", "Item", "Page", "Frame"}
_LONGEST_LABEL = 500

_Container = tuple[str, str]  # its kind and its number


def read(source: Source) -> Iterator[Document]:
    root = parse_xml(source)
    if remove_private(root) and len(root) == 0:
        raise NoTextError('it is unpublished (audience="internal") or deleted, so it is left out')
    yield document_of(source, root)


def document_of(source: Source, root: Element) -> Document:
    for origin in root.findall(".//origination"):
        _type_origin(origin)
    for name in root.iter(*_NAMES):
        _prepare_name(name)
    document = _text_with_sections(source, root)
    languages = _languages(root, "eadheader//langusage", "control/languagedeclaration")
    return as_description(document, list(_headings(root)), languages or [attribute(root, "lang")])


def _text_with_sections(source: Source, root: Element) -> Document:
    """`compose` works out where pages begin, so each stretch of a component goes in as a page."""
    prose = Prose(source.limits)
    starts: list[int] = [0]  # among the spans
    owners: list[Element | None] = [None]

    def meaning_of(element: Element) -> Meaning:
        parent = element.getparent()
        if parent is not None and parent.tag in _HOLDERS:
            owner = element if element.tag in _COMPONENTS else _component_around(element)
            if owner is not owners[-1]:
                starts.append(len(prose.spans()))
                owners.append(owner)
        return _meaning_of(element)

    for description in root.iterfind("archdesc"):
        prose.read(description, meaning_of)
    read = prose.spans()
    spans = [
        span._replace(folio=Folio(number))
        for number, (start, end) in enumerate(pairwise([*starts, len(read)]))
        for span in read[start:end]
    ]
    document = compose("ead", spans, _metadata(source, root))
    layout, known = document.layout, _sections(source, root)
    layout.sections = [
        known.get(owners[page.number], Section(0))._replace(start=page.start)
        for page in layout.pages
        if page.number
    ]
    layout.pages = []
    return document


def _component_around(element: Element) -> Element | None:
    return next(element.iterancestors(*_COMPONENTS), None)


def _sections(source: Source, root: Element) -> dict[Element | None, Section]:
    """A component without a date or a container has those of the one that it is part of."""
    by_id = {container.get("id"): container for container in root.iter("container")}
    found: dict[Element | None, Section] = {None: Section(0)}
    places: dict[Element | None, list[_Container]] = {None: []}
    last_place: list[_Container] = []
    for component in root.iter(*_COMPONENTS):
        did, parent = _did_of(component), _component_around(component)
        above, (written, dates) = found[parent], _dates(did)
        if own := _containers(did, by_id):
            last_place = _around(own, places[parent], last_place) + own
        places[component] = last_place if own else places[parent]
        found[component] = Section(
            0,
            " > ".join(filter(None, (above.series, above.title)))[:_LONGEST_LABEL] or None,
            trimmed(_title(source, did) or written)[:_LONGEST_LABEL] or None,
            ", ".join(" ".join(one).strip() for one in places[component])[:_LONGEST_LABEL] or None,
            *((dates.first, dates.last) if dates.first else (above.date, above.date_end)),
        )
    return found


def _containers(did: Element, by_id: dict[str | None, Element]) -> list[_Container]:
    own = did.findall("container")
    outer = by_id.get(own[0].get("parent", "")) if own else None
    found: list[_Container] = []
    for container in own if outer is None or outer in own else [outer, *own]:
        kind = container.get("type") or container.get("localtype") or container.get("label") or ""
        kinds, number = re.findall(r"[^\W\d_]+", kind.lower()), text_of(container)
        numbers = re.split(r" ?[.:/-] ?", number, maxsplit=1)
        if kinds[:1] == ["box"] and len(kinds) == len(numbers) == 2:  # as in box-folder 3:12
            found += zip(map(str.capitalize, kinds), numbers, strict=True)
        elif kinds and number.lower().startswith(kinds[0]):
            found.append((kinds[0].capitalize(), number[len(kinds[0]) :].strip()))
        elif number:
            found.append((" ".join(kinds).capitalize(), number))
    return found


def _around(
    own: list[_Container], inherited: list[_Container], previous: list[_Container]
) -> list[_Container]:
    """What a folder lies in. Typed lists name a box only at its first folder."""
    kind = own[0][0]
    if kind not in _INNER_CONTAINERS or any(other not in _INNER_CONTAINERS for other, _ in own):
        return []
    is_one_place = inherited and inherited[0][1].isalnum()  # unlike a series' "Box 1-4"
    outer = inherited if is_one_place else previous
    return list(takewhile(lambda container: container[0] != kind, outer))


def _did_of(unit: Element) -> Element:
    did = unit.find("archdesc/did" if unit.tag == "ead" else "did")
    return unit.makeelement("did") if did is None else did


def _title(source: Source, did: Element) -> str | None:
    titles = (line_of(title, _meaning_of, source.limits) for title in did.iterfind("unittitle"))
    return next(titles, None)


def _headings(root: Element) -> Iterator[Field]:
    for name in root.iter(*_NAMES):
        heading = Field(text_of(name), is_family=name.tag == "famname")
        relation = (name.get("role") or name.get("relator") or "").lower()
        is_added_entry = name.get("encodinganalog", "").startswith(("1", "7"))
        if name.xpath("parent::origination") or relation in _MAKERS or is_added_entry:
            yield heading._replace(role="creator")
        else:
            yield heading._replace(role="subject" if name.xpath("parent::controlaccess") else None)


def _type_origin(origin: Element) -> None:
    """Many finding aids give their creator as bare text, which the tagger would split."""
    if len(origin) == 0 and is_inverted_name(text_of(origin)):
        name = origin.makeelement("persname")
        name.text, origin.text = origin.text, None
        origin.append(name)


def _prepare_name(name: Element) -> None:
    """Join EAD3's parts, and set a heading's subdivisions apart from the name they divide."""
    if name.find("part") is not None:
        texts = [text_of(part).rstrip(",") for part in name]
        marks = [_SUBDIVISION if p.get("localtype") in _SUBDIVIDING_PARTS else ", " for p in name]
        name.text = texts[0] + "".join(map(str.__add__, marks[1:], texts[1:]))
        name[:] = []
    if len(name) == 0 and _SUBDIVISION in (name.text or "") and not is_in_running_text(name):
        name.text, *subdivisions = (name.text or "").split(_SUBDIVISION)
        for text in reversed(subdivisions):
            term = name.makeelement("subject")
            term.text = text
            name.addnext(term)


def _meaning_of(element: Element) -> Meaning:
    tag = str(element.tag)
    if tag in _LEFT_OUT:
        return Part.LEFT_OUT
    if tag in _NAMES:
        values = (attribute(element, key) for key in ("authfilenumber", "identifier", "href"))
        name = Name(_NAMES[tag], authority_uri(*values))
        return name if _is_in_a_sentence(element) else Entry(name)
    if tag == "lb":
        return Part.LINE_BREAK
    if tag in ("note", "footnote"):
        return Part.NOTE
    if tag in _INLINE:
        return Part.INLINE
    if tag == "unitdate" and not _has_space_before(element):
        return Part.BLOCK
    if tag in _INLINE_IN_TEXT and is_in_running_text(element):
        return Part.WORD
    parent = element.getparent()
    return Part.INLINE if parent is not None and parent.tag in _NAMES else Part.BLOCK


def _is_in_a_sentence(name: Element) -> bool:
    beside = (element for element in (name.getprevious(), name.getnext()) if element is not None)
    return is_in_running_text(name) or any(element.tag in _INLINE for element in beside)


def _has_space_before(element: Element) -> bool:
    return bool(element.xpath("string(preceding-sibling::node()[1])")[-1:].isspace())


def _metadata(source: Source, root: Element) -> Metadata:
    did = _did_of(root)
    written, dates = _dates(did)
    makers = [o for o in did.iterfind("origination") if o.get("label", "").lower() != "source"]
    origins = [name for origin in makers for name in list(origin) or [origin]]
    return describe(
        source,
        title=_title(source, did) or text_at(root, ".//titleproper"),
        creators=map(text_of, origins),
        date=written,
        normal_date=dates,
        languages=_languages(did, "langmaterial"),
        identifier=text_at(did, "unitid") or text_at(root, "*/eadid", "*/recordid"),
        url=authority_uri(*root.xpath("*/eadid/@url | */recordid/@instanceurl")),
    )


def _languages(holder: Element, *paths: str) -> list[str | None]:
    statements = [statement for path in paths for statement in holder.iterfind(path)]
    languages = [language for statement in statements for language in statement.iter("language")]
    return [language.get("langcode") or text_of(language) for language in languages or statements]


def _dates(did: Element) -> tuple[str, Dates]:
    """All the collection's dates, in words and as one span. Those of its bulk are a last resort."""
    dates = list(did.iter("unitdate", "unitdatestructured"))
    lesser = [date for date in dates if _NOT_THE_WHOLE_SPAN.search(" ".join(date.values()))]
    wordings: dict[object, list[str]] = {"unitdate": [], "unitdatestructured": []}
    spans = []
    for date in [date for date in dates if date not in lesser] or lesser:
        for written, normal in _forms(date):
            wordings[date.tag].append(written or normal)
            is_early = date.get("era", "").replace(".", "").lower() in ("bc", "bce")
            spans.append(BEFORE_CHRIST if is_early else date_of_work(written, normal))
    words = wordings["unitdate"] or wordings["unitdatestructured"]
    return ", ".join(dict.fromkeys(filter(None, (w.rstrip(",; ") for w in words)))), covering(spans)


def _forms(date: Element) -> Iterator[tuple[str, str]]:
    """Each date or range in it, as written and as encoded."""
    if date.tag == "unitdate":
        yield text_of(date), date.get("normal", "")
    for part in date.iter("datesingle", "daterange"):
        ends = list(part) if part.tag == "daterange" else [part]
        coded = (" to ".join(end.xpath(_ENCODED_DATES)) or text_of(end) for end in ends)
        yield " to ".join(filter(None, map(text_of, ends))), " to ".join(coded)
