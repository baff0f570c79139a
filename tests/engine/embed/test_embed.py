"""The embedder, checked against OpenCLIP's own transform, tokenizer and model."""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import numpy as np
import open_clip
import pytest
import torch
from PIL import Image, ImageDraw
from safetensors.torch import load_file, save_file
from tokenizers import Tokenizer, models, pre_tokenizers

from engine.arrays import Floats
from engine.concreteness import PROMPTS
from engine.embed import Embedder, load_embedder, load_text_encoder
from engine.embed.images.framing import Framing, resampling
from engine.embed.int8.clip import Int8ClipEmbedder
from engine.embed.int8.tiles import IS_SUPPORTED
from engine.embed.loaded import KEPT_PROMPTS
from engine.kernels.cpu import target_features
from index_config.errors import ModelError
from index_config.models import DEFAULT_MODEL
from tests.support.tiny_model import TINY_DIMENSION, TINY_INPUT_SIZE, write_tiny_model

WEIGHTS = "open_clip_model.safetensors"
CONFIG = "open_clip_config.json"
TEXTS = ["a cat", "An abstract idea!"]
SMALL_VIT = {"image_size": 32, "patch_size": 8, "width": 64, "head_width": 32, "layers": 2}
SMALL_TEXT = {"context_length": 8, "width": 16, "heads": 2, "layers": 1}
ARCHITECTURES = {
    "clip": {},
    "gelu, separate text tower": {"quick_gelu": False, "custom_text": True},
    "mean pooling": {"vision_cfg": {**SMALL_VIT, "pool_type": "avg"}},
    "layer scale": {"vision_cfg": {**SMALL_VIT, "ls_init_value": 0.5}},
    "resnet": {"vision_cfg": {"image_size": 32, "layers": [1, 1, 1, 1], "width": 8}},
    "timm": {"vision_cfg": {"image_size": 160, "timm_model_name": "test_vit", "timm_pool": ""}},
}
needs_avx2 = pytest.mark.skipif(not IS_SUPPORTED, reason="int8 needs AVX2")
both_back_ends = pytest.mark.parametrize(
    "precision", ["float32", pytest.param("int8", marks=needs_avx2)]
)


@pytest.fixture(autouse=True)
def float32_on_cpu(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setenv("PICTOLEX_DEVICE", "cpu")
    monkeypatch.setenv("PICTOLEX_PRECISION", "float32")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory: pytest.TempPathFactory) -> str:
    return write_tiny_model(tmp_path_factory.mktemp("model"))


def drawings(count: int) -> list[Image.Image]:
    random = np.random.default_rng(0)
    images = []
    for _ in range(count):
        image = Image.new("RGB", tuple(random.integers(150, 300, 2).tolist()), "white")
        for _ in range(6):
            centre, colour = random.integers(0, 200, 2), random.integers(0, 256, 3)
            ImageDraw.Draw(image).circle(centre.tolist(), 40, tuple(colour.tolist()))
        images.append(image)
    return images


def embedded(embedder: Embedder, images: list[Image.Image]) -> Floats:
    return embedder.embed([embedder.prepare(image) for image in images])


@torch.inference_mode()
def reference(model: str, images: list[Image.Image], texts=TEXTS) -> tuple[Floats, Floats]:
    network, _, transform = open_clip.create_model_and_transforms(model)
    tokens = open_clip.get_tokenizer(model)(texts)
    pixels = torch.stack([transform(image) for image in images])
    network.eval()
    return (
        network.encode_image(pixels, normalize=True).numpy(),
        network.encode_text(tokens, normalize=True).numpy(),
    )


def load_failure(model: str) -> str:
    with pytest.raises(ModelError) as caught:
        load_embedder(model)
    assert "\n" not in str(caught.value)
    return str(caught.value)


def test_importing_the_packages_loads_neither_torch_nor_pillow() -> None:
    script = (
        "import sys, engine.embed, engine.concreteness; print({'torch', 'PIL'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize("mode", ["shortest", "longest", "squash"])
@pytest.mark.parametrize("size", [(32, 32), (101, 67), (45, 200), (9, 14), (1001, 50), (3, 90)])
def test_framing_is_open_clips(mode: str, size: tuple[int, int]) -> None:
    noise = np.random.default_rng(0).integers(0, 256, (*size, 3), dtype=np.uint8)
    image = Image.fromarray(noise)
    transform = open_clip.image_transform(32, False, (0, 0, 0), (1, 1, 1), resize_mode=mode)
    expected = 255 * transform(image).permute(1, 2, 0).numpy()
    framed = Framing(32, mode, Image.Resampling.BICUBIC).apply(image)
    is_strip = mode == "shortest" and max(size) > 8 * min(size)
    np.testing.assert_allclose(framed, expected, atol=1.01 if is_strip else 0.01)


@pytest.mark.parametrize("mode", ["shortest", "squash"])
@pytest.mark.parametrize(
    ("shape", "filtering"),
    [((500, 701), "bicubic"), ((410, 903), "bilinear")],
)
def test_large_pictures_are_framed_to_within_two_levels(mode, shape, filtering) -> None:
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8))
    transform = open_clip.image_transform(
        224, False, (0, 0, 0), (1, 1, 1), resize_mode=mode, interpolation=filtering
    )
    errors = (
        Framing(224, mode, resampling(filtering)).apply(image)
        - 255 * transform(image).permute(1, 2, 0).numpy()
    )
    assert np.abs(errors).max() < 2.01
    assert np.abs(errors).mean() < 0.05


def test_a_tall_picture_is_narrowed_and_then_shortened() -> None:
    # Some releases of Pillow would take the passes in the other order, and round differently.
    image = Image.fromarray(np.random.default_rng(0).integers(0, 256, (896, 448, 3), np.uint8))
    expected = np.asarray(image.resize((224, 896)).resize((224, 448)))[112:336]
    framed = Framing(224, "shortest", Image.Resampling.BICUBIC).apply(image)
    np.testing.assert_allclose(framed.astype(int), expected, atol=1)


@pytest.mark.parametrize("size", [(65_535, 1), (1, 65_535)])
def test_a_thin_strip_is_cropped_before_it_is_enlarged(size: tuple[int, int]) -> None:
    # Enlarging first would take 70 GB.
    framed = Framing(512, "shortest", Image.Resampling.BICUBIC).apply(Image.new("RGB", size, "red"))
    np.testing.assert_array_equal(framed, np.broadcast_to([255, 0, 0], (512, 512, 3)))


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_float32_matches_open_clip(architecture: str, tmp_path: Path) -> None:
    model = write_tiny_model(tmp_path, **ARCHITECTURES[architecture])
    embedder, images = load_embedder(model), drawings(5)
    image_vectors, text_vectors = reference(model, images)
    np.testing.assert_allclose(embedded(embedder, images), image_vectors, atol=1e-5)
    np.testing.assert_allclose(load_text_encoder(model).embed(TEXTS), text_vectors, atol=1e-5)


@pytest.mark.parametrize(
    "precision", ["bfloat16", "float16", pytest.param("int8", marks=needs_avx2)]
)
def test_lower_precisions_stay_close(
    precision: str, tiny: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PICTOLEX_PRECISION", precision)
    embedder, images = load_embedder(tiny), drawings(5)
    errors = np.linalg.norm(embedded(embedder, images) - reference(tiny, images)[0], axis=1)
    assert embedder.description == f"cpu, {precision}"
    assert 1e-5 < errors.min() <= errors.max() < 0.03


@needs_avx2
@pytest.mark.parametrize(
    ("overrides", "is_plain"),
    [
        # More tokens, and wider heads, than one panel has columns.
        ({"vision_cfg": {**SMALL_VIT, "image_size": 72, "width": 192, "head_width": 96}}, True),
        ({"quick_gelu": False}, False),
        (ARCHITECTURES["mean pooling"], False),
    ],
)
def test_int8_suits_other_shapes_and_designs(overrides, is_plain, tmp_path, monkeypatch) -> None:
    monkeypatch.setenv("PICTOLEX_PRECISION", "int8")
    model, images = write_tiny_model(tmp_path, **overrides), drawings(3)
    embedder, (image_vectors, text_vectors) = load_embedder(model), reference(model, images)
    errors = np.linalg.norm(embedded(embedder, images) - image_vectors, axis=1)
    assert isinstance(embedder, Int8ClipEmbedder) == is_plain
    assert 1e-5 < errors.min() <= errors.max() < 0.03
    np.testing.assert_allclose(load_text_encoder(model).embed(TEXTS), text_vectors, atol=1e-5)


@pytest.mark.parametrize(
    ("cpu", "features"), [("haswell", "avx2,fma"), ("skylake-avx512", "avx512f,avx512bw")]
)
def test_int8_layers_are_right_without_vnni(cpu: str, features: str) -> None:
    if not set(features.split(",")) <= target_features():
        pytest.skip(f"this CPU lacks {features}")
    # Single spikes rotate into rows that are all at the limit, where 16-bit sums would saturate.
    script = """
import numpy as np
from engine.embed.int8.kernels import apply_layer, quantised_layer
random = np.random.default_rng(0)
weight, rows = (random.standard_normal((count, 96), np.float32) for count in (128, 13))
weight[:, ::32] = rows[:6, ::32] = 40
out, bias = np.ones((13, 128), np.float32), weight[:, 1].copy()
apply_layer(quantised_layer(weight, bias), rows, False, out, True)
sizes = np.outer(np.linalg.norm(rows, axis=1), np.linalg.norm(weight, axis=1))
print((np.abs(out - (rows @ weight.T + bias + 1)) / sizes).max())
"""
    target = {"NUMBA_CPU_NAME": cpu, "NUMBA_CPU_FEATURES": "+" + features.replace(",", ",+")}
    error = subprocess.check_output([sys.executable, "-c", script], env=os.environ | target)
    assert 0 < float(error) < 0.005


@both_back_ends
def test_a_vector_does_not_depend_on_its_batch(
    precision: str, tiny: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv("PICTOLEX_PRECISION", precision)
    embedder = load_embedder(tiny)
    images = drawings(embedder.batch_size + 3)
    alone = np.concatenate([embedded(embedder, [image]) for image in images])
    assert (embedded(embedder, images) * alone).sum(axis=1).min() > 0.99999


def test_shapes(tiny: str) -> None:
    embedder = load_embedder(tiny)
    pixels = embedder.prepare(drawings(1)[0])
    assert (embedder.dimension, embedder.input_size) == (TINY_DIMENSION, TINY_INPUT_SIZE)
    assert (pixels.shape, pixels.dtype) == ((TINY_INPUT_SIZE, TINY_INPUT_SIZE, 3), np.uint8)
    assert embedder.embed([pixels]).dtype == np.float32
    assert embedder.embed([]).shape == (0, TINY_DIMENSION)


def test_loading_leaves_torchs_thread_count_alone(tiny: str) -> None:
    before = torch.get_num_threads()
    embedded(load_embedder(tiny), drawings(4))
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(torch.get_num_threads).result() == torch.get_num_threads() == before


def test_the_default_model_is_faithful_at_its_automatic_precision(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.delenv("PICTOLEX_PRECISION")
    embedder, images = load_embedder(DEFAULT_MODEL), drawings(6)
    image_vectors, text_vectors = reference(DEFAULT_MODEL, images, [*TEXTS, *PROMPTS[::8]])
    assert (embedded(embedder, images) * image_vectors).sum(axis=1).mean() > 0.998
    found = load_text_encoder(DEFAULT_MODEL).embed([*TEXTS, *PROMPTS[::8]])
    np.testing.assert_allclose(found, text_vectors, atol=1e-5)
    with np.load(KEPT_PROMPTS) as kept:
        assert kept["texts"].tolist() == list(PROMPTS)
        np.testing.assert_allclose(kept["default"][::8], text_vectors[len(TEXTS) :], atol=1e-5)


@needs_avx2
def test_the_default_model_needs_no_torch_on_a_cpu(monkeypatch, tmp_path) -> None:
    monkeypatch.delenv("PICTOLEX_PRECISION")
    script = (
        "import sys, engine, ingest\n"
        "index = engine.Index('index')\n"
        "index.ingest(ingest.Folder('en'), 'en')\n"
        "print(index.info().concreteness_source, 'torch' in sys.modules)"
    )
    (tmp_path / "en/night").mkdir(parents=True)
    Image.new("RGB", (900, 600)).save(tmp_path / "en/night/1.png")
    here = os.environ | {"PYTHONPATH": str(Path.cwd())}
    said = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=here)
    assert said.split() == [b"prompts", b"False"]


@pytest.mark.parametrize(("native", "expected"), [(True, "bfloat16"), (False, "float32")])
def test_bfloat16_is_chosen_only_where_it_is_native(
    native: bool, expected: str, tiny: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.delenv("PICTOLEX_PRECISION")
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert load_embedder(tiny).description == f"cpu, {expected}"


def test_a_hugging_face_tokenizer_is_cleaned_cut_and_padded(tmp_path: Path) -> None:
    text_config = {
        **SMALL_TEXT,
        "hf_tokenizer_name": "owner/name",
        "tokenizer_kwargs": {"clean": "canonicalize"},
        "pool_type": "last",
    }
    model = write_tiny_model(tmp_path, text_cfg=text_config)
    assert load_text_encoder(model) is None

    tokenizer = Tokenizer(models.WordLevel({"?": 0, "a": 1, "cat": 2, "<pad>": 3}, "?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.add_special_tokens(["<pad>"])
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"pad_token": "<pad>"}))
    tokens = torch.tensor([[1, 2, 3, 3, 3, 3, 3, 3], [2] * 8])
    with torch.inference_mode():
        expected = open_clip.create_model(model).eval().encode_text(tokens, normalize=True)
    vectors = load_text_encoder(model).embed(["A CAT!", "cat " * 20])
    np.testing.assert_allclose(vectors, expected.numpy(), atol=1e-5)


def test_a_model_without_text_weights_still_embeds_images(tiny: str, tmp_path: Path) -> None:
    model = write_tiny_model(tmp_path)
    state = load_file(tmp_path / WEIGHTS)
    image_state = {name: state[name].clone() for name in state if name.startswith("visual.")}
    (tmp_path / WEIGHTS).unlink()
    torch.save(image_state, tmp_path / "open_clip_pytorch_model.bin")
    embedder, images = load_embedder(model), drawings(2)
    assert load_text_encoder(model) is None
    np.testing.assert_allclose(embedded(embedder, images), reference(tiny, images)[0], atol=1e-5)


def test_names_that_are_not_models_are_refused(tmp_path: Path) -> None:
    assert "not a model that can embed images" in load_failure("my-vectors")
    assert "no such folder" in load_failure(f"local-dir:{tmp_path}/absent")
    assert CONFIG in load_failure(f"local-dir:{tmp_path}")


@both_back_ends
def test_missing_weights_never_become_random_ones(precision, tmp_path, monkeypatch) -> None:
    monkeypatch.setenv("PICTOLEX_PRECISION", precision)
    model = write_tiny_model(tmp_path)
    state = {name: tensor.clone() for name, tensor in load_file(tmp_path / WEIGHTS).items()}
    del state["visual.proj"]
    save_file(state, tmp_path / WEIGHTS)
    assert "do not match" in load_failure(model)
    (tmp_path / WEIGHTS).write_bytes(b"cut short")
    assert model in load_failure(model)
    (tmp_path / WEIGHTS).unlink()
    assert "no weights" in load_failure(model)
    (tmp_path / CONFIG).write_text("{}")
    assert "model_cfg" in load_failure(model)


@both_back_ends
def test_broken_weights_give_an_error_and_not_nan(precision, tmp_path, monkeypatch) -> None:
    monkeypatch.setenv("PICTOLEX_PRECISION", precision)
    model = write_tiny_model(tmp_path)
    state = load_file(tmp_path / WEIGHTS)
    save_file({name: tensor * torch.nan for name, tensor in state.items()}, tmp_path / WEIGHTS)
    with pytest.raises(ModelError, match="non-finite"):
        embedded(load_embedder(model), drawings(1))


@pytest.mark.parametrize(
    ("variable", "value"),
    [("PICTOLEX_DEVICE", "abacus"), ("PICTOLEX_DEVICE", "cuda:99"), ("PICTOLEX_PRECISION", "int3")],
)
def test_bad_overrides_are_named(
    variable: str, value: str, tiny: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setenv(variable, value)
    assert f'{variable} is "{value}"' in load_failure(tiny)


@pytest.fixture
def empty_hub() -> Iterator[tuple[str, list[str]]]:
    """The address of a hub that has no models, and the paths asked of it."""
    requests: list[str] = []

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self) -> None:
            requests.append(self.path)
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.end_headers()

        do_GET = do_HEAD

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def test_the_hub_is_asked_only_for_what_is_not_cached(
    empty_hub: tuple[str, list[str]], tmp_path: Path
) -> None:
    address, requests = empty_hub
    repository, revision = tmp_path / "models--owner--cached", "0" * 40
    write_tiny_model(repository / "snapshots" / revision)
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(revision)
    script = (
        "from engine.embed import ModelError, load_embedder, load_text_encoder\n"
        "print(load_text_encoder('hf-hub:owner/cached').embed(['a']).shape)\n"
        "try: load_embedder('hf-hub:owner/absent')\n"
        "except ModelError as error: print(error)"
    )
    hub = {"HF_ENDPOINT": address, "HF_HUB_CACHE": str(tmp_path), "HF_HUB_OFFLINE": "0"}
    environment = {**os.environ, **hub, "HF_HOME": str(tmp_path), "no_proxy": "127.0.0.1"}
    result = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert result.stderr == ""
    assert result.stdout.startswith(f"(1, {TINY_DIMENSION})\n")
    assert "has no such model" in result.stdout
    assert requests == [f"/owner/absent/resolve/main/{CONFIG}"]
