"""HTML as a browser takes it: the tree that it builds, and what its styles hide."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import Any, NamedTuple

import cssselect
import tinycss2
from lxml import etree
from tinycss2.ast import IdentToken

from libner.readers.markup.trees import NOT_IN_XML, PARSER_DEPTH, Element, depth_refusal, parse_xml
from libner.readers.source import Limits, Source, UnreadableError

_USUAL_DEPTH = 100  # a page that is written with care is shallower
_UNCLOSED_PER_LEVEL = 50  # the parser searches all open tags for each end tag
_EMPTY = {"embed", "wbr", "source", "track", "keygen", "bgsound", "spacer"}  # unknown to the parser
_LETTERING = {"font", "b", "i", "u", "em", "strong", "big", "small", "tt", "nobr", "center"}
_TELLING = ("class", "role", "epub:type", "hidden", "title")  # hOCR keeps its boxes in the title
_MAY_HIDE = re.compile(r"display|visibility", re.IGNORECASE)
_HIDDEN_INLINE = re.compile(
    r"<([abisu]|tt|big|small|strike|font)\s[^<>]*?(?:hidden|display\s*:\s*none)",
    re.IGNORECASE | re.ASCII,
)
_STYLED_ID = re.compile(r"#([\w-]++)\s*[{,]")
_LEGAL_NAME = re.compile(r"(?:[\w.-]+:)?([a-z_][\w.-]*)", re.ASCII)

_XHTML = re.compile(r"<\?xml|/1999/xhtml")
_CDATA = re.compile(r"<!\[CDATA\[((?:[^<\]]++|(?!<!\[CDATA\[|\]\]>).)*+)\]\]>")
_EMPTY_XHTML_ELEMENT = re.compile(
    r"""<((?!br\b|hr\b)[a-z][\w:-]*+)(\s(?:[^<>"'/]++|/(?!>)|"[^<"]*+"|'[^<']*+')*+)?/>"""
)

_HIDING = {"display": ("none",), "visibility": ("hidden", "collapse")}
_ALWAYS = ("", "all", "screen")  # media
_STATE = re.compile(r":(?:hover|active|focus[\w-]*|target|checked)\b")
_QUOTED_ID = re.compile(r"""["']#?([\w-]+)["']""")
_HOOK = re.compile(r"[.#][\w-]+")
_BY_SHEET, _BY_ELEMENT = range(2)


def parse_xhtml(source: Source, data: bytes) -> Element:
    """As XML, which it claims to be, or else as HTML, as reading systems do."""
    faults: list[str] = []
    with suppress(UnreadableError):
        root = parse_xml(replace(source, warn=faults.append), data)
        if not faults:
            return root
    return parse_html(source, data)


def parse_html(source: Source, data: bytes) -> Element:
    return parse_html_text(source, source.read_text(data))


def parse_html_text(source: Source, text: str) -> Element:
    if _XHTML.search(text, 0, 2048):  # HTML would take a CDATA section for a comment
        text = _CDATA.sub(
            lambda section: section[1].replace("&", "&amp;").replace("<", "&lt;"), text
        )
    # In HTML an unclosed <title/> or <script/> would swallow the rest of an XHTML page.
    return tree_of(_EMPTY_XHTML_ELEMENT.sub(r"<\1\2></\1>", text), source.limits)


def classes_of(element: Element) -> set[str]:
    return set(element.get("class", "").split())


def tree_of(text: str, limits: Limits) -> Element:
    # Unlike a browser, the parser ends these where a block begins, unless it does not know them.
    for tag in set(map(str.lower, _HIDDEN_INLINE.findall(text))):
        text = re.sub(rf"(?ia)<(/?){tag}(?=[\s>])", rf"<\1x:{tag}", text)
    builder: Any = _Builder(limits, set(_STYLED_ID.findall(text)))
    parser = etree.HTMLParser(target=builder, encoding="utf-8", no_network=True, huge_tree=True)
    root: Element = etree.fromstring(text.encode("utf-8", "replace") or b" ", parser)
    return root


class _Builder:
    """Deep in a page, a tag just like one that is still open can mean nothing new but a break.

    So its start and its end each become an empty element, and its content stays where it is.
    """

    def __init__(self, limits: Limits, styled_ids: set[str]) -> None:
        self._limits, self._styled_ids = limits, styled_ids
        tree: Any = etree.TreeBuilder(parser=etree.HTMLParser())
        self._tree = tree
        self._root: Element = tree.start("html", {})  # also for what follows </html>
        self._open: list[tuple[str, object]] = []  # each tag, and its likeness if it is a level
        self._levels: Counter[object] = Counter()
        self._depth = 0
        self._starts_in_a_row = 0  # people leave tags open around text; this is nesting for itself

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        tag = match[1] if (match := _LEGAL_NAME.fullmatch(tag)) else "unnamed"
        kept = {
            name: _legal(value) for name, value in attributes.items() if _LEGAL_NAME.fullmatch(name)
        }
        likeness = self._likeness(tag, kept)
        is_repeat = self._depth > _USUAL_DEPTH and self._levels[likeness] > 0
        if tag == "html":
            self._root.attrib.update(kept)
        else:
            self._tree.start(tag, kept)
            if is_repeat or tag in _EMPTY:
                self._tree.end(tag)
        is_level = not (is_repeat or tag in _EMPTY or tag == "html")
        self._open.append((tag, likeness if is_level else None))
        self._levels[likeness] += is_level
        self._depth += is_level
        self._starts_in_a_row += tag not in _LETTERING
        self._check_depth()

    def _likeness(self, tag: str, attributes: dict[str, str]) -> object:
        style, id_ = attributes.get("style", ""), attributes.get("id")
        hiding = (_MAY_HIDE.search(style) and style, id_ in self._styled_ids and id_)
        return (tag, *hiding, *map(attributes.get, _TELLING))

    def _check_depth(self) -> None:
        depth = max(self._depth, self._starts_in_a_row, len(self._open) // _UNCLOSED_PER_LEVEL)
        self._limits.check_nesting(depth)
        if depth > PARSER_DEPTH:
            raise depth_refusal(self._limits)

    def end(self, _: str) -> None:
        tag, likeness = self._open.pop()
        self._starts_in_a_row = 0
        if likeness:
            self._levels[likeness] -= 1
            self._depth -= 1
            self._tree.end(tag)
        elif tag != "html":
            self._tree.start(tag, {})
            self._tree.end(tag)

    def data(self, text: str) -> None:
        self._tree.data(_legal(text))
        if not text.isspace():
            self._starts_in_a_row = 0

    def close(self) -> Element:
        while self._open:
            self.end("")
        self._tree.end("html")
        return self._root


def _legal(text: str) -> str:
    return NOT_IN_XML.sub(lambda match: "\n" if match[0].isspace() else "", text)


class _Setting(NamedTuple):
    property: str
    hides: bool
    is_important: bool


class _Rule(NamedTuple):
    select: etree.XPath | None  # None if it cannot be told from the page alone
    specificity: tuple[int, ...]
    hooks: frozenset[str]  # its classes and IDs
    setting: _Setting


def hidden_elements(root: Element, linked: Callable[[str], str]) -> list[Element]:
    """`linked` gives the style sheet at an address, if that can be had."""
    verdicts: dict[tuple[Element, str], tuple[tuple[object, ...], bool]] = {}

    def weigh(element: Element, setting: _Setting, *weight: object) -> None:
        key, weight = (element, setting.property), (setting.is_important, *weight)
        if key not in verdicts or weight >= verdicts[key][0]:
            verdicts[key] = weight, setting.hides

    scripts = " ".join(root.xpath(".//script/text() | .//@onclick | .//@onload"))
    scripted = set(_QUOTED_ID.findall(scripts))  # the page's own script is there to show them
    for rule in _in_force([rule for css in _sheets(root, linked) for rule in _rules(css)]):
        with suppress(etree.XPathError):
            for element in rule.select(root) if rule.select else ():
                if element.get("id") not in scripted:
                    weigh(element, rule.setting, _BY_SHEET, rule.specificity)
    for element in root.iter("*"):
        is_shut = element.tag == "dialog" and element.get("open") is None
        if is_shut or element.get("hidden", "until-found").lower() != "until-found":
            # A page's own rule for all of a tag is no wish to show what is marked as hidden.
            weigh(element, _Setting("display", True, False), _BY_ELEMENT, 0)
        for setting in _inline_settings(element.get("style", "")):
            weigh(element, setting, _BY_ELEMENT, 1)
    # A whole page is hidden only until its scripts have run.
    return [e for (e, _), (_, hides) in verdicts.items() if hides and e.tag not in ("html", "body")]


def _sheets(root: Element, linked: Callable[[str], str]) -> Iterator[str]:
    for element in root.iter("style", "link"):
        is_inert = next(element.iterancestors("noscript", "template"), None) is not None
        if is_inert or not _is_always(element.get("media", "")):
            continue
        if element.tag == "style":
            yield element.text or ""
        elif element.get("rel", "").lower() == "stylesheet":
            yield linked(element.get("href", ""))


def _is_always(media: str) -> bool:
    return any(medium.strip() in _ALWAYS for medium in media.lower().split(","))


def _in_force(rules: list[_Rule]) -> list[_Rule]:
    """Not those that another undoes in some state or on some screen, as for tabs and pop-ups."""
    showing = [rule for rule in rules if not rule.setting.hides]

    def is_undone(rule: _Rule) -> bool:
        return bool(rule.hooks) and any(
            other.setting.property == rule.setting.property
            and (rule.hooks < other.hooks or (rule.hooks == other.hooks and not other.select))
            for other in showing
        )

    kept = [rule for rule in rules if not (rule.setting.hides and is_undone(rule))]
    return kept if any(rule.setting.hides for rule in kept) else []


@lru_cache(maxsize=16)
def _rules(css: str) -> list[_Rule]:
    try:
        return list(_rules_among(tinycss2.parse_stylesheet(css), is_always=True))
    except RecursionError:
        return []


def _rules_among(nodes: Iterable[Any], is_always: bool) -> Iterator[_Rule]:
    """What shows on any screen or in any state counts as shown."""
    for node in nodes:
        if node.type == "at-rule" and node.content:
            applies = node.lower_at_keyword == "media" and _is_always(_text(node.prelude))
            yield from _rules_among(tinycss2.parse_rule_list(node.content), is_always and applies)
        elif node.type == "qualified-rule" and (settings := _settings(node.content)):
            for written, setting in product(_text(node.prelude).split(","), settings):
                if is_always or not setting.hides:
                    selector = _compiled(written if setting.hides else _STATE.sub("", written))
                    yield _Rule(*selector, frozenset(_HOOK.findall(written)), setting)


def _text(tokens: Iterable[Any]) -> str:
    return str(tinycss2.serialize(token for token in tokens if token.type != "comment"))


def _compiled(written: str) -> tuple[etree.XPath | None, tuple[int, ...]]:
    if not re.search("[:~]", written):  # states and pseudo-elements; `~` takes quadratic time
        with suppress(cssselect.SelectorError, etree.XPathError, ValueError):
            (selector,) = cssselect.parse(written)
            path = cssselect.HTMLTranslator().selector_to_xpath(selector)
            return etree.XPath(path), selector.specificity()
    return None, ()


@lru_cache(maxsize=1024)
def _inline_settings(style: str) -> list[_Setting]:
    return _settings(style) if any(name in style.lower() for name in _HIDING) else []


def _settings(declarations: str | list[Any]) -> list[_Setting]:
    return [
        _Setting(one.lower_name, not words.isdisjoint(_HIDING[one.lower_name]), one.important)
        for one in tinycss2.parse_blocks_contents(declarations)
        if one.type == "declaration" and one.lower_name in _HIDING
        for words in [{token.lower_value for token in one.value if isinstance(token, IdentToken)}]
    ]
