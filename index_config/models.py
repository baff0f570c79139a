"""Names of embedding models."""

import re
from pathlib import Path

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


def resolve_model(name: str) -> str:
    """The name a manifest records: a preset becomes its model, any other name stays."""
    name = name.strip()
    if name.startswith(LOCAL_PREFIX):
        return f"{LOCAL_PREFIX}{Path(name.removeprefix(LOCAL_PREFIX)).expanduser().resolve()}"
    return MODEL_PRESETS.get(name, name)


def is_open_clip(model: str) -> bool:
    return model.startswith(OPEN_CLIP_PREFIXES)


def sift_codewords(model: str) -> int | None:
    """The size of the codebook, if this names a SIFT model."""
    found = re.fullmatch(r"sift(?::([0-9]{1,9}))?", model)
    return int(found[1] or USUAL_CODEWORDS) if found else None
