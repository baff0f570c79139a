import io

import numpy as np
import pytest
from PIL import Image

from engine import Index
from engine.embed import load_embedder
from engine.embed.model_files import ModelFiles
from index_config.documents import FolderDocuments, codebook_name
from index_config.errors import ModelError
from ingest import Folder
from tests.support import oracle


def texture(seed, side=96):
    blocks = np.random.default_rng(seed).integers(0, 256, (12, 12, 3), np.uint8)
    return Image.fromarray(blocks).resize((side, side), Image.Resampling.BICUBIC)


def embedded(embedder, *images):
    return embedder.embed([embedder.prepare(image) for image in images])


def test_colour_is_a_histogram_of_4096_bins():
    pixels = np.asarray(texture(0)).reshape(-1, 3)
    counts, _ = np.histogramdd(pixels, 16, [(0, 256)] * 3)
    found = embedded(load_embedder("colour"), texture(0))
    np.testing.assert_allclose(found, oracle.unit(counts.reshape(1, 4096)), atol=1e-6)


def test_sift_counts_keypoints_by_their_nearest_codeword(tmp_path):
    cv2 = pytest.importorskip("cv2")
    documents, blank = FolderDocuments(tmp_path), Image.new("RGB", (50, 50))
    with pytest.raises(ModelError, match="too few to learn 20 codewords"):
        embedded(load_embedder("sift:20", documents), blank)
    embedded(load_embedder("sift:20", documents), texture(0), texture(1))

    codebook = np.load(io.BytesIO(documents.read(codebook_name(20))))
    _, keypoints = cv2.SIFT.create().detectAndCompute(np.asarray(texture(2).convert("L")), None)
    nearest = np.linalg.norm(keypoints[:, None] - codebook, axis=2).argmin(axis=1)
    found = embedded(load_embedder("sift:20", documents), texture(2), blank)
    np.testing.assert_allclose(
        found[:1], oracle.unit(np.bincount(nearest, minlength=20)[None]), atol=1e-6
    )
    assert np.isfinite(found).all()


def test_a_sift_index_keeps_its_codebook_and_sees_through_rotation(tmp_path):
    pytest.importorskip("cv2")
    for language, angle in (("en", 0), ("id", 90)):
        for seed in range(4):
            (folder := tmp_path / language / f"{language}{seed}").mkdir(parents=True)
            texture(seed).rotate(angle).save(folder / "1.png")
        with Index(tmp_path / "index") as index:
            index.ingest(Folder(tmp_path / language), language, model="sift:100")
    with Index(tmp_path / "index") as index:
        lookups = index.translate_many(index.words("id"), "id", method="avgmax")
        assert all(each.translations[0].word[2:] == each.word[2:] for each in lookups)


def test_timm_gives_the_pooled_features_of_its_own_pipeline(tmp_path, monkeypatch):
    import timm
    import torch
    from safetensors.torch import save_file

    torch.manual_seed(0)
    network = timm.create_model("test_resnet.r160_in1k").eval()
    save_file(network.state_dict(), weights := tmp_path / "model.safetensors")
    monkeypatch.setattr(ModelFiles, "find", lambda *_: weights)
    monkeypatch.setenv("PICTOLEX_PRECISION", "float32")
    image = texture(0, 300).crop((0, 0, 300, 220))
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(network))
    with torch.no_grad():
        features = network.forward_features(transform(image)[None])
        expected = network.forward_head(features, pre_logits=True).numpy()
    found = embedded(load_embedder("timm:test_resnet.r160_in1k"), image)
    np.testing.assert_allclose(found, oracle.unit(expected), atol=1e-3)
    with pytest.raises(ModelError, match="no such model"):
        load_embedder("timm:nonesuch")
