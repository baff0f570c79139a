"""An OpenCLIP model's text tower, loaded without its image tower."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import torch
from open_clip.transformer import TextTransformer
from torch import nn

from engine.arrays import Floats
from engine.embed.clip.files import ClipFiles
from engine.embed.clip.tokenizer import Tokenize, load_tokenizer
from engine.embed.clip.towers import load_text_tower
from engine.embed.hardware import native_precision
from engine.embed.network_embedder import checked, loading
from engine.embed.torch_embedder import pooled
from engine.kernels.device import choose_device
from engine.progress import Progress, silent

STAGE = "Embedding texts"
# Attention grows with the square of a tree's size, so larger batches are no faster.
_BATCH = 64
# Fewer texts take moments in any precision, so they are given the exact one.
_MANY_TEXTS = 256


def load_clip_text(files: ClipFiles) -> "ClipTextEncoder | None":
    """None if the model has no text tower, or one whose tokenizer is not supported."""
    if not (config := files.settings.get("text_cfg")):
        return None
    with loading(files.model):
        tokenize = load_tokenizer(config, files)
        tower = tokenize and load_text_tower(files.settings, files.weights())
    if tokenize is None or tower is None:
        return None
    return ClipTextEncoder(files.model, files.settings["embed_dim"], tokenize, tower)


class ClipTextEncoder:
    """A `TextEncoder`."""

    def __init__(self, model: str, dimension: int, tokenize: Tokenize, tower: nn.Module) -> None:
        self._model, self.dimension, self._tokenize = model, dimension, tokenize
        self._device = choose_device()
        self._tower = tower.to(self._device)
        self._is_causal = (
            type(tower) is TextTransformer
            and tower.attn_mask is not None
            and tower.cls_emb is None
            and tower.pool_type == "argmax"
        )

    @torch.inference_mode()
    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        vectors = np.empty((len(texts), self.dimension), np.float32)
        order = sorted(range(len(texts)), key=texts.__getitem__)
        precision = native_precision(self._device) if len(texts) >= _MANY_TEXTS else "float32"
        kind = torch.device(self._device).type
        with torch.autocast(kind, getattr(torch, precision), enabled=precision != "float32"):
            for start in range(0, len(texts), _BATCH):
                progress(STAGE, start, len(texts))
                rows = order[start : start + _BATCH]
                tokens = self._tokenize([texts[row] for row in rows])
                vectors[rows] = self._run(tokens).float().cpu().numpy()
        progress(STAGE, len(texts), len(texts))
        return checked(vectors, self._model, "its text tower")

    def _run(self, tokens: torch.Tensor) -> torch.Tensor:
        if not self._is_causal:
            return pooled(self._tower(tokens.to(self._device)))
        tower = cast(TextTransformer, self._tower)
        ids, depths, mask, ends = (each.to(self._device) for each in _prefix_tree(tokens))
        states = tower.token_embedding(ids) + tower.positional_embedding[depths]
        last: torch.Tensor = tower.ln_final(tower.transformer(states[None], mask)[0, ends])
        if (projection := tower.text_projection) is None:
            return last
        return cast(
            torch.Tensor,
            projection(last) if isinstance(projection, nn.Linear) else last @ projection,
        )


def _prefix_tree(tokens: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """The texts as one sequence without padding, in which a shared opening appears once.

    In a causal tower a token sees only those before it, so "a photo of a" need not be worked out
    for each text. Returns each node's token and depth, the attention mask that shows a node only
    its own path, and each text's last node.
    """
    nodes: dict[tuple[int, ...], int] = {}
    paths = [
        [nodes.setdefault(tuple(row[: depth + 1]), len(nodes)) for depth in range(end + 1)]
        for row, end in zip(tokens.tolist(), tokens.argmax(dim=1).tolist(), strict=True)
    ]
    mask = np.full((len(nodes), len(nodes)), -np.inf, np.float32)
    for path in paths:
        mask[np.ix_(path, path)] = np.triu(np.full((len(path), len(path)), -np.inf), 1)
    return (
        torch.tensor([prefix[-1] for prefix in nodes]),
        torch.tensor([len(prefix) - 1 for prefix in nodes]),
        torch.from_numpy(mask),
        torch.tensor([path[-1] for path in paths]),
    )
