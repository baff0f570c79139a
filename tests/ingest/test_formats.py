"""Folders, zips, data sets and arrays, laid out as their writers lay them out. All synthetic."""

import doctest
import io
import json
import os
import tarfile
import unicodedata
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from typer.testing import CliRunner

from cli.main import app
from index_config.errors import InputError
from ingest import Folder, Options, Run, Table, Unusable, Vectors, WebDataset, pipeline
from ingest.mmid.features import _key
from ingest.sources import vectors
from ingest.sources.imagenet import _synset_of
from tests.support import picture, write_folder

SEEDS = {picture(seed): seed for seed in range(10)}


def read(source):
    """Each record's word, and its picture's seed or why it has none."""

    def shown(content):
        if isinstance(content, Unusable):
            return content.cause
        return SEEDS[content if isinstance(content, bytes) else content.read_bytes()]

    run = Run(None, "id", source.options)
    return [(record.word, shown(record.content)) for record in source.records(run)]


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, seed in files.items():
            archive.writestr(name, picture(seed))
    return path


def test_litter_is_neither_word_nor_picture(tmp_path):
    litter = ["@eaDir/cat", "cat/@eaDir/1.png", "#recycle/dog", "$RECYCLE.BIN", "lost+found"]
    litter += ["System Volume Information", "@Recycle", "cat/.@__thumb", "FOUND.000"]
    write_folder(tmp_path, {"cat": [1], "recycler": [2], "#tag": [3]} | dict.fromkeys(litter, (9,)))
    for name in ("Thumbs.db", "cat/Desktop.ini", "cat/1.png:Zone.Identifier", "~$words.xlsx"):
        (tmp_path / name).touch()
    assert read(Folder(tmp_path)) == [("#tag", 3), ("cat", 1), ("recycler", 2)]


@pytest.mark.parametrize(
    ("layout", "words"),
    [
        (["train/cat"], ["cat"]),
        (["Train/cat", "val/cat", "test_set/train"], ["cat", "train", "cat"]),
        (["train", "test"], ["test", "train"]),
        (["train/steam", "bus"], ["bus", "train"]),
        (["cat/indoors"], ["cat"]),
    ],
)
def test_a_data_sets_splits_are_no_words(tmp_path, layout, words):
    write_folder(tmp_path, dict.fromkeys(layout, (1,)))
    assert [word for word, _ in read(Folder(tmp_path))] == words


@pytest.mark.parametrize("top", ["", "./", "pictures/", "set/train/", "pictures\\"])
def test_a_zip_reads_as_its_folder(tmp_path, top):
    files = {"café/10.png": 1, "café/9.png": 2, "dog/a/3.png": 3, "dog/Thumbs.db": 4}
    files = {top + name: seed for name, seed in files.items()} | {"__MACOSX/dog/._3.png": 5}
    assert read(Folder(write_zip(tmp_path / "p.zip", files))) == [
        ("café", 2),
        ("café", 1),
        ("dog", 3),
    ]


def test_a_zips_unstated_names_and_its_damage(tmp_path):
    file = write_zip(tmp_path / "p.zip", {"cafXX/1.png": 1, "dog/2.png": 2})
    whole = file.read_bytes()
    file.write_bytes(whole.replace(b"cafXX", "café".encode()).replace(picture(2)[-20:], bytes(20)))
    assert read(Folder(file))[1] == ("dog", "damaged in the zip")
    file.write_bytes(whole.replace(b"cafXX", "café".encode()))
    assert read(Folder(file))[0] == ("café", 1)
    file.write_bytes(whole.replace(b"cafXX", "cafés".encode("cp437")))
    with pytest.raises(InputError, match="`encoding`"):
        read(Folder(file))
    assert read(Folder(file, encoding="cp437"))[0] == ("cafés", 1)
    file.write_bytes(whole[:-30])
    with pytest.raises(InputError, match="whole zip"):
        read(Folder(file))


@pytest.mark.parametrize(("typed", "saved"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_table_finds_a_file_in_the_other_normal_form(tmp_path, typed, saved):
    file = tmp_path / unicodedata.normalize(saved, "été") / unicodedata.normalize(saved, "한.png")
    file.parent.mkdir()
    file.write_bytes(picture(1))
    rows = unicodedata.normalize(typed, "word,image\na,été/한.png\nb,été\\한.png")
    (tmp_path / "t.csv").write_text(rows)
    assert read(Table(tmp_path / "t.csv")) == [("a", 1), ("b", 1)]


def test_parquet_holds_paths_bytes_or_hugging_faces_structs(tmp_path):
    write_folder(tmp_path, {"p": [1, 2]})
    file = tmp_path / "train-00000-of-00001.parquet"
    for images in (["p/1.png", "p/2.png", None], [picture(1), picture(2), None]):
        pq.write_table(pa.table({"Word": ["a", "b", "c"], "image": images}), file)
        assert read(Table(file)) == [("a", 1), ("b", 2), ("c", "no image named")]

    images = [{"bytes": picture(3), "path": "3.png"}, {"bytes": None, "path": "p/2.png"}]
    rows = pa.table({"image": [*images, images[0]], "label": [1, 0, -1], "fr": list("xyz")})
    pq.write_table(rows, file)
    with pytest.raises(InputError, match="holds numbers"):
        read(Table(file))
    features = {"label": {"names": ["cat", "dog"], "_type": "ClassLabel"}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pq.write_table(rows.replace_schema_metadata(metadata), file)
    assert read(Table(file)) == read(Table(tmp_path)) == [("dog", 3), ("cat", 2), ("", 3)]
    assert [word for word, _ in read(Table(file, word_column="FR"))] == list("xyz")
    with pytest.raises(InputError, match=r"`word_column`.*image, label, fr"):
        read(Table(file, word_column="de"))


@pytest.mark.parametrize("name", ["metadata.csv", "metadata.jsonl", "metadata.parquet"])
def test_an_imagefolders_metadata(tmp_path, name):
    write_folder(tmp_path, {"test": [2], "train": [1]})
    for split, seed, word in (("test", 2, "dog"), ("train", 1, "cat")):
        row, file = {"file_name": f"{seed}.png", "text": word}, tmp_path / split / name
        if name.endswith("parquet"):
            pq.write_table(pa.Table.from_pylist([row]), file)
        else:
            csv = f"file_name,text\n{seed}.png,{word}\n"
            file.write_text(csv if name.endswith("csv") else json.dumps(row) + "\n")
    assert read(Table(tmp_path)) == [("dog", 2), ("cat", 1)]
    assert read(Table(tmp_path / "train" / name)) == [("cat", 1)]
    with pytest.raises(InputError, match="as a table"):
        read(Folder(tmp_path))


def test_json_lines(tmp_path):
    write_folder(tmp_path, {"p": [1]})
    file = tmp_path / "t.jsonl"
    file.write_text(
        '\ufeff{"word": 7, "image": "p/1.png", "author": NaN}\r\n\r\n'
        '{"image": "p/1.png", "word": "a", "License": "CC0"}\r\n{"word": ["b"], "image": "p/1.png"}'
    )
    assert read(Table(file)) == [("7", 1), ("a", 1), ("", "several values in one cell")]
    first, second, _ = Table(file).records(None)
    assert (first.credit.author, second.credit.licence) == ("", "CC0")
    file.write_text('{"word": "a", "image": "p/1.png"}\n[\n')
    with pytest.raises(InputError, match="line 2"):
        read(Table(file))


def test_img2datasets_tars(index, tmp_path):
    (tmp_path / "out").mkdir()
    with tarfile.open(file := tmp_path / "out/00000.tar", "w") as archive:
        for key, word in ((2, "cat"), (0, "cat"), (1, "dog")):
            about = {"url": f"https://example.org/{key}", "caption": word, "fr": word.upper()}
            files = {"jpg": picture(key), "json": json.dumps(about).encode(), "txt": word.encode()}
            for ending, data in files.items():
                header = tarfile.TarInfo(f"{key:09}.{ending}")
                header.size = len(data)
                archive.addfile(header, io.BytesIO(data))
    (tmp_path / "out/00000_stats.json").write_text("{}")
    (tmp_path / "out/00000.parquet").touch()
    assert read(WebDataset(file, word_column="fr")) == [("CAT", 2), ("CAT", 0), ("DOG", 1)]
    index.ingest(WebDataset(file.parent), "en", model="colour")
    pages = [each.page_url for each in index.pictures(["cat"], "en")]
    assert pages == ["https://example.org/0", "https://example.org/2"]
    os.truncate(file, file.stat().st_size // 4)
    summary = index.ingest(WebDataset(file.parent, options=Options(sync=True)), "en")
    assert summary.unread
    assert index.info().languages["en"].images == 3


def test_arrays_add_up_and_bad_ones_are_refused(remote):
    matrix = np.random.default_rng(0).standard_normal((4, 8)).astype(np.float16)
    for source in (Vectors({"a": matrix[:2]}), Vectors(matrix[2:], words=np.array(["a", "b"]))):
        assert remote.ingest(source, "en", model="synthetic").added == 2
    assert [len(remote.entries(word, "en")[0].images) for word in "ab"] == [3, 1]
    faults = {
        "3 words for 4": lambda: Vectors(matrix, words=list("abc")),
        "words=words": lambda: Vectors(list("abcd"), matrix),
        "not an array": lambda: Vectors({"a": [[1, 2], [3]]}),
        "rows of numbers": lambda: Vectors({"a": matrix[None]}),
        r'row 2 \("z"\).*NaN': lambda: Vectors({"y": matrix[0], "z": matrix[0] * np.nan}),
        "7 values where 8": lambda: Vectors({"z": matrix[:, 1:]}),
    }
    for message, source in faults.items():
        with pytest.raises(InputError, match=message):
            remote.ingest(source(), "en", model="synthetic")
    assert remote.words("en") == ["a", "b"]


def test_windows_paths_are_split():
    assert _synset_of(r"C:\imagenet\n02084071\dog.JPEG") == "n02084071"
    assert _key(r"C:\mmid\English-features\English-03\17.pkl") == "english-03/17"


@pytest.mark.parametrize("module", [pipeline, vectors])
def test_the_examples_in_docstrings(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed


def test_the_summary_names_the_language_its_words_and_what_left(tmp_path, server_url, monkeypatch):
    def summary(*more):
        arguments = ["ingest", "folder", str(tmp_path / "p"), "--lang", "id", "--model", "colour"]
        done = CliRunner().invoke(app, [*arguments, "--index", server_url, *more])
        assert done.exit_code == 0, done.exception
        return done.stdout

    monkeypatch.setattr(pipeline, "DEFAULT_MODEL", "colour")
    write_folder(tmp_path / "p", {word: [seed] for seed, word in enumerate("abcdefg")})
    first = summary()
    assert first.startswith("Indonesian (id): added 7 images")
    assert "7 words (a, b, c, d, e, ...)" in first
    assert "--model accurate" in first
    (tmp_path / "p/g/6.png").unlink()
    second = summary()
    assert "No longer in the source: 1 image and 1 word (g)." in second
    assert "accurate" not in second
    assert "Removed 1 image and 1 word (g)" in summary("--sync")


@pytest.mark.parametrize("kind", [Options, Folder, Table, Vectors, WebDataset])
def test_a_misspelt_option_names_the_right_ones(kind):
    with pytest.raises(InputError, match=rf'{kind.__name__}\(\) has no option "max_image"'):
        kind(max_image=3)


def test_a_path_is_no_source(index):
    with pytest.raises(InputError, match=r"ingest\.Folder"):
        index.ingest("pictures", "id")
