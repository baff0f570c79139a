"""Colour profiles. Models learnt from sRGB, and other spaces' numbers mean other colours."""

import io
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

# The mode in which a profile of each colour space takes pixels, and the modes that it can describe.
_SPACES = {
    "RGB": ("RGB", {"RGB", "RGBA", "RGBX", "P", "PA", "L", "LA"}),
    "GRAY": ("L", {"L", "LA"}),
    "CMYK": ("CMYK", {"CMYK"}),
}
# The many profiles that call themselves sRGB differ from each other by up to this many levels.
_UNSEEN_LEVELS = 2


def in_srgb(image: Image.Image, profile: object) -> Image.Image:
    """The image, with any transparency. A broken or unsuitable profile is ignored."""
    transform = _transform(profile, image.mode) if profile and isinstance(profile, bytes) else None
    if transform is None:
        return image
    if not image.has_transparency_data:
        return transform.apply(_as_input(image, transform))
    layer = image.convert("RGBA")
    converted = transform.apply(_as_input(layer, transform))
    converted.putalpha(layer.getchannel("A"))
    return converted


def _as_input(image: Image.Image, transform: ImageCms.ImageCmsTransform) -> Image.Image:
    return image if image.mode == transform.input_mode else image.convert(transform.input_mode)


@lru_cache(16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    """None if there is nothing to be done. A collection has few profiles, and many pictures."""
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        taken, described = _SPACES[source.profile.xcolor_space.strip()]
        if mode not in described:
            return None
        transform = ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), taken, "RGB")
    except (ImageCms.PyCMSError, OSError, KeyError, ValueError):
        return None
    levels = np.arange(0, 256, 51, dtype=np.uint8)
    colours = np.stack(np.meshgrid(levels, levels, levels), axis=-1).reshape(1, -1, 3)
    chart = Image.fromarray(colours).convert(taken)
    changes = np.asarray(transform.apply(chart), np.int16) - np.asarray(chart.convert("RGB"))
    return transform if np.abs(changes).max() > _UNSEEN_LEVELS else None
