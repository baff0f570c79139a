"""The English list that ships with the package. benchmarks/glosses/build.py writes its files."""

from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from engine.glosses.names import Encoder, Names
from engine.npz import unbundle
from engine.progress import Progress, silent
from index_config.models import MODEL_PRESETS

DATA = Path(__file__).with_name("data")
LIST = DATA / "english.npz"


def shipped_names(model: str) -> Names | None:
    """The list with a preset's vectors. None for any other model."""
    for preset, resolved in MODEL_PRESETS.items():
        if model in (preset, resolved):
            with np.load(DATA / f"{preset}.npz") as stored:
                vectors = stored["levels"] * stored["steps"]
                vectors += stored["middles"]
                return _with_vectors(vectors, stored["usual_picture"], stored["bias"])
    return None


def english_names(encoder: Encoder, progress: Progress = silent) -> Names:
    """The list as any model embeds it. That takes minutes, so keep the result."""
    about, _ = unbundle(LIST.read_bytes(), LIST.name)
    vectors = embedded(about["texts"], encoder, progress)
    unknown = np.zeros(vectors.shape[1], np.float32)
    return _with_vectors(vectors, unknown, unknown)


def english_digest() -> str:
    """Changes whenever the list does: part of the key for a kept `english_names`."""
    return sha256(LIST.read_bytes()).hexdigest()[:16]


def embedded(texts: Sequence[str], encoder: Encoder, progress: Progress = silent) -> Floats:
    return np.asarray(
        encoder.embed([f"a photo of {text}." for text in texts], progress), np.float32
    )


def with_article(name: str) -> str:
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def _with_vectors(vectors: Floats, usual_picture: Floats, bias: Floats) -> Names:
    about, arrays = unbundle(LIST.read_bytes(), LIST.name)
    return Names(**about, **arrays, vectors=vectors, usual_picture=usual_picture, bias=bias)
