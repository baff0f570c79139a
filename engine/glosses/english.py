"""The English list that ships with the package. benchmarks/glosses/build.py writes its files."""

import re
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from engine.arrays import Floats, unit_rows
from engine.glosses.names import Encoder, Names
from engine.npz import unbundle
from engine.progress import Progress, silent
from index_config.models import MODEL_PRESETS

DATA = Path(__file__).with_name("data")
LIST = DATA / "english.npz"
# More prompts gain about a point, which is worth their time only where the text tower is quick.
ONE_PROMPT = ("a photo of {a}.",)
PROMPTS = {
    "default": (*ONE_PROMPT, "{bare}", "a close-up picture of {the}."),
    "accurate": ONE_PROMPT,
}
_ARTICLE = re.compile("^an? ")


def shipped_names(model: str) -> Names | None:
    """The list with a preset's vectors. None for any other model."""
    for preset, resolved in MODEL_PRESETS.items():
        if model in (preset, resolved):
            columns = _columns()
            with np.load(DATA / f"{preset}.npz") as stored:
                columns |= {key: stored[key] for key in ("usual_picture", "bias")}
                vectors = stored["levels"] * stored["steps"]
                vectors += stored["middles"]
            columns["damping"] = np.load(DATA / f"{preset}-damping.npy").astype(np.float32)
            return Names(**columns, vectors=vectors, prompts=PROMPTS[preset], preset=preset)
    return None


def english_names(encoder: Encoder, progress: Progress = silent) -> Names:
    """The list as any model embeds it. That takes minutes, so keep the result."""
    columns = _columns()
    vectors = embedded(columns["texts"], ONE_PROMPT, encoder, progress)
    columns |= dict.fromkeys(("usual_picture", "bias"), np.zeros(vectors.shape[1], np.float32))
    return Names(**columns, vectors=vectors, damping=vectors[:0], prompts=ONE_PROMPT, preset=None)


def english_digest() -> str:
    """Changes whenever the list does: part of the key for a kept `english_names`."""
    return sha256(LIST.read_bytes()).hexdigest()[:16]


def embedded(
    texts: Sequence[str], prompts: Sequence[str], encoder: Encoder, progress: Progress = silent
) -> Floats:
    sentences = [
        prompt.format(a=text, bare=_ARTICLE.sub("", text), the=_ARTICLE.sub("the ", text))
        for text in texts
        for prompt in prompts
    ]
    vectors = np.asarray(encoder.embed(sentences, progress))
    return unit_rows(vectors.reshape(len(texts), len(prompts), -1).mean(axis=1))


def with_article(name: str) -> str:
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def _columns() -> dict[str, Any]:
    """The fields of `Names` that are the same for every model."""
    about, arrays = unbundle(LIST.read_bytes(), LIST.name)
    return about | arrays
