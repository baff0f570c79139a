"""Names of embedding models."""

from pathlib import Path

MODEL_PRESETS = {
    "default": "hf-hub:timm/vit_base_patch32_clip_224.openai",
    "accurate": "hf-hub:timm/ViT-B-16-SigLIP2",
}
DEFAULT_MODEL = MODEL_PRESETS["default"]
LOCAL_PREFIX = "local-dir:"
OPEN_CLIP_PREFIXES = ("hf-hub:", LOCAL_PREFIX)


def resolve_model(name: str) -> str:
    """The name a manifest records: a preset becomes its model, any other name stays."""
    name = name.strip()
    if name.startswith(LOCAL_PREFIX):
        return f"{LOCAL_PREFIX}{Path(name.removeprefix(LOCAL_PREFIX)).expanduser().resolve()}"
    return MODEL_PRESETS.get(name, name)


def is_open_clip(model: str) -> bool:
    """Whether a resolved name is a loadable model, and not just a label on vectors."""
    return model.startswith(OPEN_CLIP_PREFIXES)
