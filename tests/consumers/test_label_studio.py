"""From `to-label`, through a real Label Studio in a browser, to the training reader."""

import json
import shutil
from unicodedata import normalize

import pytest
from playwright.sync_api import expect, sync_playwright

from libner.training.corpora import read_corpus
from tests.consumers.programs import free_port, installed, serving
from tests.indexes import write_index
from tests.test_manual import blocks
from tests.web.conftest import OFFLINE

USER, PASSWORD = "checker@library.example", "open-sesame"
# In the order of their tasks, which is that of their doubts.
LETTERS = {
    "quoted.txt": "We rose early. “Then [Mr. Ives|PER] rode to [St. Orrin's Wick|LOC|0.5] alone.”",
    "astral.txt": "We 🙂 all went down to [Lune|LOC|0.6] with [Ken 𠮷田|PER] and then with "
    "[Zoe\u0308 Marsh|PER] and the others to see old Hobb by the river.",
    "markup.txt": "It was said that <b>the people of this town and of the next one</b> &amp; "
    "all  the\u00a0rest had seen the [Gull|SHIP|0.6] leave for [Kelby|LOC] in the morning.",
    "untagged.txt": "She lodged near Ashlow for a year.",
}
PREDICTED = [
    [("Mr. Ives", "PER"), ("St. Orrin's Wick", "LOC")],
    [("Lune", "LOC"), ("Ken 𠮷田", "PER"), ("Zoe\u0308 Marsh", "PER")],
    [("Gull", "SHIP"), ("Kelby", "LOC")],
    [],
]
ADDED = [[], [("Hobb", "PER")], [], [("Ashlow", "LOC")]]

SENTENCE = ".lsf-htx-richtext"
BOX_OF_WORD = """(sentence, word) => {
    const nodes = document.createTreeWalker(sentence, NodeFilter.SHOW_TEXT);
    while (nodes.nextNode() && !nodes.currentNode.data.includes(word));
    const at = nodes.currentNode.data.indexOf(word), range = new Range();
    range.setStart(nodes.currentNode, at);
    range.setEnd(nodes.currentNode, at + word.length);
    return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture(scope="module")
def studio(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("label-studio"), free_port()
    command = [installed("label-studio") / "bin/label-studio", "start", "--no-browser"]
    command += ["--internal-host", "127.0.0.1", "--port", port, "--data-dir", home]
    command += ["--username", USER, "--password", PASSWORD]
    command += ["--user-token", PASSWORD, "--enable-legacy-api-token"]
    environment = {
        "XDG_CONFIG_HOME": home,
        "XDG_DATA_HOME": home,
        # It reports to its makers otherwise.
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    with serving(command, environment, home, port, "/health") as web:
        web.headers["Authorization"] = f"Token {PASSWORD}"
        yield web


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    db = tmp_path_factory.mktemp("labelling") / "index.sqlite"
    write_index(db, LETTERS)
    return db


@pytest.fixture(scope="module")
def tasks(libner, index):
    return libner("to-label", "--db", index, "--doubtful").stdout


@pytest.fixture(scope="module")
def project(studio, tasks, root):
    """Set up as the manual says."""
    [config] = blocks(root / "docs/labelling.md", "xml")
    config = config.replace("</Labels>", '<Label value="SHIP"/></Labels>')
    made = studio.post("/api/projects/", json={"title": "Letters", "label_config": config})
    assert made.is_success, made.text
    number = made.json()["id"]
    file = ("tasks.json", tasks.encode())
    imported = studio.post(f"/api/projects/{number}/import", files={"file": file})
    assert imported.is_success, imported.text
    assert imported.json()["prediction_count"] == len(LETTERS)
    return number


@pytest.fixture(scope="module")
def shown(studio, project, tasks):
    """What was highlighted in each task, before the missing names were marked and it was sent."""
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH: install it."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        page = browser.new_page(base_url=str(studio.base_url))
        page.set_default_timeout(180_000)
        # The server would fetch these from the web.
        page.route(lambda url: "/heidi-tips" in url, lambda route: route.abort())
        page.goto(f"/user/login/?next=/projects/{project}/data?labeling=1")
        page.fill("#email", USER)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        return [check(page, *pair) for pair in zip(json.loads(tasks), ADDED, strict=True)]


def check(page, task, missing):
    page.locator(SENTENCE, has_text=task["data"]["text"]).wait_for()
    marks, count = page.locator(".htx-highlight"), len(task["predictions"][0]["result"])
    expect(marks).to_have_count(count, timeout=60_000)
    seen = [
        (mark.text_content(), mark.get_attribute("data-label").partition(":")[2])
        for mark in marks.all()
    ]
    for word, kind in missing:
        page.locator(".lsf-label", has_text=kind).click()
        box = page.locator(SENTENCE).evaluate(BOX_OF_WORD, word)
        middle = box["top"] + box["height"] / 2
        page.mouse.move(box["left"] + 1, middle)
        page.mouse.down()
        page.mouse.move(box["right"] - 1, middle, steps=3)
        page.mouse.up()
    expect(marks).to_have_count(count + len(missing), timeout=60_000)
    with page.expect_response(lambda reply: "/annotations" in reply.url and reply.status == 201):
        page.get_by_label("Submit current annotation").click()
    return seen


def test_predictions_show_on_their_own_words(shown):
    assert shown == PREDICTED


@pytest.mark.usefixtures("shown")
@pytest.mark.parametrize("form", ["JSON", "JSON_MIN", "CONLL2003"])
def test_its_export_is_read_for_training_and_not_asked_again(
    libner, studio, project, index, tmp_path, form
):
    file = tmp_path / "checked"
    reply = studio.get(f"/api/projects/{project}/export", params={"exportType": form})
    file.write_bytes(reply.raise_for_status().content)
    found = []
    for document in read_corpus(file).documents:
        words = [word for sentence in document.sentences for word in sentence]
        found += [("".join(words[span.start : span.end]), span.type) for span in document.spans]
    wanted = [name for old, new in zip(PREDICTED, ADDED, strict=True) for name in old + new]
    assert found == [(normalize("NFC", text.replace(" ", "")), kind) for text, kind in wanted]
    assert libner.json("to-label", "--db", index, "--doubtful", "--skip", file) == []
