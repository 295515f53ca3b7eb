"""A small collection with page images, on which each word is a black bar."""

import io

from PIL import Image, ImageDraw

from libner.documents import Box, Page
from libner.index.database import open_for_run
from libner.index.holdings import FileRecord, collection_named, end_run, start_run
from libner.index.writer import IndexWriter
from libner.stamps import joint_stamp
from tests.indexes import marked, write_index

LEAVES = [
    "[Mary Seacole|PER] sailed from [Jamaica|LOC] with a chest of remedies.",
    "At [Balaclava|LOC] she sold remedies to the army.",
]
SIZE = 1000, 1400


def box_of(page, at):
    """Three words to a line."""
    return Box(page, 0.1 + 0.3 * (at % 3), 0.1 + 0.05 * (at // 3), 0.2, 0.02)


def leaf(words=9):
    image = Image.new("L", SIZE, 255)
    for _, x, y, width, height in (box_of(1, at) for at in range(words)):
        edges = zip((x, y, x + width, y + height), SIZE * 2, strict=True)
        ImageDraw.Draw(image).rectangle([edge * side for edge, side in edges], 0)
    return image


def diary(*images, leaves=LEAVES):
    """`images` are the kind, place and frame of each page's."""
    document, start = marked("\n\n".join(leaves), title="A diary"), 0
    for page, (text, image) in enumerate(zip(document.text.split("\n\n"), images, strict=True), 1):
        document.layout.pages.append(Page(start, page, str(page + 10), *image))
        for at, word in enumerate(text.split()):
            document.layout.add_word(start, start + len(word), at // 3, box_of(page, at))
            start += len(word) + 1
        start += 1
    return document


def note_files(db, folder, *names):
    """As a run does with the images that it passes over."""
    with open_for_run(str(db)) as index:
        home, run = collection_named(index, "scans"), start_run(index, [], "base")
        writer = IndexWriter(index, run)
        for name in names:
            stamp, size = joint_stamp([str(folder / name)])
            writer.end_file(FileRecord(home.id, name, "skipped", stamp=stamp, size=size))
        writer.commit()
        end_run(index, run, "done", {}, None)


def write_diary(db, folder, names=("1.png", "2.png"), leaves=LEAVES):
    """An image that is not there yet is made."""
    for path in (folder / name for name in names):
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            leaf(9 + len(path.name) + int(path.stem == "2")).save(path)
    document = diary(*(("file", name, None) for name in names), leaves=leaves)
    write_index(db, {"diary.xml": document}, "scans", folder)
    note_files(db, folder, *names)


def picture(response):
    assert response.status_code == 200, response.text
    return Image.open(io.BytesIO(response.content))


def shade(image, box):
    """The mean inside it, from 0 for black to 255."""
    x, y, width, height = (box[side] for side in ("x", "y", "width", "height"))
    edges = zip((x, y, x + width, y + height), image.size * 2, strict=True)
    inside = image.convert("L").crop([round(edge * side) for edge, side in edges])
    return inside.resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
