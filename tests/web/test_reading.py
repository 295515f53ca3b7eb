from hypothesis import given
from hypothesis import strategies as st

from libner.web.reading import paragraphs
from tests.indexes import marked, write_index
from tests.web.samples import book, document_id, parsed


def test_the_parts_make_up_the_book_and_cut_no_name(serve, db):
    crowded = marked("[Sir John Franklin of Spilsby in Lincolnshire|PER], " * 1200)
    write_index(db, {"crowded.txt": crowded})
    site = serve(db)
    path = f"/api/documents/{document_id(site)}"
    count = site.get(path).json()["parts"]
    parts = [site.get(path, params={"part": n + 1}).json()["part"] for n in range(count)]
    assert count == 4
    assert "".join(part["text"] for part in parts) == crowded.text
    shown = [
        part["text"][mention["start"] - part["start"] : mention["end"] - part["start"]]
        for part in parts
        for mention in part["mentions"]
    ]
    assert shown == ["Sir John Franklin of Spilsby in Lincolnshire"] * 1200
    for part in parts:
        for at in (part["start"], part["start"] + len(part["text"]) - 1):
            assert site.get(path, params={"at": at}).json()["part"]["number"] == part["number"]
    assert site.get(path, params={"part": count + 1}).status_code == 404


def test_a_page_or_a_match_opens_its_part(serve, db):
    write_index(db, {"book.txt": book()})
    site = serve(db)
    path = f"/documents/{document_id(site)}"
    [here] = parsed(site.get(path, params={"page": 40})).xpath("//*[@id='here']")
    assert here.getnext().get("data-page") == "page 40, printed f40"
    assert here.getnext().tail.startswith("Day 79.")
    assert site.get(path, params={"page": 61}).status_code == 404
    for sought, text in [({"q": "WALRUS"}, "walrus"), ({"entity": "James Ross"}, "James Ross")]:
        assert len(site.get(f"/api{path}", params=sought).json()["matching_parts"]) == 3
        page, days = parsed(site.get(path, params=sought)), []
        while True:
            [mark] = page.xpath("//article//mark")
            assert mark.text == text
            days.append(mark.xpath("ancestor::p")[0].text_content().split(".")[0])
            if not (later := page.xpath("//a[.='Later matches']/@href")):
                break
            page = parsed(site.get(later[0]))
        assert days == ["Day 5", "Day 55", "Day 105"]


@given(st.data(), st.lists(st.text("ab𝔄<", min_size=1), min_size=1))
def test_marking_up_loses_and_adds_no_text(data, texts):
    text, start = "\n\n".join(texts), 7
    places = st.lists(st.integers(start, start + len(text)), unique=True).map(sorted)

    def spans():
        edges = data.draw(places)
        return list(zip(edges[::2], edges[1::2], strict=False))

    part = {"start": start, "text": text, "highlights": spans(), "offset": start}
    part["mentions"] = [{"start": first, "end": last} for first, last in spans()]
    part["pages"] = [{"start": at} for at in data.draw(places)]
    found = [[piece for run in runs for piece in run.pieces] for runs in paragraphs(part)]
    assert ["".join(piece.text for piece in pieces) for pieces in found] == texts
    highlighted = "".join(text[a - start : b - start] for a, b in part["highlights"])
    marks = "".join(piece.text for pieces in found for piece in pieces if piece.is_found)
    assert marks == highlighted.replace("\n", "")
