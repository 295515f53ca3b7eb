"""Link bodies, and whatever else is neither a person nor a place, to the library's records."""

from collections.abc import Iterator, Sequence

from libner.names.evidence import Evidence, Verdict
from libner.names.filing import QUALIFIER, body_key
from libner.names.lifetimes import Life, stems, years_written
from libner.names.odds import Odds, is_from_a_large_file, verdict_on
from libner.names.records import Record
from libner.names.referents import Referent
from libner.names.spellings import key_of

# By the words in the name, from one to three: in a small file, and in a large one.
_ODDS = ((8.0, 0.5), (20.0, 5.0), (30.0, 15.0))


def _fit(referent: Referent, key: str, record: Record, places: set[str]) -> tuple[float, str]:
    """A qualifier, as in `Trinity College (Dublin, Ireland)`, means that there are others."""
    names = (record.name, *record.variants)
    whole = [name for name in names if body_key(name, record.type) == key]
    qualifiers = [" ".join(QUALIFIER.findall(name)) for name in whole]
    if own := " ".join(QUALIFIER.findall(referent.name.spelling)):
        if key_of(own) in map(key_of, qualifiers):
            return 20.0, "name and qualifier"
        if any(qualifiers):
            return 0.02, "name, with another qualifier"
    is_placed = bool(stems(" ".join(qualifiers) if whole else record.name) & places)
    if whole and not all(qualifiers):
        return (1.0, "name") if whole[0] == record.name else (0.6, "variant name")
    if is_placed:
        return 2.0, "name, and a place in the document"
    return (0.3, "name without its qualifier") if whole else (0.25, "last part of the name")


def _odds(
    referent: Referent, key: str, records: Sequence[Record], places: set[str], evidence: Evidence
) -> Iterator[Odds]:
    written = years_written(evidence.metadata)
    prior = _ODDS[min(key.count(" "), len(_ODDS) - 1)]
    lasting = {
        r.id for r in records if written and Life(r.born or 1, r.died or 9999).meets(written)
    }
    for record in records:
        if record.type == referent.name.type and not (written and (record.born or 0) > written[1]):
            fit, reason = _fit(referent, key, record, places - stems(key))
            if lasting and record.id not in lasting:
                fit *= 0.1
            is_large = is_from_a_large_file(record, evidence.authorities)
            yield Odds(record, fit * prior[is_large], reason)


def link_bodies(
    bodies: Sequence[Referent], referents: Sequence[Referent], evidence: Evidence
) -> dict[Referent, Verdict]:
    keys = {body: body_key(body.name.spelling, body.name.type) for body in bodies}
    filed = evidence.authorities.filed_under(set(keys.values()))
    found = {body: records for body, key in keys.items() if (records := filed.get(key))}
    located = (one for one in referents if found and one.name.type == "LOC")
    places = stems(" ".join(f"{one.name.spelling} {one.qualifier or ''}" for one in located))
    return {
        body: verdict_on(_odds(body, keys[body], records, places, evidence))
        for body, records in found.items()
    }
