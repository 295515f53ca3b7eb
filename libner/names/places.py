"""Link places to the gazetteer, or to the library's own records."""

from collections.abc import Mapping, Sequence

from libner.names.evidence import Evidence, Levels, Verdict
from libner.names.referents import Referent


def link(referents: Sequence[Referent], evidence: Evidence) -> dict[Referent, Verdict]:
    """`referents` are all the document's. The answer has those about which it has a view."""
    return {}


def levels(documents: Mapping[str, int]) -> Levels:
    """For one of this module's topics, from the number of documents that gave each feature."""
    return {feature: min(3, count.bit_length()) for feature, count in documents.items()}
