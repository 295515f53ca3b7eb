"""A message's own words: without the replies that it quotes, but with what it forwards."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from libner.readers.cleaning import PARAGRAPH
from libner.readers.formats.html import as_shown, meaning_of
from libner.readers.markup.browser import parse_html_text
from libner.readers.markup.prose import Prose
from libner.readers.markup.trees import Element
from libner.readers.source import Source

_QUOTE_OPENS, _QUOTE_CLOSES = "\ufdd0", "\ufdd1"  # no characters, so no text has them
_QUOTE_MARKS = re.compile(r" {0,4}(?:> {0,2})+")
_LONGEST_CLUE = 400  # no longer line is an attribution, a marker or a header field
_MOST_WRAPS = 3
_MOST_HEADER_LINES = 30

_FORWARD_SUBJECT = re.compile(r"(?i)\W*(\[[^\]]*\] *)*(fwd?|wg|tr|rv|enc|doorst)\]? ?:|.*\(fwd\)")
_REPLY_SUBJECT = re.compile(
    r"(?i)\W*(\[[^\]]*\] *|ext\w*\W+)*(re|aw|sv|antw|res|r|rif|vs|odp|ynt|ответ|回复|答复)"
    r"(\[\d+\])? ?[:：]"
)
_FORWARD = re.compile(
    r"(?i)[-_ ]*(?:(?:begin |start of )?forwarded message(?: from .*| follows)?"
    r"|(?<=--)\s*forwarded by .*|(?<=-- )forwarded by .*|weitergeleitete nachricht"
    r"|anfang der weitergeleiteten \S+|message transféré|début du message (?:réexpédié|transféré)"
    r"|(?:inicio del )?mensaje reenviado|(?:begin )?doorgestuurd bericht)[-_ :]*"
)
_ORIGINAL = re.compile(
    r"(?i)[-_]{2,} ?(?:original message(?: follows)?|reply (?:message|separator)"
    r"|ursprüngliche nachricht|original-nachricht|message d['’]origine|mensaje original"
    r"|messaggio originale|mensagem original|oorspronkelijk bericht) ?[-_]{2,}"
)
_WROTE = re.compile(
    r"(?i)(?:\b(?:wrote|writes|said|a écrit|escribió|escreveu|ha scritto|geschreven)"
    r"|\b(?:schrieb|skrev|schreef|quoting)\b.*|@[\w.-]+ ?>) ?:\Z|\bwrote\Z"
)
_OPENS_ATTRIBUTION = re.compile(r"[- ]*(?:On|At|In|Am|Le|El|Em|Il|Op|Den) ")
_BY_A_MAILER = re.compile(r"\w@\w|\d:\d\d")
_FIELDS = {
    "from": "from|von|de|da|van|från",
    "sent": "sent|gesendet|envoyé|enviado(?: el)?|inviato|verzonden",
    "date": "date|datum|fecha|data",
    "to": "to|cc|an|à|para|a|aan|kopie",
    "subject": "subject|betreff|objet|asunto|oggetto|onderwerp|assunto",
    "other": r"bcc|cci|cco|ccn|blindkopie|reply-to|importance|attachments|message-id|x-[\w-]+",
}
_FIELD = re.compile(
    rf"(?i)\*?(?:{'|'.join(f'(?P<{kind}>{names})' for kind, names in _FIELDS.items())}) ?:\*?"
)
_BLIND_COPY = re.compile(r"(?i)\*?(?:bcc|blindkopie) ?:")
_ADDRESS = re.compile(r"[<\[(]?(?:mailto:)?(?<![\w.+'=-])[\w.+'=-]++@[\w.-]+[>\])]*")

_ARMOUR = re.compile(r"-----(BEGIN|END) (PGP|PKCS7|CERTIFICATE)[A-Z\d ,/]*-----")
_ENCODED = re.compile(r"[A-Za-z\d+/]{56,}={0,2}|M[!-`]{60}|(?!.*(.)\1{9})[!-r]{64}")
_ENCODED_END = re.compile(r"[A-Za-z\d+/]*={0,2}")
# What mail programs write for links and pictures, and addresses that are mostly tracking codes.
_CLUTTER = re.compile(
    r"<(?:https?|mailto|tel):[^\s<>]*>|\[(?:cid|image|https?):[^\[\]]*\]|https?://\S{80,}|_{20,}"
)


_Header = tuple[list[tuple[str, str]], int]


class Body(NamedTuple):
    text: str
    is_html: bool = False


class _Line(NamedTuple):
    depth: int  # of quotation
    text: str

    @property
    def clue(self) -> str:
        return self.text.strip()[:_LONGEST_CLUE]


def own_text(
    source: Source, bodies: list[Body], subject: str, is_reply: bool, recipients: list[str]
) -> str:
    """`recipients` are their names and addresses."""
    lines: list[_Line] = []
    for body in bodies:
        lines += _html_lines(source, body.text) if body.is_html else _plain_lines(body.text)
        lines.append(_Line(0, ""))
    kept = _Thread(lines, subject[:_LONGEST_CLUE], is_reply, recipients).own_lines()
    return _CLUTTER.sub("", "\n".join(_without_encoded(kept)))


def _plain_lines(text: str) -> Iterator[_Line]:
    lines = re.split(r"\r*\n|[\r\f]", text)
    for above, line in zip(["", *lines], lines, strict=False):
        marks = _QUOTE_MARKS.match(line)
        if line.startswith(">From ") and not above.startswith(">"):  # as mailboxes escape it
            yield _Line(0, line[1:])
        else:
            yield _Line(marks[0].count(">"), line[marks.end() :]) if marks else _Line(0, line)


def _html_lines(source: Source, text: str) -> Iterator[_Line]:
    root = as_shown(parse_html_text(source, re.sub(f"[{_QUOTE_OPENS}{_QUOTE_CLOSES}]", "", text)))
    typed = {inner for pre in root.iter("pre") for inner in pre.iter("*")}
    for element in root.iter("*"):  # so that a line ends only where a reader sees it end
        if element not in typed:
            element.text = element.text and re.sub(r"\s+", " ", element.text)
        if element.getparent() not in typed:
            element.tail = element.tail and re.sub(r"\s+", " ", element.tail)
    for pre in root.findall(".//pre"):
        pre.tag = "div"
    for quote in filter(_is_quote, root.iter("blockquote", "div")):
        quote.text = f"{_QUOTE_OPENS}\n{quote.text or ''}"
        quote.tail = f"{_QUOTE_CLOSES}\n{quote.tail or ''}"
    shown = "".join(span.text for span in Prose(source.limits).read(root, meaning_of).spans())
    depth = 0
    for line in _plain_lines("\n\n".join(filter(None, map(str.strip, shown.split(PARAGRAPH))))):
        depth += line.text.count(_QUOTE_OPENS) - line.text.count(_QUOTE_CLOSES)
        words = line.text.replace(_QUOTE_OPENS, "").replace(_QUOTE_CLOSES, "")
        yield _Line(max(0, depth) + line.depth, words.strip())


def _is_quote(element: Element) -> bool:
    if element.tag == "div":
        return element.get("type") == "cite"
    # Gmail indents a writer's own words with a blockquote that has no border.
    return not re.search(r"0(px)? 40px; ?border: ?none", element.get("style", ""))


def _name_words(people: str) -> set[str]:
    """Without domains, which strangers share."""
    return set(re.findall(r"[^\W\d_]{2,}", re.sub(r"@[\w.-]+", " ", people.casefold())))


class _Thread:
    """Outlook opens a reply and a forward alike, so the subject or recipients tell them apart."""

    def __init__(
        self, lines: list[_Line], subject: str, is_reply: bool, recipients: list[str]
    ) -> None:
        self._lines = lines
        self._own_depth = 0
        self._expect(subject)
        self._recipients = set() if self._is_reply else _name_words(" ".join(recipients))
        self._is_reply |= is_reply

    def _expect(self, subject: str) -> None:
        self._awaits_forward = bool(_FORWARD_SUBJECT.match(subject))
        self._is_reply = bool(_REPLY_SUBJECT.match(subject))

    def own_lines(self) -> Iterator[str]:
        at = 0
        while at < len(self._lines):
            kept, at = self._step(at)
            yield from kept

    def _step(self, at: int) -> tuple[list[str], int]:
        """What to keep of the lines from `at`, and where to go on."""
        line = self._lines[at]
        if not line.clue:
            return [""], at + 1
        if line.depth > self._own_depth and not self._awaits_forward:
            opens_forward = _FORWARD.fullmatch(line.clue) and not self._is_reply
            if not (opens_forward and line.depth == self._own_depth + 1):
                return [""], at + 1
        is_quoted_forward = line.depth > self._own_depth
        self._own_depth = line.depth
        if _FORWARD.fullmatch(line.clue):
            self._awaits_forward = True
            return [""], at + 1
        if _ORIGINAL.fullmatch(line.clue):
            self._awaits_forward |= self._is_new_to_recipients(self._header_at(at + 1))
            return [""], at + 1 if self._awaits_forward else self._after_quote(at + 1)
        if header := self._header_at(at):
            self._awaits_forward |= self._is_new_to_recipients(header)
            return self._after_header(*header)
        if is_quoted_forward:
            self._awaits_forward = False
        if not self._awaits_forward and (end := self._attribution_end(at)):
            return [""], self._after_quote(end)
        if _BLIND_COPY.match(line.clue):
            return [], self._field_end(at)
        return [line.text], at + 1

    def _is_new_to_recipients(self, header: _Header | None) -> bool:
        """A reply goes to someone whom the quoted header names. Only the first header counts."""
        recipients, self._recipients = self._recipients, set()
        people = [text for kind, text in header[0] if kind in ("from", "to")] if header else []
        return bool(recipients and people) and recipients.isdisjoint(_name_words(" ".join(people)))

    def _next_filled(self, at: int) -> int:
        while at < len(self._lines) and not self._lines[at].clue:
            at += 1
        return at

    def _is_deeper(self, at: int) -> bool:
        at = self._next_filled(at)
        return at < len(self._lines) and self._lines[at].depth > self._own_depth

    def _after_quote(self, at: int) -> int:
        """A quotation without marks runs to the end of the message that it stands in."""
        if not self._is_deeper(at):
            while at < len(self._lines) and (
                self._lines[at].depth >= self._own_depth or not self._lines[at].clue
            ):
                at += 1
        return at

    def _attribution_end(self, at: int) -> int | None:
        """Unlike "On 5 May 1850 Dickens wrote:", it has a time or an address, or marks follow."""
        words = ""
        for end, line in enumerate(self._lines[at : at + _MOST_WRAPS], at + 1):
            opens = _OPENS_ATTRIBUTION.match(line.clue)
            if not line.clue or line.depth != self._own_depth or (words and opens):
                break
            words = f"{words} {line.clue}".lstrip()
            is_dated = _OPENS_ATTRIBUTION.match(words) and re.search(r"\d", words)
            if _WROTE.search(words.rstrip("- ")) and (
                self._is_deeper(end) or (is_dated and _BY_A_MAILER.search(words))
            ):
                return end
            if not is_dated:
                break
        return None

    def _field_end(self, at: int) -> int:
        """A long list of addresses is wrapped."""
        lines, end = self._lines, at + 1
        while end < len(lines) and lines[end].clue and not _FIELD.match(lines[end].clue):
            is_wrapped = lines[end].text[0].isspace() or lines[end - 1].clue.endswith(
                (",", ";", ":")
            )
            has_more = end + 1 < len(lines) and _FIELD.match(lines[end + 1].clue)
            if not (is_wrapped or has_more or "@" in lines[end].clue):
                break
            end += 1
        return end

    def _header_at(self, at: int) -> _Header | None:
        """The fields of another message's header, each with its kind, and where they end."""
        fields: list[tuple[str, str]] = []
        end = at
        while (at := self._next_filled(end)) < len(self._lines) and len(
            fields
        ) < _MOST_HEADER_LINES:
            if not (match := _FIELD.match(self._lines[at].clue)):
                break
            end = self._field_end(at)
            if match.end() == len(self._lines[at].clue) and end == at + 1:  # as in a table's cells
                value = self._next_filled(end)
                if value < len(self._lines) and not _FIELD.match(self._lines[value].clue):
                    end = self._field_end(value)
            words = " ".join(line.text.strip() for line in self._lines[at:end])
            fields.append((match.lastgroup or "", words))
        kinds = dict(fields)
        is_by_mailer = "sent" in kinds or "@" in kinds.get("from", "") or self._is_reply
        is_header = len(kinds) > 2 and "subject" in kinds and (is_by_mailer or self._awaits_forward)
        return (fields, end) if is_header or {"from", "sent"} <= kinds.keys() else None

    def _after_header(self, fields: list[tuple[str, str]], end: int) -> tuple[list[str], int]:
        if not self._awaits_forward:
            return [""], self._after_quote(end)
        self._expect(dict(fields).get("subject", "").partition(":")[2][:_LONGEST_CLUE])
        shown = (text for kind, text in fields if kind != "other")
        named = (_ADDRESS.sub("", text).replace("*", "").strip(" ,;<>") for text in shown)
        return [f"\n{' '.join(text.split())}\n" for text in named if not text.endswith(":")], end


def _without_encoded(lines: Iterator[str]) -> Iterator[str]:
    is_armoured = is_signed = was_encoded = False
    for line in lines:
        words = line.strip()
        if armour := _ARMOUR.fullmatch(words.removeprefix("- ")):
            is_signed = "SIGNED" in words
            is_armoured = armour[1] == "BEGIN" and not is_signed
        elif _ENCODED.fullmatch(words):
            was_encoded = True
        elif is_armoured or (is_signed and words.startswith("Hash: ")):
            continue
        else:
            if not (was_encoded and words and _ENCODED_END.fullmatch(words)):
                yield line.removeprefix("- ") if is_signed else line
            was_encoded = False
