"""The site, run by another user or Postgres role than the nightly job.

For root, the job is `nobody`, and the site is root without its privileges: an ordinary user who
can still reach this Python. Anyone else has but one user, and the site then finds the files with
their right to write taken away.
"""

import os
import pwd
import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import psycopg
import pytest

from libner.errors import IndexBusyError
from libner.index.database import open_for_run, open_index
from libner.index.holdings import start_run
from tests.conftest import ROOT
from tests.indexes import write_index
from tests.postgres_server import PASSWORD
from tests.web.samples import LETTERS, correct, document_id, names, restrict
from tests.web.scanned import picture, write_diary

IS_ROOT = os.geteuid() == 0
JOB = pwd.getpwnam("nobody") if IS_ROOT else pwd.getpwuid(os.geteuid())
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all", f"--groups={JOB.pw_gid}"]
NEEDS_TO_WRITE = "With --edit the site must write to its index"
GRANTS = re.findall(r"```sql\n(.*?)```", (ROOT / "docs/site.md").read_text(), re.DOTALL)


class Library:
    """The job's folder, with an index and a diary's two images, of which one may not be read."""

    def __init__(self, folder):
        self.folder, self.db, self.is_shared = folder, folder / "index/index.sqlite", False
        self.db.parent.mkdir()
        (folder / "scans").mkdir()
        (folder / "scans/2.png").touch(0)
        write_diary(self.db, folder / "scans")  # `nobody` might be unable to import what it needs
        folder.chmod(0o755)
        for path in self._own_files():
            os.chown(path, JOB.pw_uid, JOB.pw_gid)

    def _own_files(self):
        return [self.db.parent, *self.db.parent.iterdir()]

    def share(self, *paths):
        """With the job's group, in which the site's user is."""
        self.is_shared = self.db in paths
        for path in paths:
            path.chmod(0o2775 if path.is_dir() else 0o664)

    def _let_write(self, may):
        for path in self._own_files():
            mode = path.stat().st_mode
            path.chmod(mode | 0o200 if may else mode & ~0o200)

    @contextmanager
    def as_job(self):
        with ExitStack() as back:
            if IS_ROOT:
                os.setresgid(JOB.pw_gid, JOB.pw_gid, 0)
                back.callback(os.setresgid, 0, 0, 0)
                os.setresuid(JOB.pw_uid, JOB.pw_uid, 0)
                back.callback(os.setresuid, 0, 0, 0)
            elif not self.is_shared:
                self._let_write(True)
                back.callback(self._let_write, False)
            yield

    def add(self, path):
        with self.as_job():
            write_index(self.db, {path: LETTERS[path]})

    @contextmanager
    def run_under_way(self):
        """It ends as if it were killed."""
        with ExitStack() as run:
            with self.as_job():
                start_run(run.enter_context(open_for_run(str(self.db))), [], "base")
            yield
            with self.as_job():
                run.close()


@pytest.fixture
def library():
    folder = Path(tempfile.mkdtemp(prefix="libner-users-"))  # others cannot enter `tmp_path`
    yield Library(folder)
    (folder / "index").chmod(0o700)
    shutil.rmtree(folder)


@pytest.fixture
def start_site(libner):
    """Its user has no home."""

    def start(db, *options):
        command = [libner.program, "serve", "--db", db, "--port", "0", *options]
        homeless = {"PATH": os.environ["PATH"], "HOME": "/nonexistent"}
        server = subprocess.Popen(
            UNPRIVILEGED * IS_ROOT + command, env=homeless, stderr=subprocess.PIPE, text=True
        )
        stack.enter_context(server)
        stack.callback(server.terminate)
        if not (said := server.stderr.readline()).startswith("Serving"):
            return said
        url = said.split()[1].rstrip("/")
        site = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        site.origin, site.log = url, server.stderr
        return site

    with ExitStack() as stack:
        yield start


def last_run(site):
    return site.get("/api/status").json()["runs"][0]["state"]


def shows_every_page(site):
    diary = document_id(site, q="remedies")
    for path in (
        "/?q=remedies&entity=LOC:Jamaica&view=map",
        "/entities?prefix=ja",
        "/entity?name=LOC:Jamaica",
        "/status",
        "/download/csv",
        "/api/reconcile/suggest?prefix=ja",
        f"/documents/{diary}?find=chest",
        f"/iiif/{diary}/manifest",
    ):
        assert site.get(path).status_code == 200, path
    assert picture(site.get(f"/documents/{diary}/pages/1.jpg")).size == (1000, 1400)


def test_a_user_who_may_only_read_sees_each_run_and_hinders_none(library, start_site):
    library.add("a.txt")
    site = start_site(library.db)
    shows_every_page(site)
    assert site.get(f"/documents/{document_id(site, q='chest')}/pages/2.jpg").status_code == 502
    assert re.search("2.png: .*Permission denied", site.log.readline())
    library.add("d.txt")
    assert "LOC:Alaska" in names(site)
    with library.run_under_way():
        assert last_run(site) == "running"
        with library.as_job():
            restrict(library.db, "letters")
        assert Path(f"{library.db}-wal").stat().st_size
        assert "bought" not in site.get("/?entity=LOC:Alaska").text
    assert last_run(site) == "died"
    assert NEEDS_TO_WRITE in start_site(library.db, "--edit")

    library.share(library.db.parent)  # where a file of the site's would lock the job out
    Path(f"{library.db}.lock").unlink()
    assert last_run(site) == "died"
    assert list(library.db.parent.iterdir()) == [library.db]
    library.add("c.txt")
    assert "PER:Adolphe Thiers" in names(site)


def test_what_changes_while_it_is_read_without_a_lock_is_not_believed(sqlite_letters, monkeypatch):
    with pytest.raises(IndexBusyError, match="changed while it was read"), ExitStack() as stack:
        with monkeypatch.context() as patch:
            patch.setattr("libner.index.database.may_only_read", lambda _: True)
            index = stack.enter_context(open_index(str(sqlite_letters)))
        restrict(sqlite_letters, "letters")
        index.exec_driver_sql("SELECT * FROM collections")
        pytest.fail("The statement was answered.")


def test_a_curator_and_the_job_take_turns_in_a_shared_folder(library, start_site):
    library.share(library.db.parent, library.db)
    site = start_site(library.db, "--edit")
    correct(site, "rename", name="LOC:Jamaica", new_name="Xaymaca")
    library.add("a.txt")
    with library.run_under_way():
        correct(site, "block", name="LOC:Paris")
        assert last_run(site) == "running"
    library.add("c.txt")
    assert {"LOC:Xaymaca", "LOC:Paris", "PER:Adolphe Thiers"} - names(site).keys() == {"LOC:Paris"}


def test_on_postgres_a_role_needs_only_the_rights_that_the_manual_gives(
    postgres, serve, libner, tmp_path
):
    db = postgres.new_database()
    write_diary(db, tmp_path / "scans")
    postgres.execute(f"CREATE ROLE site LOGIN PASSWORD '{PASSWORD}'")
    reading, editing = GRANTS
    as_site = db.replace("//libner:", "//site:")
    with psycopg.connect(db, autocommit=True) as owner:
        owner.execute(reading)
        shows_every_page(site := serve(as_site))
        with open_for_run(db) as run:
            start_run(run, [], "base")
            assert last_run(site) == "running"
        assert last_run(site) == "died"
        assert NEEDS_TO_WRITE in libner("serve", "--db", as_site, "--edit", status=1).stderr
        owner.execute(editing)
    desk = serve(as_site, edit=True)
    correct(desk, "rename", name="LOC:Jamaica", new_name="Xaymaca")
    correct(desk, "add", name="remedies", type="MISC")
    assert {"LOC:Xaymaca", "MISC:remedies"} <= names(site).keys()
    postgres.drop_database(db)
