"""A picture as a JPEG for print."""

import io

from PIL import Image

from engine.embed.images.decode import decode_image

QUALITY = 88


def print_copy(data: bytes, side: int) -> bytes:
    """Upright, in sRGB and at most `side` pixels each way. It says nothing of camera or place."""
    image = decode_image(data, (side + 1) // 2)
    image.thumbnail((side, side), Image.Resampling.LANCZOS)
    # A copy, since an opened WebP file needs its own `info` to load.
    image = image.copy()
    image.info = {}
    encoded = io.BytesIO()
    image.save(encoded, "JPEG", quality=QUALITY, optimize=True)
    return encoded.getvalue()


def fitted(jpeg: bytes, side: int) -> bytes:
    """One of the index's own copies. It is encoded again only if it is too large."""
    return jpeg if max(decode_image(jpeg, side).size) <= side else print_copy(jpeg, side)
