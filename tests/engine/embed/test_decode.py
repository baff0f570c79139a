"""Decoding, checked against pictures whose right answer is known by construction."""

import io
import os
import struct
import subprocess
import sys
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from PIL import Image, ImageOps

from engine.embed.images.decode import (
    MAX_IMAGE_BYTES,
    MAX_IMAGE_SIDE,
    THUMBNAIL_SIDE,
    decode_image,
    make_thumbnail,
    read_image_file,
)
from index_config.errors import UnreadableImageError

SIZE = 224
FORMATS = ["JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "BMP", "TIFF", "JPEG2000", "PPM"]

# pytest resets the filters that the decoder sets; one test checks them in a process of its own.
pytestmark = pytest.mark.filterwarnings(
    "ignore::UserWarning", "ignore::PIL.Image.DecompressionBombWarning"
)


def picture(width: int = 96, height: int = 64) -> Image.Image:
    """Smooth, and unlike any turn or mirror image of itself."""
    corners = np.random.default_rng(0).integers(0, 256, (3, 4, 3), dtype=np.uint8)
    return Image.fromarray(corners).resize((width, height), Image.Resampling.BICUBIC)


def encoded(image: Image.Image, format: str, **options: Any) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, format, **options)
    return buffer.getvalue()


def difference(first: Image.Image, second: Image.Image) -> float:
    assert (first.mode, first.size) == (second.mode, second.size)
    return float(np.abs(np.asarray(first, float) - np.asarray(second, float)).mean())


def refusal(data: bytes) -> str:
    with pytest.raises(UnreadableImageError) as caught:
        decode_image(data, SIZE)
    return caught.value.cause


def png_claiming(width: int, height: int) -> bytes:
    data = encoded(picture(), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_decodes(format: str) -> None:
    assert difference(decode_image(encoded(picture(), format), SIZE), picture()) < 6


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_file_is_refused(format: str, capfd: pytest.CaptureFixture[str]) -> None:
    data = encoded(picture(400, 300), format)
    assert refusal(data[: len(data) * 2 // 3]) == "damaged image"
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize("format", FORMATS)
def test_corrupt_bytes_decode_or_are_refused_quietly(
    format: str, capfd: pytest.CaptureFixture[str]
) -> None:
    options = {"compression": "tiff_lzw"} if format == "TIFF" else {}
    intact = np.frombuffer(encoded(picture(), format, **options), np.uint8)
    random = np.random.default_rng(0)
    for _ in range(25):
        data = intact.copy()
        data[random.integers(0, len(data), 4)] = random.integers(0, 256, 4)
        try:
            assert decode_image(data.tobytes(), SIZE).mode == "RGB"
        except UnreadableImageError as error:
            assert "\n" not in str(error)
    assert capfd.readouterr().err == ""


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty file"),
        (b"x", "not an image"),
        (b"<!DOCTYPE html><title>404</title>", "not an image"),
        (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not an image"),
        (encoded(picture(), "EPS"), "not an image"),
        (png_claiming(12_000, 12_000), "image too large"),
        (png_claiming(60_000, 60_000), "image too large"),
        (png_claiming(MAX_IMAGE_SIDE + 1, 1), "image too large"),
    ],
    ids=["empty", "one byte", "html", "svg", "eps", "many pixels", "very many pixels", "long side"],
)
def test_refusals_name_their_cause(data: bytes, cause: str) -> None:
    assert refusal(data) == cause


def test_too_many_bytes_are_refused() -> None:
    assert refusal(encoded(picture(), "PNG").ljust(MAX_IMAGE_BYTES + 1)) == "image too large"


@pytest.mark.parametrize(
    ("mode", "colour", "options", "expected"),
    [
        ("RGBA", (0, 0, 0, 0), {}, (255, 255, 255)),
        ("RGBA", (255, 0, 0, 102), {}, (255, 153, 153)),
        ("LA", (0, 51), {}, (204, 204, 204)),
        ("P", (10, 20, 30), {}, (10, 20, 30)),
        ("P", (10, 20, 30), {"transparency": 0}, (255, 255, 255)),
        ("RGB", (1, 2, 3), {"transparency": (1, 2, 3)}, (255, 255, 255)),
        ("1", 1, {}, (255, 255, 255)),
        ("I;16", 100 * 257, {}, (100, 100, 100)),
        ("I;16", 200, {}, (1, 1, 1)),
        ("I;16", 7, {"transparency": 7}, (255, 255, 255)),
    ],
)
def test_png_modes_become_rgb_on_white(
    mode: str, colour: Any, options: dict[str, Any], expected: tuple[int, int, int]
) -> None:
    data = encoded(Image.new(mode, (4, 4), colour), "PNG", **options)
    assert decode_image(data, SIZE).getpixel((0, 0)) == expected


@pytest.mark.parametrize(("mode", "level"), [("F", 0.4), ("F", 102.0), ("I", 102 * 257)])
def test_deep_grey_is_scaled(mode: str, level: float) -> None:
    data = encoded(Image.new(mode, (4, 4), level), "TIFF")
    assert decode_image(data, SIZE).getpixel((0, 0)) == (102, 102, 102)


def test_cmyk_keeps_its_colours() -> None:
    assert difference(decode_image(encoded(picture().convert("CMYK"), "JPEG"), SIZE), picture()) < 3


@pytest.mark.parametrize("format", ["GIF", "PNG", "WEBP"])
def test_an_animation_gives_its_first_frame(format: str) -> None:
    data = encoded(picture(), format, save_all=True, append_images=[ImageOps.invert(picture())])
    assert difference(decode_image(data, SIZE), picture()) < 6


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_rotation_is_obeyed_once(format: str, orientation: int) -> None:
    stored = picture()
    stored.getexif()[0x0112] = orientation
    data = encoded(picture(), format, exif=stored.getexif().tobytes())
    assert difference(decode_image(data, SIZE), ImageOps.exif_transpose(stored)) < 6


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("exif", [b"Exif\0\0garbage!", b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01"])
def test_broken_exif_keeps_the_image(format: str, exif: bytes) -> None:
    assert difference(decode_image(encoded(picture(), format, exif=exif), SIZE), picture()) < 6


def test_flawed_files_print_no_warnings() -> None:
    files = [
        encoded(picture(), "JPEG", exif=b"Exif\0\0II*\0\x08\0\0\0\xff\xff\x12\x01"),
        png_claiming(12_000, 12_000),
    ]
    script = (
        "import sys\n"
        "from engine.embed.images.decode import UnreadableImageError, decode_image\n"
        "try: print(decode_image(sys.stdin.buffer.read(), 224).mode)\n"
        "except UnreadableImageError as error: print(error.cause)"
    )
    for data, expected in zip(files, [b"RGB", b"image too large"], strict=True):
        result = subprocess.run([sys.executable, "-c", script], input=data, capture_output=True)
        assert (result.stdout.strip(), result.stderr) == (expected, b"")


def test_a_big_jpeg_is_decoded_small_and_faithfully() -> None:
    original = picture(3000, 2000)
    decoded = decode_image(encoded(original, "JPEG", quality=95), SIZE)
    assert decoded.size == (750, 500)
    assert difference(decoded, original.resize(decoded.size)) < 1.5


def test_threads_agree_with_one_thread() -> None:
    files = [encoded(picture(), format) for format in FORMATS] * 4
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda data: decode_image(data, SIZE).tobytes(), files))
    assert together == [decode_image(data, SIZE).tobytes() for data in files]


def test_files_are_read_or_refused(tmp_path: Path) -> None:
    (tmp_path / "good").write_bytes(b"contents")
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(MAX_IMAGE_BYTES + 1)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    assert read_image_file(tmp_path / "good") == b"contents"
    for name, cause in {
        "absent": "file not found",
        "good/below": "file not found",
        "huge": "image too large",
        "pipe": "unreadable file",
        "loop": "unreadable file",
        ".": "unreadable file",
        "nul\0": "unreadable file",
    }.items():
        with pytest.raises(UnreadableImageError) as caught:
            read_image_file(tmp_path / name)
        assert caught.value.cause == cause


@pytest.mark.parametrize(
    ("size", "expected"),
    [((640, 480), (THUMBNAIL_SIDE, 96)), ((5000, 2), (THUMBNAIL_SIDE, 1)), ((30, 20), (30, 20))],
)
def test_thumbnails_are_small_likenesses(size: tuple[int, int], expected: tuple[int, int]) -> None:
    original = picture(*size)
    original.info["comment"] = b"x" * 50_000
    thumbnail = make_thumbnail(original)
    assert len(thumbnail) < 4096
    assert difference(Image.open(io.BytesIO(thumbnail)), original.resize(expected)) < 8
