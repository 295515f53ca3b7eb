"""The means to write mail, tar archives and binary MARC."""

import io
import struct
import tarfile
from email.message import EmailMessage

import pymarc

MAILBOX = """From anne@example.org Fri May  5 10:00:00 2000
From: Anne Brontë <anne@example.org>
Subject: Proofs
Content-Type: multipart/mixed; boundary="b"

--b
Content-Type: text/html

<p>Brontë agrees.</p><blockquote>Does she?</blockquote>
--b
Content-Disposition: attachment; filename="list.txt"
Content-Transfer-Encoding: base64

QXQgWW9yay4=
--b--

From ellen@example.org Sat May  6 10:00:00 2000
From: ellen@example.org (Ellen Nussey)
Subject: Fwd: Proofs

So do I.
"""


def message(body, subject="Proofs", attached=(), html=None, **header):
    made = EmailMessage()
    usual = {"From": "Anne Lister <anne@example.org>", "Date": "Fri, 5 May 2000 23:30:00 -0500"}
    for name, value in {**usual, "Subject": subject, **header}.items():
        made[name.replace("_", "-")] = value
    made.set_content(body)
    if html:
        made.add_alternative(html, subtype="html")
    for name, content in dict(attached).items():
        if isinstance(content, EmailMessage):
            made.add_attachment(content)
        else:
            made.add_attachment(content, "application", "octet-stream", filename=name)
    return made


def mailbox(*messages):
    return b"".join(b"From - Fri May  5 10:00:00 2000\n" + bytes(one) + b"\n" for one in messages)


def tarred(members, compression=""):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=f"w:{compression}") as archive:
        for name, content in members.items():
            content = content if isinstance(content, bytes) else content.encode()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


def iso2709(marcxml):
    records = pymarc.parse_xml_to_array(io.BytesIO(marcxml.encode()))
    return b"".join(record.as_marc() for record in records)


def outlook(properties, attached=(), recipients=()):
    """Each is a dictionary of MAPI properties. An attachment's data may be a message's."""
    return compound_file(_storage(properties, 32, attached, recipients))


def _storage(properties, offset, attached=(), recipients=()):
    storage, table = {}, bytes(offset)
    for number, value in properties.items():
        if isinstance(value, int):
            table += struct.pack("<HHIQ", 0x40 if value >> 32 else 3, number, 0, value)
        elif isinstance(value, dict):
            storage[f"__substg1.0_{number:04X}000D"] = _storage(value, 24)
        else:
            kind, data = (
                (0x1F, value.encode("utf-16-le")) if isinstance(value, str) else (0x102, value)
            )
            table += struct.pack("<HHIQ", kind, number, 0, len(data))
            storage[f"__substg1.0_{number:04X}{kind:04X}"] = data
    for kind, parts in (("attach", attached), ("recip", recipients)):
        for at, part in enumerate(parts):
            storage[f"__{kind}_version1.0_#{at:08X}"] = _storage(part, 8)
    return {**storage, "__properties_version1.0": table}


def compound_file(root):
    """From nested dictionaries, whose streams are all under 4,096 bytes."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_table = [], bytearray(), []

    def chain(table, count):
        start = len(table)
        table += [*range(start + 1, start + count), end][:count]
        return start if count else end

    def add(name, content, kind):
        entry = {"name": name, "kind": kind, "next": free, "child": free, "start": end, "size": 0}
        entries.append(entry)
        if kind == 2:
            entry.update(start=chain(small_table, -(-len(content) // 64)), size=len(content))
            small.extend(content + bytes(-len(content) % 64))
            return entry
        above, link = entry, "child"
        for inner, value in content.items():
            above[link] = len(entries)
            above, link = add(inner, value, 1 if isinstance(value, dict) else 2), "next"
        return entry

    def numbers(values, count):
        return struct.pack(f"<{count}I", *values, *[free] * (count - len(values)))

    add("Root Entry", root, 5)
    table, small_sectors = [0xFFFFFFFD], -(-len(small_table) // 128)
    entries[0].update(start=chain(table, -(-len(small) // 512)), size=len(small))
    starts = chain(table, small_sectors), chain(table, -(-len(entries) // 4))
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(one["name"].encode("utf-16-le"), 2 * len(one["name"]) + 2, one["kind"], 1),
            *(free, one["next"], one["child"], one["start"], one["size"]),
        )
        for one in entries
    )
    header = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + struct.pack(
        "<16x5H10x8I",
        0x3E,
        3,
        0xFFFE,
        9,
        6,
        1,
        starts[1],
        0,
        4096,
        starts[0],
        small_sectors,
        end,
        0,
    )
    parts = numbers(table, 128), small, numbers(small_table, 128 * small_sectors), directory
    return header + numbers([0], 109) + b"".join(part + bytes(-len(part) % 512) for part in parts)
