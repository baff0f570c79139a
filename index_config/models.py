"""Names of embedding models."""

MODEL_PRESETS = {
    "default": "hf-hub:timm/vit_base_patch32_clip_224.openai",
    "accurate": "hf-hub:timm/ViT-B-16-SigLIP2",
}
DEFAULT_MODEL = MODEL_PRESETS["default"]
OPEN_CLIP_PREFIXES = ("hf-hub:", "local-dir:")


def resolve_model(name: str) -> str:
    """The name a manifest records: a preset becomes its model, any other name stays."""
    return MODEL_PRESETS.get(name.strip(), name.strip())


def is_open_clip(model: str) -> bool:
    """Whether a resolved name is a loadable model, and not just a label on vectors."""
    return model.startswith(OPEN_CLIP_PREFIXES)
