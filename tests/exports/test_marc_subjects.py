import io

import pymarc
import pytest

from libner.documents import Mention, merge_mentions
from libner.readers import Limits, read
from tests.indexes import marked, write_index
from tests.readers.test_descriptions import field, finding_aid, mods, record


@pytest.fixture
def subjects(libner, sqlite_db, tmp_path):
    """The 6XX fields for a document, or for a file in which a tagger finds the given names."""

    def exported(content, found=(), *options):
        document = content
        if isinstance(content, str):
            path = tmp_path / "a.xml"
            path.write_text(content)
            (document,) = read(path, tmp_path, Limits(), print)
            starts = [(document.text.index(name), name, kind) for name, kind in found]
            tagged = [Mention(start, start + len(name), kind) for start, name, kind in starts]
            document.mentions = merge_mentions(document.mentions, tagged)
        write_index(sqlite_db, {"a.xml": document})
        xml = libner("export", "--db", sqlite_db, "--format", "marcxml", *options).stdout
        (written,) = pymarc.parse_xml_to_array(io.BytesIO(xml.encode()), strict=True)
        return [(subject.tag, subject.indicator1, subject["a"]) for subject in written.subjects]

    return exported


def test_main_and_added_entries_are_no_subjects(subjects):
    content = record(
        field(100, "aLondon, Octavia,", "d1838-1912."),
        field(245, "aRents", "cby Octavia London ; edited by A. Lee."),
        field(520, "aOn Mary Lee and her work in Leeds."),
        field(600, "aFry family.", indicators="30"),
        field(651, "aLondon."),
        field(700, "aLee, Ann,", "eeditor."),
        field(710, "aKyrle Society."),
    )
    found = [("Octavia London", "PER"), ("A. Lee", "PER"), ("Mary Lee", "PER"), ("Leeds", "LOC")]
    assert sorted(subjects(content, found)) == [
        ("600", "1", "Lee, Mary"),
        ("600", "3", "Fry family"),
        ("651", " ", "Leeds"),
        ("651", " ", "London"),
    ]


def test_the_author_of_an_autobiography_is_its_subject(subjects):
    content = record(field(100, "aHill, Octavia,", "d1838-1912."), field(600, "aHill, Octavia."))
    assert [tag for tag, _, name in subjects(content) if "Hill" in name] == ["600"]


@pytest.mark.parametrize(
    "content",
    [
        mods('<name type="corporate"><namePart>Kyrle Society</namePart></name><note>York</note>'),
        finding_aid("<origination><corpname>Kyrle Society</corpname></origination>", "<p>York</p>"),
        "<dc><title>York</title><creator>Kyrle Society</creator></dc>",
    ],
)
def test_creators_of_any_schema_take_no_subjects_place(subjects, content):
    found = [("Kyrle Society", "ORG"), ("York", "LOC")]
    assert subjects(content, found, "--max-subjects", 1) == [("651", " ", "York")]


def test_a_text_may_be_about_its_author(subjects):
    memoir = marked("They call me [Octavia Hill|PER].", creator="Octavia Hill")
    assert subjects(memoir) == [("600", "1", "Hill, Octavia")]
