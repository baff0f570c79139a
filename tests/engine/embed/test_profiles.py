"""Colour profiles, made here from the ICC specification and checked against colorimetry."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, PngImagePlugin

from engine.embed.images.decode import decode_image
from engine.embed.images.profiles import in_srgb
from index_config.errors import UnreadableImageError

# From linear light to XYZ under D50, as the two standards give them.
PROPHOTO = np.array([[0.7977, 0.1352, 0.0313], [0.2880, 0.7119, 0.0001], [0, 0, 0.8249]])
SRGB = np.array([[0.4361, 0.3851, 0.1431], [0.2225, 0.7169, 0.0606], [0.0139, 0.0971, 0.7141]])
D50 = (0.9642, 1, 0.8249)
RED = (200, 40, 40)


def fixed(numbers):
    return b"".join(struct.pack(">i", round(number * 65536)) for number in numbers)


def profile(kind, space, connection, tags):
    tags = {b"wtpt": b"XYZ \0\0\0\0" + fixed(D50), **tags}
    table, body = struct.pack(">I", len(tags)), b""
    for name, data in tags.items():
        table += name + struct.pack(">II", 132 + 12 * len(tags) + len(body), len(data))
        body += data + bytes(-len(data) % 4)
    head = (
        struct.pack(">I4xI", 128 + len(table) + len(body), 0x02100000) + kind + space + connection
    )
    return (head + bytes(12) + b"acsp" + bytes(28) + fixed(D50)).ljust(128, b"\0") + table + body


def gamma(power):
    return b"curv\0\0\0\0" + struct.pack(">IH", 1, round(power * 256))


def prophoto(padding=0):
    tags = {b"zzzz": b"data" + bytes(4 + padding)}
    for name, primary in zip((b"r", b"g", b"b"), PROPHOTO.T, strict=True):
        tags |= {name + b"XYZ": b"XYZ \0\0\0\0" + fixed(primary), name + b"TRC": gamma(1.8)}
    return profile(b"mntr", b"RGB ", b"XYZ ", tags)


def as_prophoto(colour):
    light = ((np.array(colour) / 255 + 0.055) / 1.055) ** 2.4
    levels = 255 * np.linalg.solve(PROPHOTO, SRGB @ light) ** (1 / 1.8)
    return tuple(levels.round().astype(int).tolist())


def saved(image, format="PNG", **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def seen(data, at=(0, 0)):
    return decode_image(data, 32).getpixel(at)


def with_chunk(png, kind, data, after_pixels=False):
    chunk = struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    at = len(png) - 12 if after_pixels else 33
    return png[:at] + chunk + png[at:]


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
def test_a_wide_gamut_red_is_seen_as_that_red(format):
    image = Image.new("RGB", (64, 64), as_prophoto(RED))
    options = {} if format == "TIFF" else {"quality": 100}
    assert seen(saved(image, format, icc_profile=prophoto(), **options)) == pytest.approx(
        RED, abs=5
    )


def with_code_points(image, format, primaries, transfer):
    if format == "PNG":
        return with_chunk(saved(image), b"cICP", bytes([primaries, transfer, 0, 1]))
    if format == "HEIF":
        stated = {"color_primaries": primaries, "transfer_characteristics": transfer}
        return saved(image, format, quality=100, matrix_coefficients=6, full_range_flag=1, **stated)
    head, _, rest = saved(image, format, quality=100).partition(b"colrnclx")
    return head + b"colrnclx" + struct.pack(">HH", primaries, transfer) + rest[4:]


@pytest.mark.parametrize("format", ["PNG", "HEIF", "AVIF"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "stored", "expected"),
    [
        # The reds follow from published matrices. ITU-R BT.2408 puts a grey card at a level of 38%.
        (12, 13, (184, 57, 49), RED),
        (9, 13, (164, 70, 48), RED),
        (9, 16, (97,) * 3, (100,) * 3),
        (9, 18, (97,) * 3, (118,) * 3),
        (1, 8, (128,) * 3, (188,) * 3),
        (1, 13, RED, RED),
        (2, 2, RED, RED),
    ],
    ids=["Display P3", "BT.2020", "PQ", "HLG", "linear", "sRGB", "unspecified"],
)
def test_colour_stated_without_a_profile_is_applied(format, primaries, transfer, stored, expected):
    data = with_code_points(Image.new("RGB", (64, 64), stored), format, primaries, transfer)
    assert seen(data) == pytest.approx(expected, abs=4)


def test_stated_colour_keeps_transparency():
    clear = Image.new("RGBA", (8, 8), (9, 9, 9, 0))
    assert seen(with_code_points(clear, "PNG", 12, 13)) == (255, 255, 255)


@pytest.mark.parametrize("mode", ["RGBA", "P", "RGB"])
def test_transparency_stays_white(mode):
    image = Image.new("RGBA", (2, 1), (*as_prophoto(RED), 255))
    image.putpixel((1, 0), (1, 2, 3, 0))
    image = image.quantize(2) if mode == "P" else image.convert(mode)
    options = {"transparency": (1, 2, 3)} if mode == "RGB" else {}
    data = saved(image, icc_profile=prophoto(), **options)
    assert seen(data) == pytest.approx(RED, abs=3)
    assert seen(data, (1, 0)) == (255, 255, 255)


@pytest.mark.parametrize(("mode", "level"), [("L", 128), ("LA", (128, 255)), ("I;16", 128 * 257)])
def test_a_linear_grey_is_lightened(mode, level):
    linear = profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": gamma(1)})
    # Half of white's light is level 188 in sRGB.
    data = saved(Image.new(mode, (8, 8), level), icc_profile=linear)
    assert seen(data) == pytest.approx((188,) * 3, abs=2)


@pytest.mark.parametrize("format", ["JPEG", "TIFF"])
def test_inks_are_seen_as_the_press_prints_them(format):
    # On this synthetic press paper is white, K is black, and any other ink is a grey of L* 50.
    ramp, identity = bytes(range(256)), fixed(np.eye(3).ravel())
    corners = bytes([255, 128, 128, 0, 128, 128] + [128, 128, 128, 0, 128, 128] * 7)
    table = b"mft1\0\0\0\0\x04\x03\x02\0" + identity + ramp * 4 + corners + ramp * 3
    press = profile(b"prtr", b"CMYK", b"Lab ", {b"A2B0": table})
    data = saved(Image.new("CMYK", (16, 16), (255, 0, 0, 0)), format, icc_profile=press)
    assert seen(data) == pytest.approx((119,) * 3, abs=3)


def test_srgb_costs_no_pass_over_the_pixels():
    image = Image.new("RGB", (8, 8), RED)
    assert (
        in_srgb(image, ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()) is image
    )


@pytest.mark.parametrize(
    "broken",
    [
        b"not a profile",
        prophoto()[:200],
        profile(b"mntr", b"GRAY", b"XYZ ", {b"kTRC": gamma(1)}),
        profile(b"mntr", b"\xff\xfe\0\0", b"XYZ ", {}),
    ],
    ids=["text", "cut", "of another space", "of no space"],
)
def test_a_broken_profile_keeps_the_picture(broken):
    assert seen(saved(Image.new("RGB", (8, 8), RED), icc_profile=broken)) == RED


def test_a_large_png_profile_is_applied():
    data = saved(Image.new("RGB", (8, 8), as_prophoto(RED)), icc_profile=prophoto(2 * 2**20))
    assert seen(data) == pytest.approx(RED, abs=3)


@pytest.mark.parametrize("after_pixels", [False, True])
def test_no_text_or_profile_makes_a_png_damaged(after_pixels):
    png = saved(Image.new("RGB", (8, 8), as_prophoto(RED)), icc_profile=prophoto())
    endless = b"note\0\0" + zlib.compress(bytes(PngImagePlugin.MAX_TEXT_CHUNK + 2**20), 1)
    assert seen(with_chunk(png, b"zTXt", endless, after_pixels)) == pytest.approx(RED, abs=3)
    plain = saved(Image.new("RGB", (8, 8), RED))
    for data in (endless, b"name\0\x07unknown compression", b"cut"):
        assert seen(with_chunk(plain, b"iCCP", data, after_pixels)) == RED
    with pytest.raises(UnreadableImageError, match="damaged"):
        seen(with_chunk(plain, b"zTXt", endless)[:-30])
