"""Names of embedding models."""

import re
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

MODEL_PRESETS = {
    "default": "hf-hub:timm/vit_base_patch32_clip_224.openai",
    "accurate": "hf-hub:timm/ViT-B-16-SigLIP2",
}
DEFAULT_MODEL = MODEL_PRESETS["default"]
LOCAL_PREFIX, TIMM_PREFIX = "local-dir:", "timm:"
OPEN_CLIP_PREFIXES = ("hf-hub:", LOCAL_PREFIX)
COLOUR_MODELS = ("colour", "color")
USUAL_CODEWORDS = 1000
MODEL_CHOICES = (
    f"{', '.join(MODEL_PRESETS)}, hf-hub:OWNER/NAME, local-dir:FOLDER, timm:NAME, colour, "
    "sift or sift:CODEWORDS"
)


class Pin(NamedTuple):
    """A commit on the hub, and the digest that an index records for the weights there."""

    revision: str
    weights: str


PINS = {
    DEFAULT_MODEL: Pin(
        "a6f597a30f7b82c51704746581f9a4e41421e878", "f5f0f629430b2a1b73495c1f807b9b5a"
    ),
    MODEL_PRESETS["accurate"]: Pin(
        "eee10eff6dd8cabae2d7f379d4e8cfcd352030aa", "7c3b2ec93fd8b893dcac89bafb69148d"
    ),
}


def resolve_model(name: str) -> str:
    """The name a manifest records: a preset becomes its model, any other name stays."""
    name = name.strip()
    if name.startswith(LOCAL_PREFIX):
        return f"{LOCAL_PREFIX}{Path(name.removeprefix(LOCAL_PREFIX)).expanduser().resolve()}"
    return MODEL_PRESETS.get(name, name)


def public_name(model: str) -> str:
    """The name for files that others will see, in which a folder's path gives way to its name."""
    if model.startswith(LOCAL_PREFIX):
        return f"local:{PureWindowsPath(model.removeprefix(LOCAL_PREFIX)).name}"
    return model


def is_built_in(model: str) -> bool:
    """Whether Pictolex would load something by this name, which is otherwise a mere label."""
    return (
        model.startswith((*OPEN_CLIP_PREFIXES, TIMM_PREFIX))
        or model in (*MODEL_PRESETS, *COLOUR_MODELS)
        or sift_codewords(model) is not None
    )


def is_open_clip(model: str) -> bool:
    return model.startswith(OPEN_CLIP_PREFIXES)


def sift_codewords(model: str) -> int | None:
    """The size of the codebook, if this names a SIFT model."""
    found = re.fullmatch(r"sift(?::([0-9]{1,9}))?", model)
    return int(found[1] or USUAL_CODEWORDS) if found else None
