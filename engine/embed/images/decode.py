"""From the bytes of an image file to upright RGB pixels. Every function is thread-safe."""

import ctypes
import io
import logging
import stat
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError, _imaging

from engine.embed.images.code_points import CodePoints, code_points, from_code_points
from engine.embed.images.profiles import in_srgb
from index_config.errors import UnreadableImageError

MAX_IMAGE_BYTES = 64 * 2**20
MAX_IMAGE_PIXELS = 120_000_000
# Resampling needs memory in proportion to the longest side, however few pixels there are.
MAX_IMAGE_SIDE = 65_535
THUMBNAIL_SIDE = 128

# Listed so that no file reaches a decoder that runs another program, as EPS does.
_FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "AVIF", "HEIF", "BMP", "TIFF", "ICO", "JPEG2000", "PPM")
# A JPEG decoded at a reduced scale keeps this many times the pixels a side that the model sees.
_DRAFT_MARGIN = 2
_SAMPLES_A_SIDE = 3
_PIXELS_WORTH_FILTERING = range(100_000, 800_000)
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PNG_TEXT = (b"tEXt", b"zTXt", b"iTXt")
_UPRIGHTING = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def _silence_decoders() -> None:
    """Decoders complain on stderr of flaws that this module tolerates, or reports as errors."""
    # Set once and for all, because `catch_warnings` is not thread-safe.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    logging.getLogger("PIL").addHandler(logging.NullHandler())
    # libtiff prints from C. Its switch is out of reach where Pillow links it statically.
    with suppress(AttributeError, OSError):
        ctypes.CDLL(_imaging.__file__).TIFFSetErrorHandler(None)


pillow_heif.register_heif_opener()
_silence_decoders()
# Pillow's own limit, which also bounds a colour profile, is less than printers' profiles take.
PngImagePlugin.MAX_TEXT_CHUNK = max(PngImagePlugin.MAX_TEXT_CHUNK, 16 * 2**20)


def read_image_file(path: Path) -> bytes:
    """The contents of a regular file of at most `MAX_IMAGE_BYTES`."""
    try:
        status = path.stat()
        # Opening a pipe would wait for ever, and a device may never end.
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableImageError("unreadable file", "not a regular file")
        _check_byte_count(status.st_size)
        with path.open("rb") as file:
            return file.read(status.st_size)
    except (FileNotFoundError, NotADirectoryError) as error:
        raise UnreadableImageError("file not found") from error
    except OSError as error:
        raise UnreadableImageError("unreadable file", error.strerror or "") from error
    except ValueError as error:
        raise UnreadableImageError("unreadable file", "invalid file name") from error


def decode_image(data: bytes, size: int) -> Image.Image:
    """The first frame, upright, in sRGB on white. `size` is the side that the model sees."""
    if not data:
        raise UnreadableImageError("empty file")
    _check_byte_count(len(data))
    try:
        image = _load(data, size)
        turn = _uprighting_turn(image)
        flat = _rgb_on_white(image, code_points(image, data))
        return flat if turn is None else flat.transpose(turn)
    except UnreadableImageError:
        raise
    except UnidentifiedImageError as error:
        cause = "damaged image" if _has_image_signature(data) else "not an image"
        raise UnreadableImageError(cause) from error
    except (Image.DecompressionBombError, MemoryError) as error:
        raise UnreadableImageError("image too large", "too many pixels") from error
    except Exception as error:  # Decoders raise a dozen unrelated types on bad bytes.
        raise UnreadableImageError("damaged image", " ".join(str(error).split())) from error


def make_thumbnail(image: Image.Image) -> bytes:
    """A JPEG of a decoded image, at most `THUMBNAIL_SIDE` pixels a side."""
    scale = min(1.0, THUMBNAIL_SIDE / max(image.size))
    size = (max(1, round(image.width * scale)), max(1, round(image.height * scale)))
    if image.mode == "RGB" and image.width * image.height in _PIXELS_WORTH_FILTERING:
        from engine.embed.images.resize import resized

        across, down = ((length, 0, length) for length in size)
        small = Image.fromarray(resized(image, across, down, is_cubic=False))
    elif min(image.size) > THUMBNAIL_SIDE * _SAMPLES_A_SIDE:
        # A few samples for each pixel look as good as all of them, and spare a pass over the image.
        sampled = (size[0] * _SAMPLES_A_SIDE, size[1] * _SAMPLES_A_SIDE)
        small = image.resize(sampled, Image.Resampling.NEAREST).reduce(_SAMPLES_A_SIDE)
    else:
        small = image.resize(size, Image.Resampling.BILINEAR)
    small.info = {}  # The encoder would copy the original's comment, of any length.
    encoded = io.BytesIO()
    small.save(encoded, "JPEG", quality=70, optimize=True)
    return encoded.getvalue()


def _load(data: bytes, size: int) -> Image.Image:
    try:
        image = Image.open(io.BytesIO(data), formats=_FORMATS)
        _check_dimensions(*image.size)
        image.draft(None, (size * _DRAFT_MARGIN, size * _DRAFT_MARGIN))
        image.load()
    except (ValueError, SyntaxError, OSError):
        # Pillow refuses a whole PNG for a text or a profile that is too long, or broken.
        for kinds in (_PNG_TEXT, (b"iCCP",)) if data.startswith(_PNG_SIGNATURE) else ():
            if len(rest := _without_chunks(data, kinds)) < len(data):
                return _load(rest, size)
        raise
    return image


def _without_chunks(png: bytes, kinds: tuple[bytes, ...]) -> bytes:
    start, kept = len(_PNG_SIGNATURE), bytearray(_PNG_SIGNATURE)
    while start < len(png):
        # Its length, its kind and its checksum take four bytes each.
        stop = start + 12 + int.from_bytes(png[start : start + 4])
        if png[start + 4 : start + 8] not in kinds:
            kept += png[start:stop]
        start = stop
    return bytes(kept)


def _check_byte_count(count: int) -> None:
    if count > MAX_IMAGE_BYTES:
        raise UnreadableImageError("image too large", f"over {MAX_IMAGE_BYTES // 2**20} MiB")


def _check_dimensions(width: int, height: int) -> None:
    if width * height > MAX_IMAGE_PIXELS or max(width, height) > MAX_IMAGE_SIDE:
        raise UnreadableImageError("image too large", f"{width} x {height} pixels")


def _has_image_signature(data: bytes) -> bool:
    checks = (Image.OPEN[name][1] for name in _FORMATS if name in Image.OPEN)
    return any(check is not None and check(data[:16]) is True for check in checks)


def _uprighting_turn(image: Image.Image) -> Image.Transpose | None:
    try:
        return _UPRIGHTING.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Broken EXIF is common, and the pixels are still good.
        return None


def _rgb_on_white(image: Image.Image, stated: CodePoints | None) -> Image.Image:
    profile = image.info.get("icc_profile")
    if image.mode == "F" or image.mode.startswith("I"):
        image = _eight_bit_grey(image)
    image = from_code_points(image, stated) if stated and not profile else in_srgb(image, profile)
    if not image.has_transparency_data:
        return image if image.mode == "RGB" else image.convert("RGB")
    layer = image if image.mode == "RGBA" else image.convert("RGBA")
    page = Image.new("RGB", image.size, "white")
    page.paste(layer, mask=layer)
    return page


def _eight_bit_grey(image: Image.Image) -> Image.Image:
    """Pillow's own conversion clips at 255, which turns a 16-bit picture white."""
    levels = np.nan_to_num(np.array(image, dtype=np.float32), copy=False, posinf=0, neginf=0)
    transparent = levels == image.info.get("transparency", np.nan)
    # Float and 32-bit files state no range: take the smallest usual one that holds their values.
    usual_whites = {"F": (1, 255, 65_535), "I": (255, 65_535)}.get(image.mode, (65_535,))
    brightest = float(levels.max())
    white = next((level for level in usual_whites if level >= brightest), brightest)
    levels *= 255 / white
    levels[transparent] = 255
    return Image.fromarray(levels.clip(0, 255, out=levels).round(out=levels).astype(np.uint8))
