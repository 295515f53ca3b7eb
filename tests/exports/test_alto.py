import gzip
import os
import re
import sqlite3
from contextlib import closing

import pytest
from lxml import etree

from libner.batch.changes.plan import SourceFile
from libner.batch.changes.scan import printable
from libner.documents import Mention, merge_mentions
from libner.index.corrections import curation
from libner.index.database import open_for_run, open_index
from libner.index.holdings import Collection, FileRecord, add_collections, start_run
from libner.index.writer import IndexWriter, Provenance
from libner.readers import Limits, parts, read
from tests.readers.samples import alto, alto_line, mets

NAMES = re.compile(
    r"(?P<PER>Mary Seacole|Émile Zola)|(?P<LOC>Balaclava|London(?= was))|(?P<ORG>Day & Martin)"
)
VERSION_3 = ' xmlns="http://www.loc.gov/standards/alto/ns-v3#"'
SEACOLE = alto(alto_line(["Mary", "Seacole", "came", "to", "Balaclava."]))


def lines(*rows):
    return "".join(alto_line(row, 100 + 30 * at, f"w{at}_") for at, row in enumerate(rows))


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    return tmp_path / "scans"


def index(db, root, files):
    """Write the files and index them, with NAMES in the place of a model."""
    for name, content in files.items():
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)
    paths = [root / name for name in files]
    pages = {path: parts(path, root, Limits()) for path in paths}
    home = Collection(1, root.name, str(root))
    with open_for_run(str(db)) as connection:
        add_collections(connection, [home])
        writer = IndexWriter(connection, start_run(connection, [str(root)], "base"), identify=False)
        for path in set(paths).difference(*pages.values()):
            name, own = printable(path.name), [page.name for page in pages[path]]
            file = SourceFile(home, name, path, "add", None, "", "", 0, parts=own)
            file.take_stamp()
            record = FileRecord(
                1, name, "indexed", parts=own or None, stamp=file.stamp, digest=file.digest()
            )
            for at, document in enumerate(read(path, root, Limits(), print)):
                found = [Mention(*m.span(), m.lastgroup) for m in NAMES.finditer(document.text)]
                document.mentions = merge_mentions(document.mentions, found)
                writer.add_document(home, record, at, document, Provenance(1))
            writer.end_file(record)
        writer.commit()


@pytest.fixture
def tagged(libner, sqlite_db, scans):
    """One file's export."""

    def run(content, *options):
        index(sqlite_db, scans, {"page.xml": content})
        return libner("export", "--db", sqlite_db, "--format", "alto", *options).stdout_bytes

    return run


def names_in(data):
    root = etree.XML(data)
    strings = [(s.get("CONTENT"), s.get("TAGREFS", "").split()) for s in root.iter("{*}String")]
    return [
        (
            tag.get("TYPE"),
            tag.get("LABEL"),
            [word for word, refs in strings if tag.get("ID") in refs],
        )
        for tag in root.iter("{*}NamedEntityTag")
    ]


def without_our_tags(text):
    text = re.sub(r'\r?\n<(\w+:)?NamedEntityTag ID="libner[^>]*>| TAGREFS="libner[^"]*"', "", text)
    return re.sub(r"<(\w+:)?Tags>\r?\n</(\w+:)?Tags>\r?\n", "", text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "iso-8859-1"])
@pytest.mark.parametrize("dialect", ["default", "none", "prefixed"])
def test_all_else_is_unchanged_to_the_byte(tagged, encoding, dialect):
    page = alto(
        "<!-- <String/> --><?note <String/> ?>" + lines(["Émile", "CONTENT = 'Zola'", "a>b"]),
        head="<Description/>\r\n\t<Styles />\r\n",
    )
    if dialect == "prefixed":
        page = re.sub(r"<(/?)(?=\w)", r"<\1a:", page).replace("xmlns=", "xmlns:a=")
    page = page.replace(VERSION_3, "") if dialect == "none" else page
    page = f"<?xml version='1.0' encoding='{encoding.removesuffix('-sig')}'?>\r\n{page}"
    data = tagged(page.encode(encoding))
    assert names_in(data) == [("Person", "Émile Zola", ["Émile", "Zola"])]
    assert without_our_tags(data.decode(encoding)).encode(encoding) == page.encode(encoding)
    root = etree.XML(data)
    assert [etree.QName(part).localname for part in root] == [
        "Description",
        "Styles",
        "Tags",
        "Layout",
    ]
    assert len({etree.QName(element).namespace for element in root.iter("*")}) == 1


def test_names_over_lines_and_broken_words_are_read_back(tagged, tmp_path):
    halves = [
        f'CONTENT="{half}" SUBS_TYPE="HypPart{n}" SUBS_CONTENT="Balaclava"'
        for n, half in ((1, "Bala"), (2, "clava"))
    ]
    rows = (
        ["We", "met", "Mary"],
        ["Seacole", "in", halves[0]],
        ["~", halves[1], "and", "Day", "&amp;", "Martin"],
    )
    data = tagged(alto(lines(*rows)))
    assert names_in(data) == [
        ("Person", "Mary Seacole", ["Mary", "Seacole"]),
        ("Location", "Balaclava", ["Bala", "~", "clava"]),
        ("Organization", "Day & Martin", ["Day", "&", "Martin"]),
    ]
    (tmp_path / "back.xml").write_bytes(data)
    [back] = read(tmp_path / "back.xml", tmp_path, Limits(), pytest.fail)
    assert [(m.span(), m.lastgroup) for m in NAMES.finditer(back.text)] == [
        ((m.start, m.end), m.type) for m in back.mentions
    ]


@pytest.mark.parametrize("box", ["", 'HPOS="0" VPOS="0" WIDTH="900" HEIGHT="20"'])
def test_words_without_boxes_of_their_own_are_found_by_their_context(tagged, box):
    words = ["London", "is", "as", "London", "was", "when", "London", "burned"]
    data = tagged(alto(alto_line([f'<String CONTENT="{word}" {box}/>' for word in words])))
    marks = [bool(string.get("TAGREFS")) for string in etree.XML(data).iter("{*}String")]
    assert marks == [at == 3 for at in range(len(words))]


def test_a_name_that_cannot_be_placed_is_named_and_the_rest_are_tagged(libner, sqlite_db, scans):
    index(sqlite_db, scans, {"page.xml": SEACOLE})
    with closing(sqlite3.connect(sqlite_db)) as older, older:  # as another reader might have had it
        older.execute("UPDATE mentions SET boxes = NULL")
        older.execute("UPDATE passages SET text = replace(text, 'Seacole', 'Seacolt')")
    result = libner("export", "--db", sqlite_db, "--format", "alto", status=3)
    assert "Mary Seacole" in result.stderr
    assert names_in(result.stdout_bytes) == [("Location", "Balaclava", ["Balaclava."])]


def test_a_string_that_is_a_whole_line_takes_all_its_names(tagged):
    line = "Mary Seacole came to Balaclava."
    assert [strings for *_, strings in names_in(tagged(alto(lines([line]))))] == [[line], [line]]


@pytest.mark.parametrize("tags", ["<Tags/>", '<Tags><OtherTag ID="libner_1" LABEL="x"/></Tags>'])
def test_a_files_own_tags_stay(tagged, tags):
    data = tagged(alto(lines(["CONTENT=\"Balaclava\" TAGREFS='libner_1'"]), head=tags))
    root = etree.XML(data)
    assert len(root.findall("{*}Tags")) == 1
    assert root.find(".//{*}String").get("TAGREFS") == "libnerx_1 libner_1"
    assert len(root.find("{*}Tags")) == 1 + tags.count("OtherTag")


def test_a_name_that_the_file_has_tagged_is_tagged_again_only_if_corrected(
    tagged, libner, sqlite_db
):
    head = '<Tags><NamedEntityTag ID="t" TYPE="Person" LABEL="Scutari"/></Tags>'
    page = alto(lines(['CONTENT="Scutari" TAGREFS="t"']), head=head)
    assert tagged(page) == page.encode()
    with open_index(str(sqlite_db)) as connection:
        curation.retype(connection, "PER:Scutari", "LOC")
        curation.rename(connection, "LOC:Scutari", '<script>"Üsküdar"')
    assert names_in(libner("export", "--db", sqlite_db, "--format", "alto").stdout_bytes) == [
        ("Person", "Scutari", ["Scutari"]),
        ("Location", '<script>"Üsküdar"', ["Scutari"]),
    ]


@pytest.mark.parametrize(
    "declared",
    [
        'xsi:noNamespaceSchemaLocation="alto-1-4.xsd"',
        'xmlns="http://schema.ccs-gmbh.com/ALTO"',
        'xmlns="http://www.loc.gov/standards/alto/ns-v2#" xsi:schemaLocation="x alto-2-0.xsd"',
    ],
)
def test_versions_without_tags_are_named_and_can_be_upgraded(tagged, libner, sqlite_db, declared):
    instance = "http://www.w3.org/2001/XMLSchema-instance"
    page = SEACOLE.replace(VERSION_3, f' xmlns:xsi="{instance}" {declared}')
    root = etree.XML(tagged(page, "--upgrade-alto"))
    assert etree.QName(root).namespace == "http://www.loc.gov/standards/alto/ns-v2#"
    assert [value.rpartition("/")[2] for value in root.values()] == ["alto-2-1.xsd"]
    plain = libner("export", "--db", sqlite_db, "--format", "alto")
    assert without_our_tags(plain.stdout) == page
    assert "--upgrade-alto" in plain.stderr


def issue():
    first = alto(
        lines(["Balaclava", "fell."]), lines([], [], ["They", "all", "spoke", "of", "Mary"])
    )
    second = alto(lines(["Seacole", "that", "day."]))
    areas = '<area FILEID="f1" BEGIN="b1"/><area FILEID="f2" BEGIN="b0"/>'
    articles = (
        '<div ID="a1" TYPE="ARTICLE"><fptr><area FILEID="f1" BEGIN="b0"/></fptr></div>'
        f'<div ID="a2" TYPE="ARTICLE"><fptr><seq>{areas}</seq></fptr></div>'
    )
    return {
        "mets.xml": mets(["1.xml", "2.xml.gz"], articles),
        "1.xml": first,
        "2.xml.gz": gzip.compress(second.encode()),
    }


def test_the_articles_of_an_issue_share_its_pages(libner, db, scans, tmp_path):
    index(db, scans, issue() | {"note.txt": "Balaclava"})
    arguments = ["export", "--db", db, "--format", "alto"]
    libner(*arguments, "--output", tmp_path / "out")
    first, second = sorted((tmp_path / "out/scans").iterdir())
    assert names_in(first.read_bytes()) == [
        ("Location", "Balaclava", ["Balaclava"]),
        ("Person", "Mary Seacole", ["Mary"]),
    ]
    assert names_in(gzip.decompress(second.read_bytes())) == [
        ("Person", "Mary Seacole", ["Seacole"])
    ]
    libner(*arguments, "--output", tmp_path / "out", "spoke")
    assert len(names_in(first.read_bytes())) == 1
    assert "give --output a folder" in libner(*arguments, status=1).stderr


def test_a_changed_or_lost_source_is_named_and_the_others_go_on(libner, db, scans, tmp_path):
    odd = os.fsdecode(b"caf\xe9.xml")
    index(
        db, scans, issue() | dict.fromkeys(["changed.xml", "gone.xml", "touched.xml", odd], SEACOLE)
    )
    for name in ("changed.xml", "1.xml"):
        (scans / name).write_text(SEACOLE.replace("came", "went"))
    (scans / "gone.xml").unlink()
    (scans / "touched.xml").touch()
    result = libner(
        "export", "--db", db, "--format", "alto", "--output", tmp_path / "out", status=3
    )
    assert re.findall(r"failed: (\S+): .*?(changed|gone)", result.stderr) == [
        ("changed.xml", "changed"),
        ("gone.xml", "gone"),
        ("mets.xml", "changed"),
    ]
    assert {path.name for path in (tmp_path / "out/scans").iterdir()} == {"touched.xml", odd}


@pytest.mark.parametrize(
    ("format", "output"),
    [
        ("alto", "."),
        ("alto", "scans"),
        ("alto", "scans/tagged"),
        ("alto", "mirror"),
        ("tei", "scans/page.xml"),
        ("tei", "scans/new.xml"),
        ("tei", "mirror/scans/new.xml"),
        ("tei", "elsewhere/linked.xml"),
        ("tei", "disk/new.xml"),
        ("tei", "index.sqlite"),
    ],
)
def test_no_export_lands_on_a_source_or_in_a_collection(libner, sqlite_db, scans, format, output):
    home = scans.parent
    for name in ("elsewhere", "disk", "mirror"):
        (home / name).mkdir()
    (scans / "linked.xml").symlink_to(home / "elsewhere/linked.xml")
    (scans / "more").symlink_to(home / "disk")
    (home / "mirror/scans").symlink_to(scans)
    index(sqlite_db, scans, {"page.xml": SEACOLE, "linked.xml": SEACOLE})
    before = {path: path.read_bytes() for path in home.rglob("*.xml")}
    arguments = ["--db", sqlite_db, "--format", format, "--output", home / output]
    assert "give --output another place" in libner("export", *arguments, status=1).stderr
    assert {path: path.read_bytes() for path in home.rglob("*.xml")} == before


def test_a_file_that_annotate_was_given_alone_is_exported_beside_itself(libner, sqlite_db, scans):
    (scans / "page.xml").write_text(SEACOLE)
    libner.annotate(sqlite_db, scans / "page.xml")
    (scans / "page.xml").touch()
    arguments = ["export", "--db", sqlite_db, "--format", "alto", "--output"]
    libner(*arguments, scans.parent, status=1)
    run = libner.start(*arguments, scans / "out", PYTHONPROFILEIMPORTTIME=1)
    imported = set(re.findall(r"\| +(\w+)$", run.communicate()[1], re.MULTILINE))
    assert imported & {"click", "torch", "spacy", "ray"} == {"click"}
    found = names_in((scans / "out/scans/page.xml").read_bytes())
    assert ("Person", "Mary Seacole", ["Mary", "Seacole"]) in found


def test_names_are_on_the_right_strings_when_the_order_is_not_the_files(tagged):
    order = '<ReadingOrder><OrderedGroup><ElementRef REF="w1_0 w1_1 w0_1 w0_2 w0_0"/>'
    rows = (["Mary", "Seacole", "and"], ["met", "Mary"])
    data = tagged(alto(lines(*rows), head=f"{order}</OrderedGroup></ReadingOrder>"))
    strings = etree.XML(data).iterfind(".//{*}String[@TAGREFS]")
    assert [string.get("ID") for string in strings] == ["w0_1", "w1_1"]


def test_a_page_with_closed_text_is_not_exported(libner, sqlite_db, scans, tmp_path):
    rights = (
        '<amdSec ID="shut"><rightsMD><Context CONTEXTCLASS="GENERAL PUBLIC">'
        '<Permissions DISPLAY="false"/></Context></rightsMD></amdSec><fileSec>'
    )
    issue = mets(["1.xml", "2.xml"]).replace("<fileSec>", rights)
    issue = issue.replace('ID="p2"', 'ID="p2" ADMID="shut"')
    index(sqlite_db, scans, {"1.xml": SEACOLE, "2.xml": SEACOLE, "mets.xml": issue})
    libner("export", "--db", sqlite_db, "--format", "alto", "--output", tmp_path / "out")
    assert [path.name for path in (tmp_path / "out").rglob("*.xml")] == ["1.xml"]
