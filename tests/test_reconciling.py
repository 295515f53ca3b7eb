import json

import pytest

from libner.index.authorities import StoredAuthorities
from libner.index.database import open_for_run, open_index
from tests.indexes import write_index
from tests.web_server import Answer, web_server

PEOPLE = ["Ann Ash", "Bob Birch", "Cy Cedar", "Di Deal", "Eve Elm"]
SPACE = "https://example.org/id/"


class Service:
    """It matches the names that it has no other `results` for. `fault` may answer instead."""

    def __init__(self, server, libner):
        self.server, self._libner, self.url = server, libner, f"{server.url}/api"
        types = [{"id": "/t/1", "name": "Person"}, {"id": "/t/2", "name": "Thing"}]
        self.manifest = {"versions": ["0.2"], "identifierSpace": SPACE, "batchSize": 2}
        self.manifest["defaultTypes"] = types
        self.results, self.batches, self.fault = {}, [], lambda names: None
        server.routes["/api"] = self._answer

    def _answer(self, request):
        if request.method == "GET":
            return json.dumps(self.manifest)
        queries = json.loads(request.params["queries"])
        self.batches.append(names := [query["query"] for query in queries.values()])
        results = [
            self.results.get(name, [{"id": name[:3], "name": f"{name}, 1801-", "match": True}])
            for name in names
        ]
        answers = {key: {"result": r} for key, r in zip(queries, results, strict=True)}
        return self.fault(names) or json.dumps(answers)

    def reconcile(self, db, *arguments, status=0):
        self.batches = []
        arguments = ("reconcile", self.url, "--db", db, "--rate", 1000, *arguments)
        self.said = self._libner("authority", *arguments, status=status).stderr
        return [name for batch in self.batches for name in batch]


@pytest.fixture
def service(libner):
    with web_server() as server:
        yield Service(server, libner)


@pytest.fixture
def people(sqlite_db):
    write_index(sqlite_db, {f"{name}.txt": f"[{name}|PER] wrote." for name in PEOPLE})
    return sqlite_db


def record(db, key):
    with open_index(str(db)) as index:
        return StoredAuthorities(index).with_uri(SPACE + key)


def test_answers_become_a_source_and_no_name_is_asked_twice(libner, service, db):
    write_index(db, {f"{name}.txt": f"[{name}|PER] wrote." for name in PEOPLE})
    service.results["Bob Birch"] = [
        {"id": "b 1", "name": "R. Birch"},
        {"id": 2, "name": "B. Birch"},
    ]
    service.results["Cy Cedar"] = []
    assert service.reconcile(db, "--limit", 3, "--contact", "desk@example.org") == PEOPLE[:3]
    assert list(map(len, service.batches)) == [2, 1]
    assert "answered: 3; 1 matched, 1 in doubt" in service.said
    request = service.server.requests[-1]
    assert "desk@example.org" in request.headers["User-Agent"]
    assert json.loads(request.params["queries"])["q0"]["type"] == "/t/1"
    ann, bob = record(db, "Ann"), record(db, "b%201")
    assert (ann.variants, ann.born, ann.is_doubtful) == (("Ann Ash",), 1801, False)
    assert (bob.name, bob.variants, bob.is_doubtful) == ("R. Birch", ("Bob Birch",), True)
    links = [document["mentions"][0]["authority"] for document in libner.export(db)]
    assert list(filter(None, links)) == [ann.id]

    assert service.reconcile(db) == PEOPLE[3:]
    assert service.reconcile(db) == []
    [listed] = libner.json("authority", "list", "--db", db, "--format", "json")
    assert (listed["source"], listed["kind"], listed["records"]) == (service.url, "service", 5)
    libner("authority", "remove", service.url, "--db", db)
    assert record(db, "Ann") is None
    assert sorted(service.reconcile(db)) == PEOPLE


def test_nothing_restricted_or_blocked_is_sent(libner, service, db):
    write_index(db, {"a.txt": "[Ann Ash|PER], [Bob Birch|PER] and [Old Compass|PER] met."})
    closed = "[Ann Ash|PER] told [Cy Cedar|PER] that [Hester Quill|PER] was behind it."
    write_index(db, {"b.txt": closed}, collection="closed")
    write_index(db, {"copy.txt": closed})
    libner("collection", "closed", "--restricted", "--db", db)
    libner("curate", "block", "PER:Bob Birch", "--db", db)
    libner("curate", "merge", "PER:Old Compass", "PER:Hester Quill", "--db", db)
    assert sorted(service.reconcile(db)) == ["Ann Ash", "Old Compass"]


@pytest.mark.parametrize(
    "fault",
    [
        Answer("<html>Down for maintenance</html>"),
        Answer('{"q0": {"res'),
        Answer(status=403),
        Answer(status=429, headers={"Retry-After": "86400"}),
    ],
)
def test_a_service_that_breaks_down_is_left_alone_and_the_work_goes_on_later(
    service, people, fault
):
    service.fault = lambda names: fault if "Cy Cedar" in names else None
    assert service.reconcile(people, status=3) == PEOPLE[:4]
    assert service.url in service.said
    assert record(people, "Bob").name == "Bob Birch, 1801-"
    service.fault = lambda names: None
    assert service.reconcile(people) == PEOPLE[2:]


def test_a_pause_is_obeyed_and_a_batch_that_is_too_large_is_halved(service, people):
    del service.manifest["batchSize"]
    pauses = [Answer(status=429, headers={"Retry-After": "0"})]
    service.fault = lambda names: (pauses and pauses.pop()) or (names[3:] and Answer(status=413))
    service.reconcile(people)
    assert list(map(len, service.batches)) == [5, 5, 2, 3]
    assert "answered: 5;" in service.said


def test_a_name_that_the_service_fails_on_costs_only_itself(service, people):
    crash = Answer(status=500, headers={"Retry-After": "0"})
    service.fault = lambda names: crash if "Ann Ash" in names else None
    service.results["Cy Cedar"] = "no list"
    service.reconcile(people, status=3)
    assert "without an answer: 2" in service.said
    assert service.reconcile(people, status=1)[-1] == "Cy Cedar"
    assert {name for batch in service.batches for name in batch} == {"Ann Ash", "Cy Cedar"}


def test_odd_results_are_no_sure_links(service, people):
    service.manifest["defaultTypes"] = None
    service.results = {
        "Ann Ash": [{"id": key, "name": "A", "match": True} for key in ("one", "two")],
        "Bob Birch": [None, {"name": "B"}, {"id": "nul", "name": "B\0\ud800", "match": "true"}],
        "Cy Cedar": [{"id": "town", "name": "C", "match": True, "type": [{"name": "Place"}]}],
        "Di Deal": [{"id": "javascript://x", "name": "D"}],
    }
    service.reconcile(people)
    assert all(record(people, key).is_doubtful for key in ("one", "two", "nul", "javascript://x"))
    assert record(people, "nul").name == "B"
    assert record(people, "town") is None


def test_types_can_be_chosen_and_ids_follow_the_view(service, people):
    write_index(people, {"body.txt": "The [Board of Lights|ORG] met."})
    service.manifest |= {"identifierSpace": "urn:ours", "view": {"url": SPACE + "{{id}}"}}
    assert service.reconcile(people, "--type", "org=/t/2") == ["Board of Lights"]
    assert '"type": "/t/2"' in service.server.requests[-1].params["queries"]
    assert record(people, "Boa").type == "ORG"


def test_no_name_goes_to_what_is_no_service_or_during_a_run(service, people):
    with open_for_run(str(people)):
        assert service.reconcile(people, status=4) == []
    service.manifest = {"hello": "world"}
    assert service.reconcile(people, status=1) == []
    assert "no manifest" in service.said
