import os
import threading
import zlib

import psutil

from libner.batch.reading.process import IsolatedReader, Outcome
from libner.readers import Limits
from tests.readers.samples import drawn, pdf


def reader_process():
    children = psutil.Process().children()
    return next(child for child in children if "_serve" in " ".join(child.cmdline()))


def read(reader, path):
    reader.begin(path, path.parent)
    return reader.results()


def test_a_hung_or_crashed_reader_costs_one_file(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("A line of text.")
    with IsolatedReader(Limits(seconds=4)) as reader:
        assert list(read(reader, path))[-1] == Outcome("indexed")
        reader_process().suspend()
        [hung] = read(reader, path)
        assert (hung.state, "--max-file-time" in hung.message) == ("failed", True)

        assert list(read(reader, path))[-1] == Outcome("indexed")
        process = reader_process()
        process.suspend()
        threading.Timer(0.1, os.kill, [process.pid, 9]).start()
        [crashed] = read(reader, path)
        assert (crashed.state, "crashed" in crashed.message) == ("failed", True)
        assert list(read(reader, path))[-1] == Outcome("indexed")


def test_of_files_that_go_together_only_the_guilty_one_fails(tmp_path):
    files = [(tmp_path / name, tmp_path, None) for name in ("a.txt", "b.pdf", "c.txt", "d.txt")]
    for path, _, _ in files:
        path.write_text(path.name)
    files[1][0].write_bytes(pdf_with_a_stream_of(150))
    with IsolatedReader(Limits(memory_megabytes=120)) as reader:
        reader.begin(*files[0], None, files[1:])
        [a, _], [refused], [c, _] = (list(reader.results()) for _ in range(3))
        reader.abandon()  # as when a file has changed
        d, outcome = reader.results()
    assert (a.text, c.text, d.text, outcome) == ("a.txt", "c.txt", "d.txt", Outcome("indexed"))
    assert "limit of 120 MB" in refused.message


def pdf_with_a_stream_of(megabytes):
    packer = zlib.compressobj(1)
    pieces = [drawn(50, 500, "York").encode(), *[b" " * 1_000_000] * megabytes]
    packed = b"".join([*map(packer.compress, pieces), packer.flush()]).hex() + ">"
    length, filters = f"/Length {len(packed)}", "/Filter[/ASCIIHexDecode/FlateDecode]"
    data = pdf(drawn(50, 500, "Hull"), packed + " " * len(filters))
    data = data.replace(
        f"/Length {len(packed) + len(filters)}".encode(), (length + filters).encode()
    )
    return data.replace(b">" + b" " * len(filters), b">")


def test_a_native_library_is_held_to_the_memory_limit(tmp_path):
    large, small = tmp_path / "a.pdf", tmp_path / "b.txt"
    large.write_bytes(pdf_with_a_stream_of(150))
    small.write_text("A line of text.")
    with IsolatedReader(Limits(memory_megabytes=120)) as reader:
        [refused] = read(reader, large)
        assert refused.state == "failed"
        assert "limit of 120 MB" in refused.message and "--max-memory" in refused.message
        assert list(read(reader, small))[-1] == Outcome("indexed")
    with IsolatedReader(Limits()) as reader:
        document, _ = read(reader, large)
        assert document.text.split() == ["Hull", "York"]
