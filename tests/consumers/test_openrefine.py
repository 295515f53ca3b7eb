"""A real OpenRefine reconciles a column against the site."""

import json
import time

import pytest

from libner.web.server import create_app
from libner.web.site import Site
from tests.consumers.programs import free_port, installed, serving
from tests.indexes import write_index
from tests.web.conftest import running

LETTERS = {
    "a.txt": "[Mary Seacole|PER] met [Émile Roe|PER] in [Paris|LOC], France.",
    "b.txt": "[John Adams|PER] (1735-1826) stayed at home.",
    "c.txt": "[John Adams|PER] (1947-) did not.",
}
MATCHES = {
    "Seacole, Mary": "Mary Seacole",
    "Émile Roe": "Émile Roe",
    "Adams, John, 1947-": "John Adams (1947-)",
    "John Adams": None,
    "Mary Seacolle": None,
    "Paris": None,
}


class Refine:
    def __init__(self, web):
        self.web, self.project = web, None

    def get(self, command, **asked):
        reply = self.web.get(f"/command/core/{command}", params={"project": self.project, **asked})
        return reply.raise_for_status().json()

    def post(self, command, files=None, **form):
        address = {"csrf_token": self.get("get-csrf-token")["token"], "project": self.project}
        return self.web.post(f"/command/core/{command}", params=address, data=form, files=files)

    def load(self, names):
        sheet = "".join(f"{name}\t1\n" for name in ("name", *names)).encode()
        options = json.dumps({"encoding": "UTF-8", "separator": "\t"})
        files = {"project-file": ("names.tsv", sheet)}
        made = self.post("create-project-from-upload", files, options=options)
        self.project = made.headers["location"].rpartition("=")[2]

    def wait(self):
        deadline = time.monotonic() + 300
        while self.get("get-processes")["processes"]:
            assert time.monotonic() < deadline
            time.sleep(0.5)


@pytest.fixture
def refine(tmp_path):
    programs, port = installed("openrefine"), free_port()
    # The launcher in bin/ drops its arguments.
    command = [programs / "opt/openrefine/refine", "-i", "127.0.0.1", "-p", port, "-m", "512M"]
    command += ["-d", tmp_path / "workspace", "-x", "refine.headless=true"]
    environment = {"JAVA_HOME": programs / "lib/jvm", "HOME": tmp_path}
    with serving(command, environment, tmp_path, port, "/command/core/get-version") as web:
        yield Refine(web)


def test_a_column_is_matched_where_the_site_is_sure(refine, sqlite_db):
    write_index(sqlite_db, LETTERS, identify=True)
    refine.load(MATCHES)
    with running(create_app(Site(str(sqlite_db)))) as site:
        service = f"{site.origin}/api/reconcile"
        manifest = site.get(service).json()
        guess = refine.post("guess-types-of-column", columnName="name", service=service).json()
        assert guess["types"][0]["id"] == "PER"
        config = {
            "mode": "standard-service",
            "service": service,
            **{key: manifest[key] for key in ("identifierSpace", "schemaSpace")},
            "type": {"id": "PER", "name": "People"},
            "autoMatch": True,
            "columnDetails": [],
            "limit": 0,
        }
        engine = json.dumps({"facets": [], "mode": "row-based"})
        refine.post("reconcile", columnName="name", config=json.dumps(config), engine=engine)
        refine.wait()
        table = refine.get("get-rows", start=0, limit=50)
        cells = (row["cells"][0] for row in table["rows"])
        found = {cell["v"]: table["pool"]["recons"][cell["r"]] for cell in cells}
        assert {name: one.get("m") and one["m"]["name"] for name, one in found.items()} == MATCHES
        assert [len(found[name]["c"]) for name in ("John Adams", "Mary Seacolle")] == [2, 1]
        page = manifest["view"]["url"].replace("{{id}}", found["Seacole, Mary"]["m"]["id"])
        assert "Mary Seacole" in site.get(page).raise_for_status().text
