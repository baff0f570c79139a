"""An index knows the weights that made it, and takes a user's own embedder."""

import hashlib
import io
import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file

from engine import Index
from engine.arrays import unit_rows
from engine.embed import load_text_encoder, weights_of
from engine.embed.clip.files import ClipFiles
from engine.embed.digests import file_sha256
from index_config.errors import InputError, ModelError
from index_config.models import DEFAULT_MODEL, PINS, Pin
from ingest import Folder, Vectors
from tests.support import picture, write_folder, write_vectors

WEIGHTS = "open_clip_model.safetensors"


@pytest.fixture
def pictures(tmp_path):
    return Folder(write_folder(tmp_path / "en", {"cat": [1, 2], "dog": [3]}))


@pytest.fixture
def folder(tmp_path, tiny_model):
    return shutil.copytree(tiny_model.removeprefix("local-dir:"), tmp_path / "private" / "tiny")


@pytest.fixture
def offline(monkeypatch, tmp_path):
    """An empty cache of the hub, and no way to fill it."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    return tmp_path / "hub"


def retrain(folder, change=lambda weight: 1.01 * weight):
    state = {name: tensor.clone() for name, tensor in load_file(folder / WEIGHTS).items()}
    (folder / WEIGHTS).unlink()
    save_file(state | {"visual.proj": change(state["visual.proj"]).contiguous()}, folder / WEIGHTS)


def manifest_of(path):
    return json.loads((path / "pictolex.json").read_text())


def test_other_weights_under_the_same_name_are_refused(tmp_path, folder, pictures):
    model, first, second = f"local-dir:{folder}", tmp_path / "first", tmp_path / "second"
    Index(first).ingest(pictures, "en", model=model)
    retrain(folder)
    Index(second).ingest(pictures, "en", model=model)
    Index(second).export_vectors("en", export := tmp_path / "en.parquet")
    for use in (
        lambda index: index.ingest(Folder(write_folder(tmp_path / "id", {"a": [9]})), "id"),
        lambda index: index.reverse(picture(9)),
        lambda index: index.copy(second),
        lambda index: index.ingest(Vectors(export), "fr"),
        lambda index: index.ingest(Vectors(export), "fr", model=model),
    ):
        with pytest.raises(ModelError, match="other weights"):
            use(Index(first))
    assert list(Index(first).info().languages) == ["en"]


def test_other_preprocessing_counts_as_other_weights(folder):
    before, config = weights_of(f"local-dir:{folder}"), folder / "open_clip_config.json"
    settings = json.loads(config.read_text())
    config.write_text(json.dumps(settings | {"note": "harmless"}, indent=4))
    assert weights_of(f"local-dir:{folder}") == before
    config.write_text(json.dumps(settings | {"preprocess_cfg": {"mean": [0, 0, 0]}}))
    assert weights_of(f"local-dir:{folder}") != before


def test_an_index_follows_its_weights_to_another_folder(index, tmp_path, folder, pictures):
    index.ingest(pictures, "en", model=f"local-dir:{folder}")
    expected = index.embed(picture(9))
    moved = f"local-dir:{folder.rename(tmp_path / 'moved')}"
    np.testing.assert_array_equal(Index(index.place, model=moved).embed(picture(9)), expected)
    Index(index.place).ingest(pictures, "fr", model=moved)
    np.testing.assert_array_equal(Index(index.place).embed(picture(9)), expected)


def test_an_export_hides_the_folder_and_rates_alike_without_it(index, tmp_path, folder, pictures):
    index.ingest(pictures, "en", model=f"local-dir:{folder}")
    index.export_vectors("en", first := tmp_path / "first.parquet")
    assert b"private" not in first.read_bytes()
    shutil.rmtree(folder)
    with Index(tmp_path / "other") as other:
        other.ingest(Vectors(first), "en")
        other.export_vectors("en", second := tmp_path / "second.parquet")
        assert (other.info().model, other.info().concreteness_source) == ("local:tiny", "prompts")
    ratings = [pq.read_table(file)["concreteness"].to_pylist() for file in (first, second)]
    assert ratings[0] == ratings[1]
    assert index.ingest(Vectors(second), "fr").added == 3


@pytest.mark.parametrize("is_same", [True, False])
def test_a_format_1_index_adopts_only_weights_that_fit_its_pictures(
    tmp_path, folder, pictures, is_same
):
    path, more = tmp_path / "old", Folder(write_folder(tmp_path / "id", {"a": [9]}))
    Index(path).ingest(pictures, "en", model=f"local-dir:{folder}")
    current = manifest_of(path)
    old = {key: current[key] for key in ("model", "dimension", "concreteness")}
    with Index(path)._writing() as writer:
        writer.backend.documents.write(
            "pictolex.json", json.dumps(old | {"format_version": 1}).encode()
        )
    if is_same:
        assert Index(path).reverse(picture(9)).words
        assert manifest_of(path)["format_version"] == 1
        Index(path).ingest(more, "id")
        assert manifest_of(path) == current
    else:
        retrain(folder, lambda weight: weight.flip(1))
        with pytest.raises(ModelError, match="not those that made the index"):
            Index(path).ingest(more, "id")
        assert not manifest_of(path).get("weights")


def test_a_large_file_is_hashed_once_until_it_changes(tmp_path, direct, monkeypatch):
    (file := tmp_path / "weights").write_bytes(content := bytes(17 * 2**20))
    assert file_sha256(file) == hashlib.sha256(content).hexdigest()
    with monkeypatch.context() as patch:
        patch.delattr(hashlib, "file_digest")
        assert file_sha256(file) == hashlib.sha256(content).hexdigest()
    file.write_bytes(content := b"1" + content[1:])
    assert file_sha256(file) == hashlib.sha256(content).hexdigest()


def test_a_pinned_model_takes_only_a_cached_commit_with_its_weights(folder, offline, monkeypatch):
    model, snapshots = "hf-hub:owner/pinned", offline / "models--owner--pinned" / "snapshots"
    monkeypatch.setitem(PINS, model, Pin("f" * 40, weights_of(f"local-dir:{folder}")))
    retrain(shutil.copytree(folder, snapshots / ("0" * 40)))
    (snapshots.parent / "refs").mkdir()
    (snapshots.parent / "refs" / "main").write_text("0" * 40)
    with pytest.raises(ModelError, match="could not be downloaded"):
        weights_of(model)
    equal = shutil.copytree(folder, snapshots / ("1" * 40))
    assert ClipFiles(model).weights().parent == equal
    retrain(shutil.copytree(folder, snapshots / ("f" * 40)))
    with pytest.raises(ModelError, match="does not hold its files"):
        weights_of(model)


def test_being_offline_does_not_change_the_rater(tmp_path, offline):
    rows = unit_rows(np.random.default_rng(0).normal(size=(2, 512)))
    source = Vectors(write_vectors(tmp_path / "in.parquet", {"a": rows}))
    for model in ("hf-hub:owner/clip", f"local-dir:{tmp_path}/unmounted"):
        with pytest.raises(ModelError, match="rates concreteness"):
            Index(tmp_path / "refused").ingest(source, "en", model=model)
    assert not (tmp_path / "refused").exists()
    Index(tmp_path / "preset").ingest(source, "en", model="default")
    found = manifest_of(tmp_path / "preset")
    assert (found["concreteness"], found["weights"]) == ("prompts", PINS[DEFAULT_MODEL].weights)


def test_many_texts_are_embedded_in_order_as_each_is_alone(tiny_model):
    texts = [f"a photo of {'a big ' * (n % 9)}{n * 7919 % 300}" for n in range(300)] + ["", ""]
    encoder, reports = load_text_encoder(tiny_model), []
    together = encoder.embed(texts, lambda _, done, total: reports.append((done, total)))
    alone = np.concatenate([encoder.embed([text]) for text in texts[::7]])
    assert np.abs(together[::7] - alone).max() < 0.02
    assert (together[::7] @ alone.T).argmax(axis=1).tolist() == list(range(len(alone)))
    assert len(reports) > 2
    assert reports[-1] == (302, 302)


class Corners:
    name = "corners"

    def embed(self, images):
        return [np.ravel(image.resize((2, 2))) - 128.0 for image in images]


def test_ones_own_embedder_is_a_model(index, tmp_path, pictures):
    assert index.ingest(pictures, "en", model=Corners()).added == 3
    assert (index.info().model, index.info().concreteness_source) == ("corners", "dispersion")
    # Bytes after a PNG's end make it a picture that the index has not seen.
    unseen = picture(3) + b"\0"
    index.close()
    for each in (index, Index(index.place, model=Corners())):
        best = each.reverse(unseen).words[0]
        assert (best.word, best.score) == ("dog", pytest.approx(1, abs=1e-3))
    with pytest.raises(ModelError, match=r"Index\(path, model=embedder\)"):
        Index(index.place).reverse(unseen)
    assert Index(index.place).translate("cat", "en").translations[0].word == "cat"


def test_ones_own_text_tower_and_weights_are_used(tmp_path, pictures):
    def own(weights):
        return SimpleNamespace(
            name="mine",
            weights=weights,
            embed=lambda images: torch.tensor(
                np.array(Corners().embed(images)), requires_grad=True
            ),
            embed_text=lambda texts: [np.arange(12) + len(text) for text in texts],
        )

    with Index(tmp_path / "index", model=own("v1")) as index:
        index.ingest(pictures, "en")
        assert index.info().concreteness_source == "prompts"
    for model, cause in ((own("v2"), "other weights"), (Corners(), "cannot be compared")):
        with pytest.raises(ModelError, match=cause):
            Index(index.place, model=model).embed(picture(9))
        with pytest.raises(ModelError, match=cause):
            Index(index.place).ingest(pictures, "fr", model=model)


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (Corners, "not a class"),
        (SimpleNamespace(embed=len), "a `name` string"),
        (SimpleNamespace(name="default", embed=len), "built-in"),
        (SimpleNamespace(name="a", embed=len, batch_size=0), "batch_size"),
        (SimpleNamespace(name="a", embed=lambda _: None), "gave None"),
        (SimpleNamespace(name="a", embed=lambda _: {"x": 1}), "gave a dict"),
        (SimpleNamespace(name="a", embed=lambda _: np.ones((7, 4))), r"shape \(7, 4\)"),
        (SimpleNamespace(name="a", embed=lambda some: np.zeros((len(some), 4))), "zero"),
    ],
)
def test_a_faulty_embedder_is_told_what_is_wrong(index, tmp_path, pictures, model, cause):
    with pytest.raises(ModelError, match=cause):
        index.ingest(pictures, "en", model=model)
    assert not (tmp_path / "index").exists()


def test_embed_gives_unit_rows_in_order(index, tmp_path, pictures):
    model = SimpleNamespace(name="corners", embed=Corners().embed, batch_size=2)
    index.ingest(pictures, "en", model=model)
    (file := tmp_path / "new.png").write_bytes(picture(8))
    rows = index.embed([picture(7), picture(1), file, str(file), picture(9)])
    decoded = [Image.open(io.BytesIO(picture(seed))) for seed in (7, 1, 8, 8, 9)]
    np.testing.assert_allclose(rows, unit_rows(Corners().embed(decoded)), atol=1e-3)
    assert (index.embed(file).shape, index.embed([]).shape) == ((1, 12), (0, 12))
    with pytest.raises(InputError, match="file or its bytes"):
        index.embed(decoded)
    model.embed = lambda images: np.ones((len(images), 5))
    with pytest.raises(ModelError, match="5 values"):
        index.embed(file)
    with pytest.raises(ModelError, match="5 values"):
        index.ingest(Folder(write_folder(tmp_path / "id", {"a": [9]})), "id")
