"""The components of a finding aid, from its file to a name's timeline."""

import pytest
from sqlalchemy import select

from libner.index.database import open_index
from libner.index.sections import sections_at, timeline
from libner.index.tables import documents, mentions
from libner.readers import Limits, read
from tests.indexes import marked, write_index

AID = """<ead><archdesc><did><unittitle>Quill papers</unittitle><unitdate>1880-1929</unitdate></did>
<bioghist><p>She knew <persname>Edith Marlow</persname>.</p></bioghist>
<dsc><c01 level="series"><did><unittitle>Letters,</unittitle><unitdate>1890-1892</unitdate></did>
  <c02><did><unittitle>Family</unittitle></did>
    <c03><did><unittitle>From <persname>Tom Ferris</persname></unittitle><unitdate>1891</unitdate>
      <container type="box" id="b">3</container><container type="folder">12</container></did></c03>
    <c03><did><unittitle>To <persname>Jane Orde</persname></unittitle><unitdate>n.d.</unitdate>
      <container type="folder">13</container></did></c03>
  </c02>
  <c02><did><unittitle>Secret</unittitle></did><c03 audience="internal"><did>
    <unittitle>Lawsuit</unittitle></did></c03></c02>
</c01>
<c01><did><unittitle>Diaries of <persname>Tom Ferris</persname></unittitle>
  <unitdate normal="1920/1921"/><container type="box-folder">4:1</container></did></c01></dsc>
<odd><p>Afterword</p></odd></archdesc></ead>"""


def aid(folder, text=AID):
    (folder / "aid.xml").write_text(text)
    [document] = read(folder / "aid.xml", folder, Limits(), print)
    return document


def test_a_place_has_its_series_box_folder_and_date(db, tmp_path):
    document = aid(tmp_path)
    write_index(db, {"aid.xml": document})
    words = ("Edith", "From Tom", "Jane", "Diaries", "Afterword")
    places = [(1, document.text.index(word)) for word in words]
    with open_index(db) as index:
        found = sections_at(index, places)
    assert [place in found and tuple(found[place].values()) for place in places] == [
        False,
        ("Letters > Family", "From Tom Ferris", "Box 3, Folder 12", "1891", None),
        ("Letters > Family", "To Jane Orde", "Box 3, Folder 13", "1890", "1892"),
        (None, "Diaries of Tom Ferris", "Box 4, Folder 1", "1920", "1921"),
        False,
    ]
    assert not document.layout.pages
    assert "Lawsuit" not in str(document.layout.sections)


@pytest.mark.parametrize(
    ("outer", "inner", "location"),
    [
        ('<container type="Box">2</container>', "", "Box 2"),
        (
            '<container localtype="box">2</container>',
            '<container localtype="folder">7</container>',
            "Box 2, Folder 7",
        ),
        ('<container type="box">1-4</container>', '<container type="box">2</container>', "Box 2"),
        ("", '<container label="Reel">Reel 9</container>', "Reel 9"),
        ("", '<container type="map-case">B</container>', "Map case B"),
        ("", "<container>14/3</container>", "14/3"),
    ],
)
def test_containers_as_archives_write_them(tmp_path, outer, inner, location):
    text = f"""<ead><archdesc><dsc><c><did><unittitle>Maps</unittitle>{outer}</did>
        <c><did><unittitle>Kent</unittitle>{inner}</did></c></c></dsc></archdesc></ead>"""
    assert aid(tmp_path, text).layout.sections[-1].location == location


def test_a_timeline_has_the_dates_of_components(db, tmp_path):
    letter = marked("[Tom Ferris|PER] wrote.", date="1891-05-02")
    write_index(db, {"aid.xml": aid(tmp_path), "letter.txt": letter})
    with open_index(db) as index:
        ids = index.scalars(select(documents.c.id)).all()
        ferris = timeline(index, ids, mentions.c.text == "Tom Ferris")
        marlow = timeline(index, ids[:1], mentions.c.text == "Edith Marlow")
    assert [tuple(count.values()) for count in ferris["years"]] == [(1891, 2), (1920, 1), (1921, 1)]
    assert [tuple(count.values()) for count in ferris["decades"]] == [(1890, 2), (1920, 1)]
    assert len(marlow["years"]) == 50
