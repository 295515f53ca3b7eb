"""Hits, facets and one name's details, as the commands print them."""

from collections.abc import Mapping, Sequence
from typing import Any

from libner.printing import format_rows, is_time, printable

_HIT_COLUMNS = (
    *("id", "collection", "path", "record", "title", "creator", "date", "date_end", "url"),
    *("page", "page_label", "snippet"),
)
_SECTION_COLUMNS = {"series": "series", "component": "title", "location": "location"}
_LONGEST_TITLE = 100

Row = Mapping[str, Any]


def _marked(hit: Row) -> str:
    text: str = hit["snippet"] or ""
    for start, end in reversed(hit["highlights"]):
        text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
    return text


def _section(hit: Row) -> dict[str, str | None]:
    section = hit.get("section") or {}
    return {column: section.get(field) for column, field in _SECTION_COLUMNS.items()}


def _entry(hit: Row) -> str:
    title = hit["title"] or hit["path"]
    title = title[:_LONGEST_TITLE] + "…" * (len(title) > _LONGEST_TITLE)
    date = "/".join(filter(None, (hit["date"], hit["date_end"])))
    page = hit["page"] and f"page {hit['page']}"
    if is_time(hit["page_label"]):
        page = f"at {hit['page_label']}"
    elif hit["page_label"] not in (None, str(hit["page"])):
        page += f" (printed {hit['page_label']})"
    start = f"start {hit['start']}" if "start" in hit else None  # what `curate reject` asks for
    place = "  ".join(filter(None, (hit["path"], page, f"id {hit['id']}", start, hit["url"])))
    section = "  ".join(filter(None, _section(hit).values()))
    lines = f"{title} ({date})" if date else title, f"  {place}", section and f"  {section}"
    return "".join(printable(line) + "\n" for line in (*filter(None, lines), f"  {_marked(hit)}"))


def format_hits(hits: Sequence[Row], form: str) -> str:
    """A snippet is too wide for a column, so the table has three lines for each hit."""
    if form == "table":
        return "\n".join(map(_entry, hits))
    rows = [{**hit, **_section(hit)} for hit in hits] if form == "csv" else hits
    return format_rows(rows, (*_HIT_COLUMNS, *_SECTION_COLUMNS), form)


def format_facets(facets: Row, form: str) -> str:
    named = [*facets["entities"].items(), *(it for it in facets.items() if it[0] != "entities")]
    rows = [
        {"facet": name, "value": str(count["value"]), "documents": count["documents"]}
        for name, counts in named
        for count in counts
    ]
    return format_rows(rows, ("facet", "value", "documents"), form)


def _counted(counts: Sequence[Row], what: str = "value", number: str = "documents") -> str:
    return "; ".join(f"{count[what]} ({count[number]})" for count in counts)


def _link(link: Row) -> str:
    sure = "" if link["confidence"] in (None, 1) else f"confidence {link['confidence']:.2f}, "
    return f"{link['reason']} ({sure}{link['documents']} document{'s' * (link['documents'] != 1)})"


def format_entity(entity: Row) -> str:
    position = entity["latitude"], entity["longitude"]
    facts = {
        "Name": f"{entity['type']}:{entity['name']}",
        "Id": entity["id"],
        "About": entity["description"],
        "Authority": entity["authority"],
        "Also": " ".join(uri for uri in entity["uris"] if uri != entity["authority"]),
        "Position": None not in position and ", ".join(map(str, position)),
        "Linked": "; ".join(map(_link, entity["links"])),
        "Mentions": entity["mentions"],
        "Documents": entity["documents"],
        "Spellings": _counted(entity["spellings"], "spelling", "mentions"),
        "Years": _counted(entity["years"]) if len(entity["years"]) <= 20 else None,
        "Decades": _counted(entity["decades"]) if len(entity["years"]) > 20 else None,
        **{f"With {kind}": _counted(counts) for kind, counts in entity["related"].items()},
    }
    lines = (printable(f"{label:9}  {fact}") + "\n" for label, fact in facts.items() if fact)
    return "\n".join(["".join(lines), *map(_entry, entity["contexts"])])
