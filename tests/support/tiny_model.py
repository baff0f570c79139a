"""A real OpenCLIP model, small enough to load and run in milliseconds."""

import json
from pathlib import Path
from typing import Any

TINY_DIMENSION = 32
TINY_INPUT_SIZE = 32


def write_tiny_model(folder: Path, **overrides: Any) -> str:
    """Save a seeded, untrained model with a text tower, and return its `local-dir:` name.

    `overrides` replace entries of OpenCLIP's `model_cfg`.
    """
    import open_clip
    import torch
    from safetensors.torch import save_file

    config = {
        "embed_dim": TINY_DIMENSION,
        "quick_gelu": True,
        "vision_cfg": {
            "image_size": TINY_INPUT_SIZE,
            "patch_size": 8,
            "width": 64,
            "head_width": 32,
            "layers": 2,
        },
        "text_cfg": {"context_length": 24, "width": 16, "heads": 2, "layers": 1},
        **overrides,
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "open_clip_config.json").write_text(json.dumps({"model_cfg": config}))
    architecture = open_clip.CustomTextCLIP if config.pop("custom_text", False) else open_clip.CLIP
    with torch.random.fork_rng(devices=[]), torch.no_grad():
        torch.manual_seed(0)
        model = architecture(**config)
        # Biases start at zero and gains at one, which would hide mistakes in handling them.
        for parameter in model.parameters():
            if parameter.ndim == 1:
                parameter.add_(0.02 * torch.randn_like(parameter))
    save_file(model.state_dict(), folder / "open_clip_model.safetensors")
    return f"local-dir:{folder}"
