"""Web pages and the chapters of an EPUB, without what a browser would not show."""

import html
import re
from collections.abc import Callable, Iterator
from itertools import groupby

from lxml import etree

from libner.documents import Document, Metadata
from libner.readers.cleaning import PARAGRAPH
from libner.readers.formats.text import spans_of_text, without_boilerplate
from libner.readers.markup.browser import (
    classes_of,
    hidden_elements,
    parse_html,
    parse_html_text,
    parse_xhtml,
)
from libner.readers.markup.prose import Meaning, PageTurn, Part, Prose, Raised, is_in_running_text
from libner.readers.markup.trees import Element, attribute, text_at, text_of
from libner.readers.source import Source
from libner.readers.spans import compose, describe, merged

_BLOCK = re.compile(
    r"html|body|p|div|h[1-6r]|[uod]l|li|d[dt]|table|t[rdh]|caption|blockquote|center|address|main"
    r"|section|article|header|footer|figcaption|form|fieldset|legend|details|summary"
    r"|dialog|hgroup|dir"
)
_LEFT_OUT = {
    *("title", "script", "style", "nav", "noscript", "svg", "math", "iframe", "select", "button"),
    *("textarea", "rt", "rp", "menu"),
}
_NEVER_SHOWN = ("template", "del", "datalist", "noembed", "noframes", "xml", "comment", "case")
# Reviewers' remarks, as Word saves them in a web page.
_REVIEW_CLASSES = {"msocomtxt", "msocomanchor", "msocomoff", "MsoCommentText"}
_FURNITURE_ROLES = {"navigation", "banner", "contentinfo", "search", "noteref", "doc-noteref"}
_FURNITURE_CLASSES = {
    *("nav", "navbar", "navigation", "breadcrumb", "breadcrumbs", "fnanchor", "skip-link"),
    *("site-header", "site-footer", "cookie-banner", "cookie-notice", "screen-reader-text"),
    *("MsoFootnoteReference", "MsoEndnoteReference"),
}
_CONTENT = ("main", "article", "section", "blockquote", "figure")
_VERSE_LINE = re.compile(r"line|verse|i\d\d?")  # spans that a style sheet makes lines of
_ESCAPED_TWICE = re.compile(
    r"&lt;(/(p|div|span|a|[biu]|em|strong|li|su[bp])|br ?/?)&gt;|&amp;#?\w+;"
)
_ESCAPED = re.compile(r"</(?:p|[bia]|em|strong|span|div|li)>|<br ?/?>|&#?\w{2,8};", re.IGNORECASE)
_ROLE_ATTRIBUTES = ("role", "epub:type", "{http://www.idpf.org/2007/ops}type")
_NOTE_ROLES = {"footnote", "doc-footnote", "sidenote"}
_LATER_NOTE_ROLES = {"endnote", "doc-endnote", "rearnote"}
_PAGE_ROLES = {"pagebreak", "doc-pagebreak", "pagenum", "pageno"}
_CONTROLS = etree.XPath(".//@aria-controls | .//@data-target | .//@data-bs-target")


def read(source: Source) -> Iterator[Document]:
    parse = parse_xhtml if source.suffix in (".xhtml", ".xht", ".xml") else parse_html
    root = as_shown(parse(source, source.read_bytes()))
    spans = Prose(source.limits).read(root, meaning_of).spans()
    spans, edition = without_boilerplate(source, spans)
    yield compose("html", spans, merged([edition, _metadata(source, root)]))


def unescaped(source: Source, text: str) -> str:
    """The raw text of a field that may hold HTML, as feeds and repositories' forms leave it."""
    if not _ESCAPED.search(text):
        return text
    if "<" not in text and _ESCAPED_TWICE.search(text):  # as Zenodo sends it
        text = html.unescape(text)
    root = as_shown(parse_html_text(source, text))
    return "".join(span.text for span in Prose(source.limits).read(root, meaning_of).spans())


def as_shown(root: Element, linked: Callable[[str], str] = lambda address: "") -> Element:
    """The page without what is hidden, which can then feed neither its text nor its title."""
    targets = {link.get("href", "").partition("#")[2] for link in root.iter("a")} - {""}
    folded = {name.lstrip("#") for value in _CONTROLS(root) for name in value.split()}

    def still_serves(element: Element) -> bool:
        """Page numbers do, and the notes, tabs and folded parts that a reader can open."""
        roles, name = _roles(element), element.get("id")
        is_note = roles & (_NOTE_ROLES | _LATER_NOTE_ROLES) and name in targets
        return bool(is_note or name in folded or "tabpanel" in roles or roles & _PAGE_ROLES)

    hidden = [element for element in hidden_elements(root, linked) if not still_serves(element)]
    remarks = [e for e in root.iterfind(".//*[@class]") if classes_of(e) & _REVIEW_CLASSES]
    for element in [*hidden, *remarks, *root.iter(*_NEVER_SHOWN)]:
        element.clear(keep_tail=True)
        element.tag = "span"
    return root


def meaning_of(element: Element) -> Meaning:
    tag = str(element.tag)
    roles = _roles(element)
    if roles & _PAGE_ROLES:
        label = element.get("title") or element.get("aria-label") or text_of(element)
        label = re.sub(r"(?i)\A(?:page|pg|p)\b\.? ?", "", label.strip("[]{}() "))
        return PageTurn(label or None)
    if tag in _LEFT_OUT or _is_furniture(element, roles):
        return Part.LEFT_OUT
    if tag == "br":
        return _line_break(element)
    if tag == "pre" and all(_is_plain(inner) for inner in element.iterdescendants("*")):
        return PARAGRAPH + "".join(s.text for s in spans_of_text("".join(element.itertext())))
    if tag == "sup":
        return Raised(text_of(element))
    if "mso-tab-count" in element.get("style", ""):  # as Word saves a tab
        return PARAGRAPH
    if tag == "label" or (tag == "a" and _is_in_a_row_of_links(element)):
        return Part.BLOCK
    if tag == "span" and any(map(_VERSE_LINE.fullmatch, classes_of(element))):
        return Part.INLINE if is_in_running_text(element) else Part.BLOCK
    if tag in ("aside", "figure") or roles & _NOTE_ROLES:
        return Part.NOTE
    if tag == "img":  # a decorated initial
        return alternative if len(alternative := element.get("alt", "")) == 1 else Part.INLINE
    return Part.BLOCK if tag == "pre" or _BLOCK.fullmatch(tag) else Part.INLINE


def _is_plain(element: Element) -> bool:
    return element.tag in ("a", "b", "i", "u", "em", "strong", "span") and not _roles(element)


def _is_in_a_row_of_links(link: Element) -> bool:
    """Tags and menus are set apart by their style alone. An editor may cut one link in two."""
    if is_in_running_text(link) or not text_of(link)[:1].isupper():
        return False
    beside = (e for e in (link.getprevious(), link.getnext()) if e is not None and e.tag == "a")
    return any(text_of(e) and e.get("href", "") != link.get("href") for e in beside)


def _roles(element: Element) -> set[str]:
    declared = " ".join(element.get(name, "") for name in _ROLE_ATTRIBUTES)
    return set(declared.split()) | (classes_of(element) & (_PAGE_ROLES | _NOTE_ROLES))


def _is_furniture(element: Element, roles: set[str]) -> bool:
    if element.tag in ("html", "body"):
        return False
    if element.tag == "sup" and (element.find("a") is not None or element.xpath("parent::a")):
        return True  # a note's mark, which would stick to the word before it
    is_footer = element.tag == "footer" or element.get("id") == "footer"
    if is_footer and next(element.iterancestors(*_CONTENT), None) is None:
        return True
    names = classes_of(element) | {element.get("id", "")}
    return bool(roles & _FURNITURE_ROLES or names & _FURNITURE_CLASSES)


def _line_break(element: Element) -> Meaning:
    following = element.getnext()
    is_double = following is not None and following.tag == "br" and not (element.tail or "").strip()
    return Part.BLOCK if is_double else Part.LINE_BREAK


def _metadata(source: Source, root: Element) -> Metadata:
    def key(meta: Element) -> str:
        return (meta.get("name") or meta.get("property") or "").lower().replace("dcterms.", "dc.")

    metas = sorted(root.iterfind(".//meta[@content]"), key=key)
    values = {name: [m.get("content", "") for m in group] for name, group in groupby(metas, key)}

    def every(*names: str) -> list[str]:
        return next((values[name] for name in names if name in values), [])

    def first(*names: str) -> str | None:
        return next(iter(every(*names)), None)

    # Gutenberg's dates are those of its own release.
    is_gutenberg = "gutenberg.org" in " ".join(every("dc.source") + every("og:url"))
    date = first("citation_publication_date", "citation_date", "dc.created", "dc.date.issued")
    return describe(
        source,
        title=first("citation_title", "dc.title") or text_at(root, ".//title", ".//h1"),
        container=first("citation_journal_title"),
        creators=every("citation_author", "dc.creator", "author"),
        date=None if is_gutenberg else date or first("dc.issued", "dc.date", "date"),
        languages=[attribute(root, "lang") or first("dc.language", "citation_language")],
        identifier=first("citation_doi", "dc.identifier"),
        url=next(iter(root.xpath(".//link[@rel='canonical']/@href")), None),
    )
