from lxml import html
from playwright.sync_api import expect

from libner.documents import Page
from libner.index.database import open_index
from libner.index.holdings import change_collection, collection_named
from tests.indexes import marked

SECRET = "open sesame, please"
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 320, "height": 640}, "is_mobile": True, "has_touch": True}
LETTERS = {
    "a.txt": marked(
        "[William Seward|PER] wrote to [William Dayton|PER] in [Paris|LOC] about the blockade.",
        title="On the blockade",
        creator="Seward, William",
        date="1861-06-17",
        language="en",
        url="https://library.example.org/item/1",
    ),
    "b.txt": marked(
        "[John Bigelow|PER] sent [William Sewerd|PER] the news from [Paris|LOC|0.6].",
        title="News from the legation",
        date="1865",
    ),
    "c.txt": marked(
        "In [Paris|LOC], [William Seward|PER] met [Adolphe Thiers|PER]. [Ever Yours|PER] &c.",
        title="Round the world",
        date="1871",
    ),
    "d.txt": marked(
        "[William Seward|PER] bought [Alaska|LOC] by the [Treaty of Cession|LAW].",
        format="tei",
        title="The purchase",
        date="1867",
    ),
}
AWKWARD_NAMES = [
    "<script>alert(1)</script>",
    'x"><img src=x onerror=alert(1)>',
    "=1+1",
    "'; --",
    "../AC/DC",
    "Who? #1 & 100%",
    "LOC: Rome",
    "{{ 7*7 }}",
    "Łódź 𠮷 東京",
]


def book(chapters=60):
    """Two paragraphs to a page, and Ross on three pages only."""
    ice = "The ice closed round the ship and the men waited for the spring. " * 9
    paragraphs = []
    for day in range(1, 2 * chapters, 2):
        sighting = "[James Ross|PER] saw a walrus. " * (day % 50 == 5)
        paragraphs += [f"Day {day}. {sighting}[Baffin Bay|LOC]. {ice}".strip(), ice.strip()]
    document = marked("\n\n".join(paragraphs), title="A winter in the ice")
    starts = [at for at in range(len(document.text)) if document.text.startswith("Day ", at)]
    document.layout.pages = [Page(at, n, f"f{n}") for n, at in enumerate(starts, start=1)]
    return document


def restrict(db, name):
    with open_index(str(db)) as index:
        change_collection(index, collection_named(index, name), restricted=True)


def parsed(response, status=200):
    assert response.status_code == status, response.text
    return html.fromstring(response.text)


def click(page, name, role="link"):
    page.get_by_role(role, name=name, exact=True).first.click()


def loaded(page):
    """A new page shows its text before its scripts have run and the focus has settled."""
    page.wait_for_load_state()


def heading(page):
    return expect(page.get_by_role("heading", level=1))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def titles(client, **parameters):
    return [hit["title"] for hit in client.get("/api/search", params=parameters).json()["hits"]]


def names(client, **parameters):
    found = client.get("/api/entities", params=parameters).json()["entities"]
    return {f"{row['type']}:{row['name']}": row["mentions"] for row in found}


def document_id(client, **parameters):
    return client.get("/api/search", params=parameters).json()["hits"][0]["id"]


def correct(client, action, path="/corrections", **fields):
    sent = client.post(path, data={"action": action, **fields}, headers={"Origin": client.origin})
    return client.get(sent.headers["location"]) if sent.is_redirect else sent
