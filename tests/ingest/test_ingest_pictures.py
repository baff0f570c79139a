import io
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest
from PIL import Image

from engine import Index
from engine.embed.clip.embedder import OpenClipEmbedder
from index_config.errors import InputError, ModelError
from index_config.models import public_name
from ingest import Folder, Table, Vectors
from tests.support import picture, write_folder


@pytest.fixture
def embedded(monkeypatch):
    """How many images each call to the real model carried."""
    calls, real = [], OpenClipEmbedder.embed
    monkeypatch.setattr(
        OpenClipEmbedder,
        "embed",
        lambda self, pixels: calls.append(len(pixels)) or real(self, pixels),
    )
    return calls


def test_an_image_is_embedded_once_and_a_second_run_adds_nothing(
    index, tmp_path, tiny_model, embedded
):
    english = write_folder(tmp_path / "en", {f"w{n}": range(n, n + 30) for n in range(0, 60, 3)})
    first = index.ingest(Folder(english), "en", model=tiny_model)
    assert (first.records, first.added, first.embedded) == (600, 600, 87)
    other = index.ingest(Folder(write_folder(tmp_path / "id", {"kata": [0, 1, 500]})), "Indonesian")
    assert (other.lang, other.added, other.embedded) == ("id", 3, 1)
    before = index.info()
    again = Index(before.path).ingest(Folder(english), "en")
    assert (again.added, again.already_indexed, again.device) == (0, 600, None)
    assert sum(embedded) == 88
    assert index.info() == before
    assert before.concreteness_source == "prompts"


def test_bad_files_are_counted_and_shift_no_vector(index, tmp_path, tiny_model):
    import open_clip
    import torch

    folder = write_folder(tmp_path / "en", {"a": range(1, 41), "cafe\u0301": [50], "__MACOSX": [3]})
    (folder / "a" / "5.png").write_bytes(picture(5)[:200])
    (folder / "a" / "17.png").write_text("<html>Not found</html>")
    (folder / "a" / ".DS_Store").write_text("x")
    (folder / "nothing").mkdir()
    (folder / "loose.png").write_bytes(picture(60))
    summary = index.ingest(Folder(folder), "en", model=tiny_model)
    causes = ("damaged image", "not an image", "empty folder", "not in a word's folder")
    assert summary.skipped == dict.fromkeys(causes, 1)
    assert summary.skips[0].origin == str(folder / "a" / "5.png")
    assert index.words("en") == ["a", "caf\xe9"]

    model, _, transform = open_clip.create_model_and_transforms(tiny_model)
    index.export_vectors("en", tmp_path / "out.parquet")
    rows = pq.read_table(tmp_path / "out.parquet").to_pydict()
    files = {each.content_hash: each.origin for each in index.items("en")}
    with torch.inference_mode():
        pixels = torch.stack([transform(Image.open(files[key])) for key in rows["content_hash"]])
        expected = model.eval().encode_image(pixels, normalize=True).numpy()
    distances = np.linalg.norm(np.array(rows["vector"])[:, None] - expected, axis=2)
    assert distances.argmin(axis=1).tolist() == list(range(39))

    images = index.entries("a", "en")[0].images
    assert [each.origin for each in images] == [
        str(folder / "a" / f"{each.rank}.png") for each in images
    ]
    assert Image.open(io.BytesIO(index.thumbnail(images[0]))).size == (128, 128)


def test_a_table_takes_any_word_and_counts_what_it_cannot_use(index, tmp_path, tiny_model):
    write_folder(tmp_path, {"p": [1, 2]})
    file = tmp_path / "table.csv"
    file.write_text(
        f"word,image\n../x,p/1.png\nnull,p\\2.png\n=1+1,{tmp_path}/p/1.png\nnull,p/2.png\n"
        ",p/1.png\nlost,p/9.png\nbare\nsalt,pepper,p/1.png\n"
    )
    summary = index.ingest(Table(file), "qaa", model=tiny_model)
    assert index.words("qaa") == ["../x", "=1+1", "null"]
    assert (summary.added, summary.already_indexed, summary.embedded) == (3, 1, 2)
    assert {skip.word: skip.cause for skip in summary.skips} == {
        "": "no word",
        "lost": "file not found",
        "bare": "no image named",
        "salt": "more cells than the header",
    }


def test_reverse_finds_the_words_of_a_picture(index, tmp_path, tiny_model):
    index.ingest(
        Folder(write_folder(tmp_path / "en", {"cat": [1, 2], "dog": [3]})), "en", model=tiny_model
    )
    index.ingest(Folder(write_folder(tmp_path / "id", {"kucing": [1], "anjing": [4]})), "id")
    Image.open(io.BytesIO(picture(1))).save(tmp_path / "unseen.bmp")
    for image in (tmp_path / "unseen.bmp", picture(1)):
        found = index.reverse(image, k=1).words
        assert {(each.lang, each.word) for each in found} == {("en", "cat"), ("id", "kucing")}
        assert [each.score for each in found] == pytest.approx([1, 1], abs=1e-3)
    found = index.reverse(picture(3), "en", search="neighbours").words
    assert [each.word for each in found] == ["dog", "cat"]


def test_removal_keeps_a_thumbnail_only_while_a_word_has_it(index, tmp_path, tiny_model):
    english = write_folder(tmp_path / "en", {"cat": [1, 2], "pet": [1], "dog": [3, 4]})
    index.ingest(Folder(english), "en", model=tiny_model)
    index.ingest(Folder(write_folder(tmp_path / "id", {"kucing": [1, 2]})), "id")
    one, two = index.entries("cat", "en")[0].images
    three, four = index.entries("dog", "en")[0].images

    (removal,) = index.remove_image(english / "cat" / "1.png", "en", "pet")
    assert (removal.words, removal.images) == (1, 1)
    assert [each.lang for each in index.remove_image(one.content_hash)] == ["en", "id"]
    (english / "dog" / "3.png").unlink()
    index.remove_image(three.origin)
    assert index.entries("dog", "en")[0].images == (four,)
    index.remove_language("en")
    assert [index.thumbnail(each) is not None for each in (one, two, three, four)] == [
        False,
        True,
        False,
        False,
    ]
    assert list(index.info().languages) == ["id"]
    with pytest.raises(InputError, match="No word in id"):
        index.remove_image(one.content_hash)


def test_an_export_makes_an_equal_index(index, tmp_path, tiny_model):
    folder = write_folder(tmp_path / "en", {"cat": [1, 2], "dog": [3]})
    index.ingest(Folder(folder), "en", model=tiny_model)
    assert index.export_vectors("en", tmp_path / "en.parquet") == 3
    assert index.ingest(Vectors(tmp_path / "en.parquet"), "en").added == 0
    with Index(tmp_path / "copy") as copy:
        with pytest.raises(ModelError, match="holds vectors of model"):
            copy.ingest(Vectors(tmp_path / "en.parquet"), "en", model="another")
        copy.ingest(Vectors(tmp_path / "en.parquet"), "en")
        (copied,), (entry,) = copy.entries("cat", "en"), index.entries("cat", "en")
        assert replace(copied, images=()) == replace(entry, images=())
        for image, own in zip(copied.images, entry.images, strict=True):
            # An export names no local folder.
            assert image.origin.endswith(f"/cat/{own.rank}.png")
            assert replace(image, origin=own.origin) == own
        assert copy.info().model == public_name(index.info().model)
    with pytest.raises(ModelError, match="cannot be compared"):
        index.ingest(Folder(folder), "fr", model="accurate")
