"""The manual's examples run as written and print what it says, and its links lead somewhere."""

import re
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import httpx
import pytest

from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
WALKTHROUGH = ROOT / "docs/walkthrough.md"
# These never end or take minutes; tests/web and tests/training run them on smaller things.
TESTED_ELSEWHERE = re.compile(r"libner (serve|train)|--model my-model|--ray-address")
FIRST_RUN = "libner annotate collection --db index.sqlite"

# What a command prints or writes if it found something. The first pattern that fits it counts.
FINDINGS = {
    r"annotate .*--model fast": r"Made by another model or reader: 5 files",
    r"annotate": r"Files: 5 unchanged",
    r"authority add": r"Loaded 28 records",
    r"authority list": r"authority.csv +csv +28",
    r"authority remove": r"Removed 28 records",
    r"copy": r"Copied 7 documents",
    r"curate add": r"add ORG:British Hotel",
    r"curate authority": r"link LOC:London to https://www.wikidata.org",
    r"curate (export|list|rename)": r"Seacole, Mary, 1805-1881",
    r"curate import": r"0 changed, 0 undone, [1-9]\d* unchanged",
    r"curate suggest": r"Charles Darvin .* Charles Darwin .* spelling",
    r"curate undo": r"Undid correction 2: link LOC:London",
    r"entities": r"PER[ ,]+Charles Darwin[ ,]+6[ ,]+2",
    r"entity": r"Spellings +Charles Darwin \(3\); Darwin \(3\)",
    r"export .*--format alto": r'LABEL="Charles Darvin"',
    r"export .*--format marcxml": r'tag="651".*London',
    r"export": r"Ada Lovelace.*London",
    r"models download": r"base is ready",
    r"models show": r"FacebookAI/roberta-base",
    r"models": r"fast +sentence-transformers/",
    r"search .*--facets": r"PER +Mary Seacole +3",
    r"search .*--not-entity": r"\b5 documents found",
    r"search .*Analytical": r'"path": ?"ada-lovelace.html"',
    r"search voyage": r"surveying \[voyage\]",
    r"to-label": r"Sentences: [1-9]",
}

# The examples have no ALTO to export and no misspelling to suggest. French needs no model.
SCAN = """<alto xmlns="http://www.loc.gov/standards/alto/ns-v4#">
<Tags><NamedEntityTag ID="n" TYPE="PER" LABEL="Charles Darvin"/></Tags>
<Layout><Page ID="p" WIDTH="100" HEIGHT="100"><PrintSpace><TextBlock ID="b" LANG="fr"><TextLine>
<String CONTENT="Charles" TAGREFS="n"/><SP/><String CONTENT="Darvin" TAGREFS="n"/><SP/>
<String CONTENT="écrit."/></TextLine></TextBlock></PrintSpace></Page></Layout></alto>"""

VARYING = {
    r"[\d.]+ s\b( \(.*words/s.*\))?": "TIME",
    r"\d{4}-\d\d-\d\dT\S+(.*?) +[\d.]+$": r"START\1",
    r"/\S*/trial/": "TRIAL/",
    r"127\.0\.0\.1:\d+": "ADDRESS",
    r" +": " ",
}


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if line.startswith("libner ") and not TESTED_ELSEWHERE.search(line)
    ]


def steady(output):
    for varying, stand_in in VARYING.items():
        output = re.sub(varying, stand_in, output, flags=re.MULTILINE)
    return output


def is_as_shown(printed, shown):
    """A line that holds only … stands for any lines. A word on a score's edge may tip by CPU."""
    pattern = r"(?:.*\n)+".join(map(re.escape, re.split(r"(?m)^…\n", steady(shown))))
    pattern = pattern.replace(re.escape("100 mentions"), r"(9[89]|10[012]) mentions")
    return bool(re.fullmatch(pattern, steady(printed)))


def served(libner, arguments):
    """What `serve` prints, and its answer to a search for a name."""
    with libner.start(*arguments, "--port", 0) as server:
        try:
            printed = server.stderr.readline()
            asked = {"entity": "PER:Florence Nightingale"}
            page = httpx.get(printed.split()[1], params=asked, timeout=60, trust_env=False)
            return printed, page.text
        finally:
            server.terminate()


def output_of(libner, line, status=0):
    program, *arguments = shlex.split(line)
    if program != "libner":
        return subprocess.run(line, shell=True, check=True, capture_output=True, text=True).stdout
    without_ray = ["--workers", 0] if arguments[0] == "annotate" else []
    return libner(*arguments, *without_ray, status=status).output


def written(arguments):
    if "--output" not in arguments:
        return ""
    target = Path(arguments[arguments.index("--output") + 1])
    return "".join(file.read_text() for file in (target, *target.rglob("*")) if file.is_file())


@pytest.fixture(scope="module")
def first_run(libner, tmp_path_factory):
    """A copy of the examples, and what indexing their collection printed."""
    folder = shutil.copytree(ROOT / "examples", tmp_path_factory.mktemp("manual") / "trial")
    (folder / "examples").symlink_to(".")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        return folder, output_of(libner, FIRST_RUN)


@pytest.fixture
def readers_folder(first_run, monkeypatch):
    """Each test finds it as the first run left it."""
    folder, _ = first_run
    monkeypatch.chdir(folder)
    files, index = set(folder.rglob("*")), (folder / "index.sqlite").read_bytes()
    yield
    for made in filter(Path.is_file, set(folder.rglob("*")) - files):
        made.unlink()
    (folder / "index.sqlite").write_bytes(index)


def test_the_walkthrough_prints_what_it_shows(libner, first_run, readers_folder):
    session = "".join(blocks(WALKTHROUGH, "console"))
    sites = []
    for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", session, re.MULTILINE):
        if line == FIRST_RUN:
            _, printed = first_run
        elif line.startswith("libner serve"):
            printed, page = served(libner, shlex.split(line)[1:])
            sites.append(page)
        else:
            printed = output_of(libner, line, status=3 if shown.startswith("failed:") else 0)
        assert is_as_shown(printed, shown), f"$ {line}\n{printed}"

    first, published = sites
    assert "Mary Seacole and the Crimean War" in first
    for pictured in ("Harbour Library", "Seacole, Mary, 1805-1881", "donor-interview.txt"):
        assert pictured in published
    assert "Sidney Herbert asked her" in published
    assert "ward sister" in Path("embargoed/donor-interview.txt").read_text()
    assert "ward sister" not in published


def test_the_walkthrough_gives_the_crontab_line_that_is_tested():
    [line] = blocks(WALKTHROUGH, "crontab")
    assert line in (ROOT / "examples/nightly/crontab").read_text()


@pytest.mark.parametrize("page", list(filter(commands, PAGES)), ids=lambda page: page.name)
def test_the_commands_find_something(libner, readers_folder, page):
    Path("scans").mkdir(exist_ok=True)
    Path("scans/page.xml").write_text(SCAN)
    libner.annotate("index.sqlite", "scans")
    for arguments in commands(page):
        line = shlex.join(arguments)
        findings = [found for command, found in FINDINGS.items() if re.match(command, line)]
        assert findings, f"Add to FINDINGS what `libner {line}` should find."
        assert re.search(findings[0], libner(*arguments).output + written(arguments)), line


def test_the_python_example_finds_names(readers_folder, capsys):
    [example] = blocks(ROOT / "docs/python.md", "python")
    exec(example, {})
    printed = capsys.readouterr().out
    for found in ("PER Mary Seacole 0 ", "Charles Darwin 6\n", "army hospital", "'Scutari'"):
        assert found in printed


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
