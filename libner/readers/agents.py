"""Whether the label of a sender or a speaker is a person's name, a body's, or neither."""

import re

_BODY = re.compile(
    r"""\b(
      inc|ltd|llc|llp|plc|corp|corporation|company|co|university|college|school|academy|library
    | libraries|museum|archives|institute|society|association|foundation|council|committee
    | commission|department|dept|ministry|bureau|agency|office|cent(?:er|re)|union|league|party
    | club|trust|fund|group|press|books|times|journal|magazine|news|airlines|airways|hospital
    | services|network|alliance|coalition|federation|board|campaign|gallery|hotel|friends|bank
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_PART_PLAYED = re.compile(
    r"""\b(
      speaker|interviewer|interviewee|narrator|moderator|host|announcer|audience|student|teacher
    | participant|respondent|unknown|unidentified|voice|man|woman|male|female|all|both|crowd|child
    | question|answer|note|caller|reporter|presenter|chair|translator|interpreter|user|guest|member
    | team|support|admin|administrator|webmaster|postmaster|daemon|mail|mailer|system|info|sales
    | service|customer|newsletter|alerts?|notifications?|updates?|digest|list|desk|staff|account
    | reply|noreply|editors?|events|orders|rewards|the|your|my|for|and|of|at|com|org|part|chapter
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_WORD = re.compile(r"(?:[dl]['’]|(?:al|el)-)?[^\W\d_a-z](?:[^\W\d_]|['’.-])*")
_PARTICLES = {"de", "del", "della", "der", "den", "di", "da", "du", "la", "le", "van", "von", "bin"}
_MOST_WORDS = 5


def looks_like_a_name(label: str) -> bool:
    words = [word for word in label.replace(",", " ").split() if word not in _PARTICLES]
    return 0 < len(words) <= _MOST_WORDS and all(map(_WORD.fullmatch, words))


def is_part_played(label: str) -> bool:
    """Such as "Interviewer", "SPEAKER_01" or "Customer Service"."""
    return bool(_PART_PLAYED.search(label.replace("_", " ")))


def type_of_agent(label: str) -> str | None:
    """None where the label itself does not tell, as with initials."""
    if _BODY.search(label):
        return "ORG" if " " in label else None
    is_initials = not re.search(r"[^\W\d]{2}", label) or (label.isupper() and len(label) < 4)
    return (
        "PER" if looks_like_a_name(label) and not (is_initials or is_part_played(label)) else None
    )
