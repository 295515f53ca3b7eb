"""Time, peak memory and room on disk to load made-up records in the forms of LC's downloads.

The mix is about that of LCNAF: persons, bodies, places, and works, which are read and left out.
Usage, from the checkout: python -m benchmarks.authorities [RECORDS] [marc|marcxml|json-ld]...
"""

import gzip
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import pymarc
from sqlalchemy import text

from benchmarks.runs import LIBNER, workplace
from libner.index.authorities import StoredAuthorities
from libner.index.bulk import is_postgres
from libner.index.database import open_index
from libner.names.filing import filing_keys
from libner.names.records import Record

_SYLLABLES = [c + v for c in "bcdfghklmnprstvw" for v in ("a", "e", "i", "o", "u", "an", "er")]
_CLASSES = {"100": "PersonalName", "110": "CorporateName", "151": "Geographic"}
_NAMES = "http://id.loc.gov/authorities/names"

_Subfields = list[tuple[str, str]]


class Made(NamedTuple):
    number: str
    tag: str
    forms: list[_Subfields]  # the heading, and then its variants
    notes: list[str]


def _word(random: Random, among: int) -> str:
    """A few are very common. One in ten has an accent, decomposed as LC has them."""
    own = Random(int(among ** random.random() ** 0.5))
    word = "".join(own.choices(_SYLLABLES, k=own.randint(2, 4))).title()
    return word + "e\u0301" * (own.random() < 0.1)


def _form(random: Random, tag: str, years: str) -> _Subfields:
    surname, forename = _word(random, 2_000_000), _word(random, 50_000)
    if tag == "151":
        return [("a", f"{surname} ({_word(random, 200)})")]
    if tag == "110":
        return [("a", f"University of {surname}."), ("b", f"Department of {forename}")]
    name = f"{surname}, {forename}" + f" {_word(random, 50_000)[0]}." * (random.random() < 0.4)
    return [("a", f"{name},"), ("d", years)] if years else [("a", name)]


def made_up(count: int) -> Iterator[Made]:
    random = Random(0)
    for number in range(count):
        tag, born = random.choices(list(_CLASSES), (80, 18, 2))[0], random.randint(1500, 1990)
        years = f"{born}-{born + 70 if born < 1950 else ''}" * (random.random() < 0.4)
        forms = [_form(random, tag, years) for _ in range(random.choice((1, 1, 1, 2, 2, 3, 6)))]
        if tag == "100" and random.random() < 0.1:
            forms = [[*form, ("t", "Works")] for form in forms]
        notes = [f"Some work of {born}: title page ({number}), " * 3] * random.randint(1, 4)
        yield Made(f"n{number + 50_000_000}", tag, forms, notes)


def _marc_record(made: Made) -> pymarc.Record:
    record = pymarc.Record(leader="00000cz  a2200000n  4500", force_utf8=True)
    controls = {"001": made.number, "003": "DLC", "005": "20240101120000.0"}
    controls["008"] = "800101n| azannaabn          |a aaa      "
    record.add_field(*(pymarc.Field(tag, data=data) for tag, data in controls.items()))
    fields = [
        ("010", [("a", f"n  {made.number[1:]} ")]),
        ("035", [("a", f"(OCoLC)oca{made.number[1:]}")]),
        ("040", [("a", "DLC"), ("b", "eng"), ("e", "rda"), ("c", "DLC")]),
        (made.tag, made.forms[0]),
        *((f"4{made.tag[1:]}", form) for form in made.forms[1:]),
        *(("670", [("a", note[:40]), ("b", note[40:])]) for note in made.notes),
    ]
    for tag, subfields in fields:
        parts = [pymarc.Subfield(*subfield) for subfield in subfields]
        record.add_field(pymarc.Field(tag, pymarc.Indicators("1", " "), parts))
    return record


def _graph(made: Made) -> bytes:
    nodes: list[dict[str, Any]] = []

    def blank(kind: str | list[str], **said: Any) -> dict[str, str]:
        key = {"@id": f"_:n{made.number:0>32}b{len(nodes)}"}
        nodes.append(key | {"@type": kind} | {f"madsrdf:{k}": v for k, v in said.items()})
        return key

    def elements(form: _Subfields) -> dict[str, Any]:
        return {"@list": [blank("madsrdf:NameElement", elementValue=value) for _, value in form]}

    own, *variants = labels = [" ".join(value for _, value in form) for form in made.forms]
    kind = "madsrdf:" + ("NameTitle" if made.forms[0][-1][0] == "t" else _CLASSES[made.tag])
    thing = {"@id": f"http://id.loc.gov/rwo/agents/{made.number}"}
    change = {"@type": "xsd:dateTime", "@value": "2024-01-01T12:00:00"}
    agency = {"@id": "http://id.loc.gov/vocabulary/organizations/dlc"}
    subject = {
        "@id": f"{_NAMES}/{made.number}",
        "@type": ["madsrdf:Authority", kind],
        "bflc:marcKey": f"{made.tag}1 " + "".join(f"${c}{value}" for c, value in made.forms[0]),
        "madsrdf:authoritativeLabel": own,
        "madsrdf:adminMetadata": [blank("ri:RecordInfo", date=change, by=agency) for _ in "12"],
        "madsrdf:elementList": elements(made.forms[0]),
        "madsrdf:hasExactExternalAuthority": {"@id": f"http://viaf.org/viaf/{made.number[1:]}"},
        "madsrdf:hasSource": [blank("madsrdf:Source", citationNote=note) for note in made.notes],
        "madsrdf:hasVariant": [
            blank([kind, "madsrdf:Variant"], variantLabel=label, elementList=elements(form))
            for label, form in zip(variants, made.forms[1:], strict=True)
        ],
        "madsrdf:identifiesRWO": thing,
        "madsrdf:isMemberOfMADSCollection": [{"@id": f"{_NAMES}/collection_LCNAF"}],
        "madsrdf:isMemberOfMADSScheme": {"@id": _NAMES},
    }
    graph = [thing | {"@type": "madsrdf:RWO", "rdfs:label": labels[0]}, subject, *nodes]
    return json.dumps({"@graph": graph, "@id": f"/authorities/names/{made.number}"}).encode()


_FORMS = {
    "marc": (b"", lambda made: _marc_record(made).as_marc(), b""),
    "marcxml": (b"<collection>", lambda m: pymarc.record_to_xml(_marc_record(m)), b"</collection>"),
    "json-ld": (b"", lambda made: _graph(made) + b"\n", b""),
}


def _write(path: Path, form: str, count: int) -> None:
    start, content_of, end = _FORMS[form]
    with gzip.open(path, "wb", compresslevel=1) as file:
        file.write(start)
        file.writelines(map(content_of, made_up(count)))
        file.write(end)


def _load(path: Path, db: str) -> str:
    began = time.monotonic()
    command = [LIBNER, "authority", "add", str(path), "--db", db]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(command)} failed")
    return (
        f"{time.monotonic() - began:,.0f} s ({usage.ru_utime + usage.ru_stime:,.1f} s of CPU), "
        f"{usage.ru_maxrss / 1000:,.0f} MB of memory"
    )


def _afterwards(db: str) -> str:
    names = [Record("PER", "", made.forms[0][0][1]) for made in made_up(1000)]
    keys = {key for name in names for key in filing_keys(name)}
    with open_index(db) as index:
        size = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
        size = "SELECT pg_database_size(current_database())" if is_postgres(index) else size
        megabytes, began = index.scalar(text(size)) / 1e6, time.monotonic()
        StoredAuthorities(index).filed_under(keys)
        seconds = time.monotonic() - began
    return f"{megabytes:,.0f} MB on disk; {len(keys):,} keys looked up in {seconds:.2f} s"


def main(records: str = "1000000", *forms: str) -> None:
    with workplace() as (scratch, server):
        for number, form in enumerate(forms or _FORMS):
            _write(path := scratch / f"{form}.gz", form, int(records))
            databases = {"sqlite": f"{scratch}/{form}.sqlite"}
            databases |= {} if number else {"postgres": server.new_database()}
            for kind, db in databases.items():
                print(f"{form}, {kind}: {_load(path, db)}, {_afterwards(db)}", flush=True)
            path.unlink()


if __name__ == "__main__":
    main(*sys.argv[1:])
