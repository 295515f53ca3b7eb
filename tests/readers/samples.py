"""Small files of every format, and the means to write more."""

import io
import json
import zipfile

from tests.readers.drive_samples import MAILBOX, iso2709, outlook, tarred


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def drawn(x, y, text, size=10):
    """Operators that set one line of Helvetica, at points from the bottom left."""
    escaped = text.replace("(", r"\(").replace(")", r"\)")
    return f"BT /F1 {size} Tf {x} {y} Td ({escaped}) Tj ET\n"


def column(x, y, lines, size=10):
    return "".join(drawn(x, y - 1.2 * size * row, line, size) for row, line in enumerate(lines))


def stream(content, entries=""):
    return f"<<{entries}/Length {len(content)}>>\nstream\n{content}\nendstream"


def pdf(*pages, info="", page_entries="", trailer="", catalog="", resources="", fonts="", more=()):
    """Pages of 600 by 800 points, from the content of each. `more` objects count from 5."""
    first = 5 + len(more)
    kids = " ".join(f"{first + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        f"<</Type/Catalog/Pages 2 0 R{catalog}>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
        f"<<{info}>>",
        *more,
    ]
    for at, content in enumerate(pages):
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]{page_entries}"
            f"/Resources<</Font<</F1 3 0 R{fonts}>>{resources}>>"
            f"/Contents {first + 1 + 2 * at} 0 R>>",
            stream(content),
        ]
    pieces, offsets, size = ["%PDF-1.4\n"], [], 9
    for number, body in enumerate(objects, 1):
        offsets.append(size)
        pieces.append(f"{number} 0 obj\n{body}\nendobj\n")
        size += len(pieces[-1])
    table = "".join(f"{offset:010} 00000 n \n" for offset in offsets)
    pieces.append(
        f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n{table}trailer\n"
        f"<</Size {len(objects) + 1}/Root 1 0 R/Info 4 0 R{trailer}>>\nstartxref\n{size}\n%%EOF\n"
    )
    return "".join(pieces).encode("cp1252")


SCAN = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n"


def alto_line(words, top=100, prefix="w"):
    """Words 100 wide and 20 high. A word is its content, or its attributes if it holds `=`."""
    strings = (
        word
        if word.startswith("<")
        else f'<String ID="{prefix}{at}" HPOS="{100 * at}" VPOS="{top}" WIDTH="100" HEIGHT="20" '
        + (word if "=" in word else f'CONTENT="{word}"')
        + "/>"
        for at, word in enumerate(words)
    )
    return f"<TextLine>{''.join(strings)}</TextLine>"


def alto(*blocks, head="", page='WIDTH="1000" HEIGHT="1000"'):
    body = "".join(f'<TextBlock ID="b{at}">{block}</TextBlock>' for at, block in enumerate(blocks))
    return (
        f'<alto xmlns="http://www.loc.gov/standards/alto/ns-v3#">{head}<Layout>'
        f"<Page {page}><PrintSpace>{body}</PrintSpace></Page></Layout></alto>"
    )


def mets(references, logical="", links=""):
    files = "".join(
        f'<file ID="f{at}"><FLocat xlink:href="{reference}"/></file>'
        for at, reference in enumerate(references, 1)
    )
    pages = "".join(
        f'<div ID="p{at}" TYPE="page" ORDER="{at}" ORDERLABEL="{at + 10}">'
        f'<fptr FILEID="f{at}"/></div>'
        for at in range(1, len(references) + 1)
    )
    return f"""<mets xmlns="http://www.loc.gov/METS/" xmlns:xlink="http://www.w3.org/1999/xlink">
<dmdSec ID="issue"><mdWrap><xmlData><mods xmlns="http://www.loc.gov/mods/v3">
<titleInfo><title>The Times.</title></titleInfo>
<originInfo><dateIssued>1856-11-24</dateIssued></originInfo></mods></xmlData></mdWrap></dmdSec>
<fileSec><fileGrp>{files}</fileGrp></fileSec>
<structMap TYPE="PHYSICAL"><div>{pages}</div></structMap>
<structMap TYPE="LOGICAL"><div TYPE="ISSUE" DMDID="issue">{logical}</div></structMap>
<structLink>{links}</structLink></mets>"""


def tei(body, header=""):
    return (
        f'<TEI xmlns="http://www.tei-c.org/ns/1.0"><teiHeader>{header}</teiHeader>'
        f"<text><body>{body}</body></text></TEI>"
    )


def marc_record(identifier, title="Wonderful adventures"):
    return f"""<record><leader>00000nam a2200000 a 4500</leader>
<controlfield tag="001">{identifier}</controlfield>
<controlfield tag="008">990101s1857    enk           000 0 eng d</controlfield>
<datafield tag="100"><subfield code="a">Seacole, Mary,</subfield>
<subfield code="d">1805-1881,</subfield><subfield code="e">author.</subfield>
<subfield code="0">https://example.org/names/1</subfield></datafield>
<datafield tag="245"><subfield code="a">{title} /</subfield></datafield>
<datafield tag="264"><subfield code="c">[1857?]</subfield></datafield>
<datafield tag="500"><subfield code="a">Given to Zoë.</subfield></datafield>
<datafield tag="651"><subfield code="a">Jamaica</subfield>
<subfield code="x">History.</subfield></datafield></record>"""


def marc(*records):
    return f'<collection xmlns="http://www.loc.gov/MARC21/slim">{"".join(records)}</collection>'


def oai(content):
    return f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{content}</OAI-PMH>'


def epub(chapters, spine=None, **members):
    items = "".join(f'<item id="{name}" href="{name}"/>' for name in spine or chapters)
    order = "".join(f'<itemref idref="{name}"/>' for name in spine or chapters)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="OPS/book.opf"/>'
            "</rootfiles></container>",
            "OPS/book.opf": '<package><metadata xmlns:dc="http://purl.org/dc/elements/1.1/">'
            "<dc:title>Villette</dc:title><dc:date>1853</dc:date></metadata>"
            f"<manifest>{items}</manifest><spine>{order}</spine></package>",
            **{
                f"OPS/{name}": f"<html><head><title/></head><body>{body}</body></html>"
                for name, body in chapters.items()
            },
            **members,
        }
    )


def docx(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    document = f'<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return zipped({"word/document.xml": document})


def abbyy_line(text, top):
    letters = "".join(
        f'<charParams l="{10 * at}" t="{top}" r="{10 * at + 10}" b="{top + 20}">{c}</charParams>'
        for at, c in enumerate(text)
    )
    return f"<line><formatting>{letters}</formatting></line>"


MODS = """<mods xmlns="http://www.loc.gov/mods/v3">
<titleInfo><nonSort>The</nonSort><title>Professor</title></titleInfo>
<name type="personal" valueURI="https://example.org/names/2">
<namePart type="given">Charlotte</namePart><namePart type="family">Brontë</namePart></name>
<originInfo><dateCaptured>2011</dateCaptured><dateIssued point="start">1846</dateIssued>
<dateIssued point="end">1857</dateIssued></originInfo>
<language><languageTerm>eng</languageTerm></language>
<subject><geographic>Brussels</geographic><geographic>Haworth</geographic></subject>
<relatedItem><titleInfo><title>Other</title></titleInfo></relatedItem>
<accessCondition>Ask at the desk.</accessCondition></mods>"""

DUBLIN_CORE = """<dc xmlns:dc="http://purl.org/dc/elements/1.1/">
<dc:title>Les Misérables</dc:title>
<dc:creator>Hugo, Victor, 1802-1885</dc:creator>
<dc:contributor>Hugo, Victor, 1802-1885</dc:contributor>
<dc:date>2003-03-11T14:00:50Z</dc:date><dc:date>1862</dc:date>
<dc:language>fre</dc:language></dc>"""

# Each is ASCII but for letters of Windows-1252, and has no XML declaration.
TEXTUAL = {
    "text.txt": "Charlotte Brontë went to Brus-\nsels for £5.\n\nShe came home\fto Haworth.\n",
    "tei.xml": tei(
        '<pb n="7"/><p><persName>Charlotte Brontë</persName> went to Brus<lb break="no"/>sels'
        "<note>In 1842.</note> with <choice><sic>Emly</sic><corr>Emily</corr></choice>.</p>",
        "<fileDesc><titleStmt><title>Letters</title></titleStmt>"
        '<sourceDesc><bibl><date when="1842-02">February</date></bibl></sourceDesc></fileDesc>',
    ),
    "alto.xml": alto(
        alto_line(["Brontë", "went", "to", "Brus", '<HYP CONTENT="172"/>'])
        + alto_line(["sels."], 130, "v")
    ),
    "page.xml": """<PcGts xmlns="http://schema.primaresearch.org/PAGE/gts/pagecontent/2019-07-15">
<Page imageWidth="100" imageHeight="200"><ReadingOrder><OrderedGroup>
<OrderedGroupIndexed index="1"><RegionRefIndexed index="0" regionRef="a"/></OrderedGroupIndexed>
<RegionRefIndexed index="0" regionRef="b"/></OrderedGroup></ReadingOrder>
<TextRegion id="n" type="page-number"><TextEquiv><Unicode>12</Unicode></TextEquiv></TextRegion>
<TextRegion id="a"><TextLine><Coords points="0,100 50,100 50,120 0,120"/>
<TextEquiv><Unicode>Haworth</Unicode></TextEquiv></TextLine>
<TextEquiv><Unicode>Haworth</Unicode></TextEquiv></TextRegion>
<TextRegion id="b"><TextLine custom="person {offset:0; length:6;}">
<Word><Coords points="10,60 30,80"/>
<TextEquiv><Unicode>Brontë</Unicode></TextEquiv></Word>
<TextEquiv><Unicode>Brontë</Unicode></TextEquiv></TextLine></TextRegion></Page></PcGts>""",
    "hocr.html": """<html><body><div class="ocr_page" title="bbox 0 0 100 200; ppageno 4">
<p class="ocr_par"><span class="ocr_line">
<span class="ocrx_word" title="bbox 10 60 30 80">Brontë</span>
<span class="ocrx_word" title="bbox 40 60 70 80">vis-</span></span>
<span class="ocr_line" title="bbox 10 90 90 110">ited Brussels</span></p></div></body></html>""",
    "djvu.xml": """<DjVuXML><HEAD>file://localhost/a.djvu</HEAD><BODY>
<OBJECT width="100" height="200">
<PARAGRAPH><LINE><WORD coords="10,80,30,60,78">Brontë</WORD><WORD coords="40,80,70,60">wrote</WORD>
</LINE></PARAGRAPH></OBJECT></BODY></DjVuXML>""",
    "abbyy.xml": '<document xmlns="http://www.abbyy.com/FineReader_xml/FineReader10-schema-v1.xml">'
    f'<page width="100" height="200"><block><text><par>{abbyy_line("Brontë w¬", 60)}'
    f"{abbyy_line('on', 90)}</par></text></block></page></document>",
    "jats.nxml": """<article><front>
<journal-meta><journal-title>Notes</journal-title></journal-meta>
<article-meta><article-id pub-id-type="doi">10.1000/1</article-id>
<title-group><article-title>On <italic>Villette</italic></article-title></title-group>
<pub-date><year>2001</year></pub-date>
<pub-date><day>3</day><month>2</month><year>2001</year></pub-date>
<permissions><p>Licence</p></permissions></article-meta></front>
<body><p>Brontë<xref ref-type="bibr">1</xref> left.</p></body>
<back><ref-list><ref>Gaskell</ref></ref-list></back></article>""",
    "ead.xml": """<ead><eadheader><date>2012</date></eadheader><archdesc><did>
<unittitle>Brontë papers</unittitle><unitdate normal="1829/1855">1829-55</unitdate></did>
<controlaccess><persname identifier="https://example.org/names/3"><part>Nussey, Ellen</part>
<part>1817-1897</part></persname><geogname>Haworth (England) -- History</geogname></controlaccess>
<bioghist><p>She wrote to <corpname>Smith, Elder &amp; Co.</corpname> in 1847.</p></bioghist>
<odd audience="internal"><p>Valuation</p></odd></archdesc></ead>""",
    "mods.xml": MODS,
    "marc.xml": marc(marc_record("a1"), marc_record("a2", "Travels")),
    "oai.xml": oai(
        '<ListRecords><record><header status="deleted"><identifier>oai:0</identifier></header>'
        "</record><record><header><identifier>oai:1</identifier><datestamp>2020-01-01</datestamp>"
        f"</header><metadata>{DUBLIN_CORE}</metadata></record></ListRecords>"
    ),
    "web.html": """<!DOCTYPE html><html lang="en-GB"><head><title>Haworth</title><style>p{}</style>
</head><body><nav>Home</nav><p><b>B</b>rontë<sup><a href="#n">1</a></sup> lived in<br>Haworth.
<script>var a</script><ul><li>Anne<li>Emily</ul>
<table><tr><td>York<td>Leeds</table></body></html>""",
    "generic.xml": "<letters><letter><from>Brontë</from><to>Nussey</to>"
    "<text>From <em>H</em>aworth, in <place>Yorkshire</place>.</text></letter></letters>",
    "lines.jsonl": json.dumps(
        {"path": "a", "title": "T", "date": "1847", "text": "Brontë wrote.\n\nSo did Anne."},
        ensure_ascii=False,
    )
    + '\n{"id": 2, "text": "Emily too."}\n',
    "letter.eml": "From: Anne Brontë <anne@example.org>\nDate: Fri, 5 May 2000 10:00:00 +0100\n"
    "Message-ID: <1@example.org>\nSubject: Re: Proofs\n\nBrontë agrees.\n\n> Does she?\n",
    "inbox.mbox": MAILBOX,
    "talk.vtt": "WEBVTT\n\n00:01.000 --> 00:03.000\n<v Anne Brontë>We went\nto York.\n",
    "talk.srt": "1\n00:00:01,000 --> 00:00:03,000\nANNE: Brontë went\n\n"
    "2\n00:00:03,000 --> 00:00:04,000\n<i>to York.</i>\n",
    "export.csv": 'id,dc.title[en],dc.contributor.author\n7,"Agnes, a tale","Brontë, Anne"\n',
}

BINARY = {
    "book.epub": epub(
        {
            "2.html": "<p>Second.</p>",
            "1.html": '<p>First<span epub:type="pagebreak" title="9"/>.</p>',
        },
        spine=["1.html", "2.html"],
    ),
    "note.docx": docx(
        "<w:p><w:r><w:t>Bron</w:t></w:r>\n<w:del><w:r><w:delText>x</w:delText></w:r></w:del>"
        "<w:r><w:instrText>PAGE</w:instrText><w:t>të</w:t></w:r></w:p>"
        "<w:p><w:r><w:t>Haworth</w:t></w:r></w:p>"
    ),
    "paper.pdf": pdf(
        column(50, 500, ["Brontë went to Brus-", "sels in 1842."]), info="/Title(Notes)"
    ),
    "books.mrc": iso2709(TEXTUAL["marc.xml"]),
    "drive.zip": zipped({"a/1.txt": "Brontë wrote.", "2.xml": TEXTUAL["tei.xml"]}),
    "drive.tar": tarred({"a/1.txt": "Brontë wrote."})[:2048],
    "letter.msg": outlook({0x37: "Proofs", 0x1000: "Brontë agrees."}, [{0x3701: b"At York."}]),
}

SAMPLES = {**{name: text.encode() for name, text in TEXTUAL.items()}, **BINARY}
