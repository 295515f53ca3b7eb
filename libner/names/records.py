"""Who or where a name may be: a record of an authority file or of the gazetteer."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

_WEB_ADDRESS = re.compile(
    r"https?://(?:www\.)?([^/?#]*)(.*?)(?:\.html?|/+)?(?:#(?:this|skos:Concept)?)?", re.I | re.S
)
# By host: what its addresses for one record have in common, and the key's beginning.
_FORMS = {
    host: (re.compile(path), start)
    for hosts, path, start in (
        ("id.loc.gov", r"/(?:authorities/names|authorities|rwo/agents)/(n[a-z]?\d+)\b", "lcnaf:"),
        ("lccn.loc.gov", r"/(n[a-z]?\d+)\b", "lcnaf:"),
        ("wikidata.org m.wikidata.org", r"/(?:entity|wiki)/(?:Special:\w+/)?(Q\d+)", "wikidata:"),
        ("geonames.org sws.geonames.org", r"/(\d+)\b", "geonames:"),
        ("d-nb.info lobid.org explore.gnd.network", r"/gnd/([\dX-]+)", "gnd:"),
        ("viaf.org", r"(?:/\w\w)?/viaf/(\d+)", "viaf:"),
        ("isni.org", r"(?:/isni)?/([\dX]{16})", "isni:"),
        ("vocab.getty.edu", r"(?:/page)?/(\w+/\d+)", "getty:"),
        ("id.worldcat.org", r"/fast/(?:fst)?0*(\d+)", "fast:"),
        ("n2t.net snaccooperative.org", r"/ark:/?(.+)", "ark:"),
    )
    for host in hosts.split()
}


def same_uri_key(uri: str) -> str:
    """The same for the forms of one address. It is stored, so a change needs a migration."""
    address = _WEB_ADDRESS.fullmatch(uri.strip())
    if not address:
        return uri.strip()
    host, path = address[1].lower(), address[2]
    if (form := _FORMS.get(host)) and (number := form[0].match(path)):
        return form[1] + number[1]
    return host + path


class Heading(NamedTuple):
    """As a MARC authority record gives it."""

    tag: str  # 100, 110, 111 or 151
    indicator: str  # the first
    subfields: tuple[tuple[str, str], ...]
    source: str | None = None  # a MARC source code, such as "naf" or "gnd"


@dataclass(frozen=True)
class Record:
    type: str
    id: str  # its URI; for what has none, a string that stays the same and has no "://"
    name: str  # as the source prefers it: "Adams, John, 1735-1826" or "John Adams"
    variants: tuple[str, ...] = ()
    same_as: tuple[str, ...] = ()  # other URIs of the same person, body or place
    born: int | None = None  # or founded
    died: int | None = None
    latitude: float | None = None
    longitude: float | None = None
    description: str | None = None
    qualifiers: tuple[str, ...] = ()  # of a place, to tell it from namesakes; the shortest first
    heading: Heading | None = None
    is_doubtful: bool = False  # a reconciliation service offered it, and was not sure

    @property
    def uris(self) -> tuple[str, ...]:
        return (self.id, *self.same_as) if "://" in self.id else self.same_as


class Authorities(Protocol):
    """The library's own records. Those that share a URI come as one, whichever file gave them."""

    def __bool__(self) -> bool:
        """Whether there are any."""

    def filed_under(self, keys: Collection[str]) -> Mapping[str, Sequence[Record] | None]:
        """For each of `libner.names.filing`'s keys, in order of id; None if there are too many."""

    def with_uri(self, uri: str) -> Record | None: ...
