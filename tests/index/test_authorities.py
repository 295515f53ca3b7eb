import gzip
from itertools import permutations

from hypothesis import given
from hypothesis import strategies as st

from libner.index import identifying
from libner.index.authorities import StoredAuthorities, packed, unpacked
from libner.index.authorities_loading import delivery_to
from libner.index.database import open_for_run, open_index
from libner.names.filing import filing_keys
from libner.names.records import Heading, Record
from tests.indexes import write_index

LC = "http://id.loc.gov/authorities/names/n1"
HEADING = Heading("100", "1", (("a", "Quill, Hester"),), "naf")


def sheet(path, *names):
    rows = [f"https://example.org/{name.replace(' ', '')},PER,{name}\n" for name in names]
    path.write_text("uri,type,name\n" + "".join(rows))
    return path


def keys_of(name, kind="PER"):
    return filing_keys(Record(kind, "", name)) & filing_keys(Record(kind, "other", name))


def found(index, name):
    filed = StoredAuthorities(index).filed_under(keys_of(name))
    return list({record for records in filed.values() for record in records})


def names_in(db, *names):
    with open_index(str(db)) as index:
        return [name for name in names if found(index, name)]


def store(index, sources):
    with delivery_to(index) as delivery:
        for name, records in sources:
            delivery.take(name, records, lambda: "csv")


@given(
    st.builds(
        Record,
        *(st.text(min_size=1),) * 3,
        variants=st.lists(st.text()).map(tuple),
        born=st.sampled_from([None, 0, -44]),
        latitude=st.sampled_from([None, 0.0, 1.5]),
        heading=st.sampled_from([None, HEADING]),
        is_doubtful=st.booleans(),
    )
)
def test_a_record_is_stored_whole_on_one_line(record):
    assert unpacked(packed(record)) == record
    assert "\n" not in packed(record)


def test_records_that_share_a_uri_are_one_in_any_order(db):
    wikidata, own = "http://www.wikidata.org/entity/Q1", "https://example.org/hq"
    records = [
        Record("PER", LC, "Quill, Hester", heading=HEADING),
        Record("PER", wikidata, "Hester Marsh", (), ("https://id.loc.gov/rwo/agents/n1",), 1801),
        Record("PER", own, "Old Compass", (), ("https://www.wikidata.org/wiki/Q1",), 1800, 1877),
    ]
    variants = ("Hester Marsh", "Old Compass")
    whole = Record(
        "PER", LC, "Quill, Hester", variants, (wikidata, own), 1801, 1877, heading=HEADING
    )
    with open_for_run(db) as index:
        assert not StoredAuthorities(index)
        for order in permutations(records):
            store(index, [(name, [record]) for name, record in zip("abc", order, strict=True)])
            assert found(index, "Old Compass") == found(index, "Hester Quill") == [whole]
            assert StoredAuthorities(index).with_uri("http://example.org/hq/") == whole
        assert StoredAuthorities(index).with_uri("https://example.org/other") is None
        store(index, [("b", [])])  # which was all that joined the other two
        assert found(index, "Old Compass") == [records[2]]


def test_a_key_with_too_many_records_gives_none(db):
    def towns(name, numbers):
        return [Record("LOC", f"https://example.org/{name}/{n:03}", name) for n in numbers]

    a = [*towns("Ely", range(200)), *towns("Ayr", range(201)), *towns("Rye", range(150))]
    b = [*towns("Ely", reversed(range(200))), *towns("Rye", range(100, 201))]
    keys = [min(keys_of(name, "LOC")) for name in ("Ely", "Ayr", "Rye", "Hove")]
    with open_for_run(db) as index:
        store(index, [("a", a), ("b", b)])
        filed = StoredAuthorities(index).filed_under(keys)
    assert list(filed.values()) == [towns("Ely", range(200)), None, None, []]


def test_a_services_guess_does_not_become_a_sure_variant(sqlite_db):
    sure = Record("PER", LC, "Quill, Hester")
    guess = Record("PER", LC, "Hester Quill", ("Tom Marsh",), is_doubtful=True)
    with open_for_run(str(sqlite_db)) as index:
        store(index, [("file", [sure]), ("service", [guess])])
        assert found(index, "Hester Quill") == [sure]
        [guessed] = found(index, "Tom Marsh")
    assert guessed.is_doubtful
    assert "Tom Marsh" in guessed.variants


def test_add_replace_list_copy_and_remove(libner, db, tmp_path):
    one, other = sheet(tmp_path / "one.csv", "Ann Ash"), sheet(tmp_path / "other.csv", "Bob Birch")
    everyone = ("Ann Ash", "Bob Birch", "Cy Cedar", "Di Deal")
    said = libner("authority", "add", one, other, one, "--db", db).stderr
    assert said.endswith("Loaded 2 records; 0 documents changed.\n")
    libner("authority", "add", sheet(one, "Cy Cedar", "Di Deal"), "--db", db)
    listed = libner.json("authority", "list", "--db", db, "--format", "json")
    assert [(row["source"], row["kind"], row["records"]) for row in listed] == [
        (str(one), "csv", 2),
        (str(other), "csv", 1),
    ]
    libner("copy", db, copy := tmp_path / "copy.sqlite")
    assert names_in(db, *everyone) == names_in(copy, *everyone) == list(everyone[1:])

    one.unlink()
    assert "Removed 2 records" in libner("authority", "remove", "one.csv", "--db", db).stderr
    assert names_in(db, *everyone) == ["Bob Birch"]
    assert "not been added" in libner("authority", "remove", one, "--db", db, status=1).stderr


def test_a_cut_off_file_leaves_its_earlier_version_and_the_others_load(libner, sqlite_db, tmp_path):
    (folder := tmp_path / "names").mkdir()
    one = sheet(folder / "one.csv", "Ann Ash")
    libner("authority", "add", folder, "--db", sqlite_db)
    many = sheet(one, *["Bob Birch"] * 10_000).read_bytes()
    one.write_bytes(gzip.compress(many)[:-10])
    assert (
        "one.csv: it is cut off"
        in libner("authority", "add", one, "--db", sqlite_db, status=1).stderr
    )
    sheet(folder / "other.csv", "Cy Cedar")
    libner("authority", "add", folder, "--db", sqlite_db, status=3)
    assert names_in(sqlite_db, "Ann Ash", "Bob Birch", "Cy Cedar") == ["Ann Ash", "Cy Cedar"]
    libner("authority", "remove", folder, "--db", sqlite_db)
    assert libner.json("authority", "list", "--db", sqlite_db, "--format", "json") == []


def test_links_come_and_go_with_their_file(libner, db, tmp_path, monkeypatch):
    def links():
        return [m["authority"] for document in libner.export(db) for m in document["mentions"]]

    write_index(db, {"a.txt": "[Ann Ash|PER] wrote.", "b.txt": "[Bob Birch|PER] read."})
    with open_for_run(db) as index:
        identifying.identify(index)
    add = ("authority", "add", sheet(tmp_path / "one.csv", "Ann Ash"), "--db", db)
    assert "1 document changed" in libner(*add).stderr
    assert links() == ["https://example.org/AnnAsh", None]
    with monkeypatch.context() as patch:
        patch.delattr(identifying, "reconsider_all")  # the same records are no change
        assert "0 documents changed" in libner(*add).stderr
    assert "1 document changed" in libner("authority", "remove", "one.csv", "--db", db).stderr
    assert links() == [None, None]


def test_a_missing_file_makes_no_index_and_a_run_keeps_changes_out(libner, sqlite_db, tmp_path):
    path = tmp_path / "one.csv"
    assert "not exist" in libner("authority", "add", path, "--db", sqlite_db, status=1).stderr
    assert not sqlite_db.exists()
    with open_for_run(str(sqlite_db)):
        libner("authority", "add", sheet(path, "Ann Ash"), "--db", sqlite_db, status=4)
