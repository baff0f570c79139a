import bz2
import gzip
import lzma
import struct
import zipfile

import numpy as np
import pytest

from engine.files.word_vectors import read_vectors, read_word_vectors
from index_config.errors import InputError

WORDS = ["new york", "thé", ". . .", "route 66", "7"]
MATRIX = np.random.default_rng(0).normal(size=(5, 3)).astype(np.float32)
ROWS = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, MATRIX, strict=True))
JOINED = [word.replace(" ", "_") for word in WORDS]


def binary(end=b"\n"):
    rows = zip(JOINED, MATRIX, strict=True)
    return b"5 3\n" + b"".join(w.encode() + b" " + struct.pack("<3f", *v) + end for w, v in rows)


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("glove.txt", ROWS.encode(), WORDS),
        ("a.vec.bz2", bz2.compress(f"5 3\n{ROWS}".encode()), WORDS),
        ("a.vec.XZ", lzma.compress(ROWS.encode("utf-8-sig")), WORDS),
        ("excel.txt", f"5 3\n{ROWS}".replace("\n", "\r\n").encode("utf-16"), WORDS),
        ("a.bin", binary(), JOINED),
        ("a.w2v.gz", gzip.compress(binary(end=b"")), JOINED),
    ],
    ids=range(6),
)
def test_every_format_gives_the_same_vectors(tmp_path, name, content, words):
    (file := tmp_path / name).write_bytes(content)
    found = read_vectors(str(file), words[3:], 3)
    assert found.words == words
    assert np.array_equal(found.matrix, MATRIX)


def test_a_zip_is_read_if_it_holds_one_file(tmp_path):
    with zipfile.ZipFile(file := tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.vec", ROWS)
    assert read_vectors(file, (), 9).words == WORDS
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("b.vec", ROWS)
    with pytest.raises(InputError, match="holds 2 files"):
        read_vectors(file, (), 9)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("cc.bin", struct.pack("<3i", 793712314, 12, 300), "fastText model"),
        ("a.bin", binary()[:-3], "cut short"),
        ("a.bin", b"1 2\ncat " + struct.pack("<2f", 1, np.nan), "NaN"),
        ("a.vec", b"cat 0.1 0.2\ndog 0.1 0.2 0.3\n", 'line 2: .* "dog" has 3'),
        ("a.bz2", ROWS.encode(), "Cannot read"),
        ("a.zip", ROWS.encode(), "Cannot read"),
        ("a.xz", lzma.compress(ROWS.encode())[:-9], "Cannot read"),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_named(tmp_path, name, content, message):
    (file := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(file, (), 9)


@pytest.mark.parametrize(
    ("language", "word", "token", "other"),
    [
        ("tr", "Işık", "ışık", "isik"),
        ("fa", "كيك", "کیک", "کبک"),
        ("ar", "كِتَاب", "كتاب", "كاتب"),
        ("ru", "ко́шка", "кошка", "мошка"),
        ("fr", "presqu’île", "presqu'île", "presqu'ile"),
    ],
)
def test_a_word_finds_its_vector_as_a_lookup_would(tmp_path, language, word, token, other):
    (file := tmp_path / "a.vec").write_text(f"{other} 1 0\n{token} 0 1\n", "utf-8")
    for words in ([word], [word, token]):
        found = read_word_vectors(file, words, language)
        assert {each: list(found[each]) for each in found} == {each: [0, 1] for each in words}
    assert read_vectors(file, [word], 9, language).words == [other, word]
    file.write_text(f"{other} 1 0\n", "utf-8")
    assert read_word_vectors(file, [word], language) == {}
