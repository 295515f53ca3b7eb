"""The manual's examples run as written, and its links lead somewhere."""

import re
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# These never end or take minutes; tests/web and tests/training run them on smaller things.
TESTED_ELSEWHERE = re.compile(r"libner (serve|train)|--model my-model|--ray-address")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if line.startswith("libner ") and not TESTED_ELSEWHERE.search(line)
    ]


@pytest.fixture(scope="module")
def indexed(libner, tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    shutil.copytree(ROOT / "examples/collection", folder / "examples/collection")
    (folder / "collection").symlink_to("examples/collection")
    libner.annotate(folder / "index.sqlite", folder / "collection")
    return folder


@pytest.fixture
def readers_folder(indexed, monkeypatch):
    """Holds the example collection and a new index of it."""
    monkeypatch.chdir(indexed)
    index = indexed / "index.sqlite"
    as_made = index.read_bytes()
    yield
    index.write_bytes(as_made)


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_succeed(libner, readers_folder, page):
    for arguments in commands(page):
        printed = libner(*arguments).output
        assert printed or Path(arguments[arguments.index("--output") + 1]).stat().st_size


def test_the_python_example_finds_names(readers_folder, capsys):
    [example] = blocks(ROOT / "docs/python.md", "python")
    exec(example, {})
    assert "PER Mary Seacole 0" in capsys.readouterr().out


def test_the_sql_example_finds_people(readers_folder):
    [example] = blocks(ROOT / "docs/search.md", "sql")
    with closing(sqlite3.connect("index.sqlite")) as index:
        assert ("Charles Darwin", 1) in index.execute(example).fetchall()


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (path or page.name)
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                anchors = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                assert anchor in anchors, (page.name, path, anchor)
