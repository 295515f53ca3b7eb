import json

import pytest

from libner.index.corrections import curation
from libner.index.database import open_index
from libner.web.reconciliation import BATCH_SIZE
from tests.indexes import exported_documents, marked, write_index
from tests.web.samples import parsed

PATH = "/api/reconcile"
FOREIGN = {"Origin": "http://127.0.0.1:3333", "Sec-Fetch-Site": "same-site"}
PEOPLE = {
    "a.txt": "[Mary Seacole|PER] left [Paris|LOC], Texas. [Seacole|PER] met [Tom|PER].",
    "b.txt": "[John Adams|PER] (1735-1826) wrote of [Paris|LOC], France, to [Mary Lee|PER].",
    "c.txt": "[John Adams|PER] (1947-) saw [Wopping|LOC], [Wopping|ORG] and [<b>Ida</b>|ORG].",
}


def ask(site, *queries, path=PATH):
    batch = {f"q{at}": query for at, query in enumerate(queries)}
    reply = site.post(path, data={"queries": json.dumps(batch)}, headers=FOREIGN)
    assert reply.headers["access-control-allow-origin"] == "*"
    answers = reply.raise_for_status().json()
    return [answers[key]["result"] for key in batch]


@pytest.fixture
def site(serve, sqlite_db):
    write_index(sqlite_db, PEOPLE, identify=True)
    return serve(sqlite_db)


def test_a_match_is_only_what_is_sure(serve, db):
    write_index(db, PEOPLE, identify=True)
    wanted = [
        ("mary seacole", None, "Mary Seacole", True),
        ("Seacole, Mary", "PER", "Mary Seacole", True),
        ("Seacole, Mary, 1947-", "PER", "Mary Seacole", False),
        ("Seacole", "PER", "Mary Seacole", False),
        ("Mary Seacolle", ["PER", "ORG"], "Mary Seacole", False),
        ("Tom", "PER", "Tom", False),
        ("John Adams", "PER", "John Adams (1735-1826)", False),
        ("Adams, John, 1947-", "PER", "John Adams (1947-)", True),
        ("Adams, John, 1600-1650", "PER", "John Adams (1735-1826)", False),
        ("Paris", "LOC", "Paris (France)", False),
        ("Paris, Texas", "LOC", "Paris (Texas)", True),
        ("Paris, Ontario", "LOC", "Paris (France)", False),
        ("Wopping", None, "Wopping", False),
        ("Wopping", "ORG", "Wopping", True),
    ]
    results = ask(serve(db), *({"query": name, "type": kind} for name, kind, _, _ in wanted))
    assert [
        (*asked[:2], r[0]["name"], r[0]["match"]) for asked, r in zip(wanted, results, strict=True)
    ] == wanted
    for result in results:
        assert [one["score"] for one in result] == sorted(
            (r["score"] for r in result), reverse=True
        )
        assert all(one["match"] == (one["score"] == 100) for one in result)


def test_the_manifest_leads_to_each_entitys_page(site, sqlite_db):
    manifest = site.get(PATH).json()
    assert (manifest["versions"], manifest["batchSize"]) == (["0.2"], BATCH_SIZE)
    assert {"id": "PER", "name": "People"} in manifest["defaultTypes"]
    batch = json.dumps({"x": {"query": "Mary Seacole"}})
    [found] = site.get(PATH, params={"queries": batch}).json()["x"]["result"]
    with open_index(str(sqlite_db)) as connection:
        assert found["id"] == next(exported_documents(connection))["mentions"][0]["entity"]
        curation.rename(connection, "Mary Seacole", "Mother Seacole")
    page = site.get(manifest["view"]["url"].replace("{{id}}", found["id"]))
    assert parsed(page).findtext(".//h1") == "Mother Seacole"
    assert ask(site, {"query": found["id"]})[0][0]["match"]

    service = manifest["suggest"]["entity"]
    suggest = service["service_url"] + service["service_path"]
    assert [one["name"] for one in site.get(f"{suggest}?prefix=ada&cursor=1").json()["result"]] == [
        "John Adams (1947-)"
    ]
    [odd] = site.get(f"{suggest}?prefix=ida").json()["result"]
    preview = site.get(manifest["preview"]["url"].replace("{{id}}", odd["id"]))
    assert parsed(preview).findtext(".//strong") == "<b>Ida</b>"
    assert "frame-ancestors" not in preview.headers["content-security-policy"]


def test_limits_types_and_odd_queries(site, sqlite_db):
    with open_index(str(sqlite_db)) as connection:
        curation.block(connection, ["Mary Lee"])
    odd = [{}, {"query": "%"}, {"query": "\ud800\0" * 300}, {"query": "Tom", "type": "Q5"}]
    odd += [{"query": "LOC:Wopping", "type": ["PER", "MISC"]}]
    assert ask(site, *odd) == [[]] * len(odd)
    one, blocked = ask(site, {"query": "Paris", "limit": 1}, {"query": "Mary Lee"})
    assert len(one) == 1
    assert "Mary Lee" not in [found["name"] for found in blocked]
    for queries, status in [
        ("", 400),
        ("[" * 5000, 400),
        ('{"q": "Paris"}', 400),
        ('{"q": {"query": ["Paris"]}}', 400),
        ('{"q": {"query": "Paris", "limit": NaN}}', 400),
        (json.dumps({at: {} for at in range(BATCH_SIZE + 1)}), 413),
        ("x" * 40_000, 413),
    ]:
        reply = site.post(PATH, data={"queries": queries})
        assert (reply.status_code, reply.headers["access-control-allow-origin"]) == (status, "*")
        assert reply.json()["error"]


@pytest.mark.parametrize("edit", [False, True])
def test_no_other_route_is_opened(serve, sqlite_letters, edit):
    public = "https://library.example.org/names"
    site = serve(sqlite_letters, edit=edit, public_url=public, secret="s" * 16)
    assert site.get(PATH).json()["view"]["url"] == public + "/entity?name={{id}}"
    assert ask(site, {"query": "Paris"}, path=f"/names{PATH}")[0]
    assert site.options(PATH, headers=FOREIGN).is_success
    assert site.get(PATH, headers={"Host": "other.example"}).status_code == 400
    for path in ("/corrections", "/sign-out", "/api/search", f"{PATH}/%2E%2E/%2E%2E/corrections"):
        for reply in (site.post(path, headers=FOREIGN), site.get(path, headers=FOREIGN)):
            assert "access-control-allow-origin" not in reply.headers
            assert "frame-ancestors 'none'" in reply.headers["content-security-policy"]
            assert reply.request.method == "GET" or reply.status_code == 403


def test_a_restricted_document_gives_no_reason_for_a_link(site, libner, sqlite_db):
    assert site.get("/api/entity?name=Paris (Texas)").json()["links"]
    libner("collection", "letters", "--db", sqlite_db, "--restricted")
    assert site.get("/api/entity?name=Paris (Texas)").json()["links"] == []


def test_one_index_is_reconciled_against_another(site, libner, tmp_path):
    other = tmp_path / "other.sqlite"
    text = "[Mary Seacole|PER] met [John Adams|PER] and [Eli Moss|PER]."
    write_index(other, {"a.txt": marked(text)}, identify=True)
    libner("authority", "reconcile", site.origin + PATH, "--db", other, "--rate", 100)
    seacole, *others = libner.json("export", "--db", other)["mentions"]
    assert parsed(site.get(seacole["authority"])).findtext(".//h1") == "Mary Seacole"
    assert [mention["authority"] for mention in others] == [None, None]
