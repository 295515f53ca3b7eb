"""E-mail: a message's own words, its attachments, mailboxes and Outlook's files."""

import base64
import binascii

import pytest
from compressed_rtf import compress

from libner.readers import NoTextError
from tests.readers.checks import names
from tests.readers.drive_samples import mailbox, message, outlook
from tests.readers.samples import SAMPLES, zipped

OUTLOOK_HEADER = (
    "From: Ellen Nussey [mailto:ellen@example.org]\nSent: Thursday, May 04, 2000 9:12 AM\n"
    "To: Anne Lister; Mary Taylor;\nJoe Taylor\nBcc: Ann Walker\nSubject: {}\n\n"
)
FORWARDED_HEADER = (
    "From: Ellen Nussey <ellen@example.org>\nDate: Thu, 4 May 2000\nSubject: Proofs\n"
    "Bcc: Ann Walker <walker@example.org>\nTo: Anne Lister <anne@example.org>\n\n"
)


def body_of(shelf, made):
    return " | ".join(shelf.paragraphs("a.eml", bytes(made))[2:])


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def test_a_message_has_its_date_sender_and_subject(shelf):
    made = message(
        "We reach Tromsø on Monday.",
        "Tromsø, at last.",
        html="<p>Another form</p>",
        From='"Lister, Anne (Shibden)" <anne@example.org>',
        To="Zoë Hall <zoe@example.org>, bare@example.org",
        Bcc="Ann Walker <walker@example.org>",
    )
    document = shelf.one("1700000000.M1P2.host:2,S", bytes(made))
    assert document.text.split("\n\n") == [
        *("Tromsø, at last.", "From: Lister, Anne", "To: Zoë Hall", "We reach Tromsø on Monday.")
    ]
    own = document.metadata
    assert (own.title, own.creator, own.date) == ("Tromsø, at last.", "Lister, Anne", "2000-05-05")
    assert (document.format, document.file_kind, document.record) == ("mail", "mail", None)
    assert names(document) == [("PER", "Lister, Anne")] and document.mentions[0].role == "creator"


@pytest.mark.parametrize(
    ("written", "creator", "type_"),
    [
        ("Lister, Anne <a@example.org>", "Lister, Anne", "PER"),
        ("a@example.org (Anne Lister)", "Anne Lister", "PER"),
        ("=?iso-8859-1?Q?Zo=EB_de_Lisle?= via Lib-L <a@example.org>", "Zoë de Lisle", "PER"),
        ("Halifax Antiquarian Society <a@example.org>", "Halifax Antiquarian Society", "ORG"),
        ("Fairfax Coal <offers@mail.fairfax.example>", "Fairfax Coal", None),
        ("Customer Service <a@example.org>", "Customer Service", None),
        ("a@example.org", "a@example.org", None),
    ],
)
def test_senders(shelf, written, creator, type_):
    document = shelf.one("a.eml", f"From: {written}\nSubject: Proofs\n\nYes.")
    assert document.metadata.creator == creator and "@" not in document.text
    assert names(document) == ([(type_, creator)] if type_ else [])


@pytest.mark.parametrize(
    "body",
    [
        "Yes.\n\nOn Thu, 4 May 2000, Ellen Nussey wrote:\n> Is it Leeds?\n>> Or Hull?\n\nSoon.",
        "Yes.\n\nOn Thu, May 4, 2000 at 9:12 AM Ellen Nussey <\nellen@example.org>\nwrote:\n\n"
        "> Is it Leeds?\n\nSoon.",
        "Ellen Nussey writes:\n > Is it Leeds?\n\nYes.\n\n > When?\n\nSoon.",
        "Yes.\n\nSoon.\n\nAm 04.05.2000 um 09:12 schrieb Ellen Nussey:\n> Leeds?",
        "Yes.\n\nSoon.\n\nOn May 4, 2000, at 9:12, Ellen Nussey wrote:\n\nIs it Leeds?",
        f"Yes.\n\nSoon.\n\n -----Original Message-----\n{OUTLOOK_HEADER}Is it Leeds?",
        f"Yes.\n\nSoon.\n{'_' * 32}\n{OUTLOOK_HEADER}Is it Leeds?",
        f"Yes.\n\nSoon.\n\n{FORWARDED_HEADER}Is it Leeds?",
        f"Yes.\n\n----- Original Message -----\n{quoted(OUTLOOK_HEADER)}\nSoon.",
        f"Yes.\n\nSoon.\n\n> ---- Forwarded message ----\n{quoted(FORWARDED_HEADER)}> Leeds?",
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA1\n\nYes.\n\nSoon.\n"
        "-----BEGIN PGP SIGNATURE-----\nVersion: GnuPG\n\niD8DBQE\n-----END PGP SIGNATURE-----",
        f"Yes.\n\n{base64.encodebytes(bytes(range(200))).decode()}\nSoon.",
    ],
)
def test_quoted_replies_and_armour_are_left_out(shelf, body):
    assert body_of(shelf, message(body, "Re: Proofs")) == "Yes. | Soon."


@pytest.mark.parametrize(
    "html",
    [
        '<div>Yes.</div><div class="gmail_quote"><div>On Thu, May 4, 2000, Ellen\nNussey &lt;'
        "<a>e@example.org</a>&gt; wrote:<br></div><blockquote><p>Leeds?</p><blockquote>Hull?"
        "</blockquote></blockquote></div><p>Soon.</p>",
        '<p>Yes.</p><blockquote type="cite">Leeds?<br>Hull?</blockquote>Soon.',
        "<p>Yes.</p><p hidden>Hull</p><p>Soon.</p><hr><div><b>From:</b> Ellen Nussey<br>\n<b>Sent:"
        "</b> 4 May 2000<br>\n<b>Subject:</b> Proofs</div><p>Leeds?</p>",
        "<p>Yes.</p><pre>Soon.\n\nEllen wrote:\n&gt; Leeds?</pre>",
    ],
)
def test_quoted_replies_in_html(shelf, html):
    made = message("Please view this in HTML.", "Re: Proofs", html=html)
    assert body_of(shelf, made) == "Yes. | Soon."


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("News", f"See.\n\n---------- Forwarded message ---------\n{FORWARDED_HEADER}Leeds won."),
        (
            "Fwd: Proofs",
            f"See.\n\nBegin forwarded message:\n\n{quoted(FORWARDED_HEADER)}> Leeds won.",
        ),
        ("News", "See.\n\n" + quoted(f"Begin forwarded message:\n\n{FORWARDED_HEADER}Leeds won.")),
        (
            "FW: Proofs",
            f"See.\n\n-----Original Message-----\n{OUTLOOK_HEADER.format('RE: Proofs')}Leeds won."
            f"\n\n-----Original Message-----\n{OUTLOOK_HEADER}Did Hull?",
        ),
    ],
)
def test_a_forwarded_message_is_kept(shelf, subject, body):
    kept = body_of(shelf, message(body, subject))
    assert kept.startswith("See. | From: Ellen Nussey | ") and kept.endswith(" | Leeds won.")
    assert "Walker" not in kept and "@" not in kept


def test_prose_that_looks_like_a_quotation_is_kept(shelf):
    body = "On 5 May 1850 Dickens wrote:\n\nCome.\n\nFrom: York\nTo: Hull\n\n>From there, Leeds."
    kept = body_of(shelf, message(body))
    assert kept.startswith("On 5 May 1850 Dickens wrote: | Come. | From: York")
    assert kept.endswith("| From there, Leeds.")


def test_a_header_that_was_wrapped_or_damaged(shelf):
    header = "Stray words\nFrom: Anne Lister <a@example.org>\nSubject: Coal and\nstone\nBcc: Ann\n"
    assert shelf.paragraphs("a.eml", f"{header}\nYes.") == [
        "Coal and stone",
        "From: Anne Lister",
        "Yes.",
    ]


def test_a_typed_memorandum_is_no_mail(shelf):
    memo = "From: Anne Lister\nTo: Ann Walker\nDate: 5 May 1834\nSubject: Coal\n\nSink the pit."
    assert shelf.one("memo.txt", memo).format == "text"


@pytest.mark.parametrize(
    ("claimed", "real", "text"),
    [
        ("us-ascii", "utf-8", "Zoë’s café"),
        ("iso-8859-1", "cp1252", "Zoë’s café"),
        ("utf-8", "cp1252", "Zoë’s café is in the old town."),
        ("no-such", "utf-8", "Zoë’s café"),
        ("koi8-r", "koi8-r", "Москва"),
        ("iso-2022-jp", "iso-2022-jp", "東京"),
    ],
)
def test_character_sets(shelf, claimed, real, text):
    made = f"Content-Type: text/plain; charset={claimed}\nSubject: {text}\n\n{text}".encode(real)
    assert shelf.paragraphs("a.eml", made) == [text, text]


def test_attachments_are_read_as_the_files_that_they_are(shelf):
    attached = {
        "..\\Zoë.docx": SAMPLES["note.docx"],
        "cut.pdf": SAMPLES["paper.pdf"][:200],
        "song.mp3": b"ID3\0\0\0",
        "more.zip": zipped({"b/c.txt": "At Hull."}),
        "inner": message("At York.", "Older", Bcc="Ann Walker <w@example.org>"),
    }
    _, word, text, inner = shelf.read("a.eml", bytes(message("See.", attached=attached)))
    assert (word.record, word.format, word.file_kind) == ("Zoë.docx", "docx", "mail")
    assert (word.metadata.title, word.metadata.date) == ("Zoë.docx", "2000-05-05")
    assert (text.record, text.text) == ("more.zip/b/c.txt", "At Hull.")
    assert inner.text == "Older\n\nFrom: Anne Lister\n\nAt York."
    assert shelf.warnings[0].startswith("could not read 'cut.pdf' in the message 'Proofs': ")
    assert shelf.warnings[1].startswith("skipped 'song.mp3'")


def test_a_uuencoded_attachment(shelf):
    block = f"begin 644 a.txt\n{binascii.b2a_uu(b'At Hull.').decode()}`\nend\n"
    letter, attached = shelf.read("a.eml", bytes(message(f"See.\n\n{block}")))
    assert letter.text.endswith("See.") and (attached.record, attached.text) == (
        "a.txt",
        "At Hull.",
    )


def test_records_outlast_changes_to_a_mailbox(shelf):
    one, two, three = (
        message(f"Letter {n}.\nFrom here on, all is well.", attached={"a.txt": b"At %d." % n})
        for n in range(3)
    )

    def records(*messages):
        return {d.text: d.record for d in shelf.read("Inbox", mailbox(*messages))}

    before = records(one, two)
    two["Status"] = "RO"
    after = records(three, two)
    assert len(set((before | after).values())) == 6
    assert len(before.items() & after.items()) == 2


def test_a_bad_message_costs_only_itself(shelf):
    deep = "".join(f"Content-Type: multipart/mixed; boundary={n}\n\n--{n}\n" for n in range(40))
    large = message("word " * 40_000)
    data = mailbox(message("First."), deep.encode(), large, message("Last."))
    documents = shelf.read("a.mbox", data, nesting=30, memory_megabytes=1)
    assert [document.text[-5:] for document in documents] == ["irst.", "Last."]
    assert "message 2" in shelf.warnings[0] and "--max-nesting" in shelf.warnings[0]
    assert "message 3" in shelf.warnings[1] and "--max-memory" in shelf.warnings[1]


@pytest.mark.parametrize("mark", [{"X_Mozilla_Status": "0009"}, {"Sensitivity": "Private"}])
def test_deleted_and_private_messages_are_left_out(shelf, mark):
    hidden = message("Hull.", "Leeds", {"a.txt": b"York."}, **mark)
    assert shelf.one("a.mbox", mailbox(hidden, message("Yes."))).text.endswith("Yes.")
    assert "left out" in shelf.warnings[0] and "Leeds" not in shelf.warnings[0]
    with pytest.raises(NoTextError):
        shelf.read("a.eml", bytes(hidden))


def test_apple_mail(shelf):
    data = bytes(message("Yes."))
    document = shelf.one("12.emlx", b"%d   \n%s<?xml?><plist>flags</plist>" % (len(data), data))
    assert document.text.endswith("Yes.")


def test_outlook(shelf):
    sent = (957_520_800 + 11_644_473_600) * 10**7
    own = {0x37: "RE: Proofs", 0x0C1A: "Anne Lister", 0x0C1F: "/O=SHIBDEN/CN=ANNE", 0x39: sent}
    made = outlook(
        {**own, 0x1000: f"Yes, Zoë.\r\n\r\n{OUTLOOK_HEADER}Leeds?"},
        [
            {0x3707: "a.txt", 0x3701: b"At York."},
            {0x3701: {0x37: "Older", 0x1013: b"<p>At Hull.</p>"}},
        ],
        [{0x3001: "Mary Taylor", 0x0C15: 1}, {0x3001: "Ann Walker", 0x0C15: 3}],
    )
    letter, attached, inner = shelf.read("a.msg", made)
    assert letter.text == "RE: Proofs\n\nFrom: Anne Lister\n\nTo: Mary Taylor\n\nYes, Zoë."
    assert (letter.metadata.creator, letter.metadata.date) == ("Anne Lister", "2000-05-05")
    assert (attached.record, attached.text, inner.text) == (
        "a.txt",
        "At York.",
        "Older\n\nAt Hull.",
    )


@pytest.mark.parametrize("mark", ["-----Original Message-----\n", ""])
@pytest.mark.parametrize(
    ("subject", "to", "is_kept"),
    [
        ("For your files", "Martha Brown <martha@example.org>", True),
        ("For your files", '"Nussey, E." <en@example.org>', False),
        ("For your files", "joe.taylor@example.org", False),
        ("R: Proofs", "Martha Brown <martha@example.org>", False),
    ],
)
def test_a_forward_without_its_mark_is_known_by_its_recipients(shelf, mark, subject, to, is_kept):
    body = f"See.\n\n{mark}{OUTLOOK_HEADER}Leeds won.\n\n{mark}{OUTLOOK_HEADER}Did Hull?"
    text = body_of(shelf, message(body, subject, To=to, In_Reply_To="<1@example.org>"))
    assert ("Leeds won." in text, "Hull" in text, "Walker" in text) == (is_kept, False, False)


def test_outlooks_rich_text(shelf):
    link = r'{\field{\*\fldinst{HYPERLINK "https://example.org"}}{\fldrslt{\ul %s}}}'
    quotation = OUTLOOK_HEADER.format("Proofs").replace("\n", r"\line ")
    rtf = (
        rf"{{\rtf1\ansi\ansicpg1252{{\fonttbl{{\f0 Arial;}}}}Zo\'eb is in {link % 'York'} or "
        rf"{link % 'Hull'}{{\v  with Ann}}. \u-10179?\u-8704?\par\par {quotation}Leeds?}}"
    )
    made = {0x37: "RE: Proofs", 0x1009: compress(rtf.encode())}
    assert shelf.one("a.msg", outlook(made)).text == "RE: Proofs\n\nZoë is in York or Hull. 😀"
    assert shelf.one("b.msg", outlook(made | {0x1009: made[0x1009][:40]})).text == "RE: Proofs"
    assert "rich text is damaged" in shelf.warnings[0]
