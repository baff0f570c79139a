"""Word vectors in the text format of fastText, word2vec and GloVe, plain or gzipped."""

import gzip
import zlib
from collections.abc import Collection
from pathlib import Path

import numpy as np

from engine.arrays import Floats
from index_config.errors import InputError
from index_config.words import folded, spelling


def read_word_vectors(path: Path, words: Collection[str]) -> dict[str, Floats]:
    """Vectors for those of `words` that have one: as spelt, or else the first in any case."""
    wanted = set(map(folded, words))
    exact: dict[str, Floats] = {}
    caseless: dict[str, Floats] = {}
    dimension = 0
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        # Only ASCII space and LF separate: other white space occurs in tokens.
        with opener(path, "rt", encoding="utf-8-sig", newline="\n") as lines:
            for number, line in enumerate(lines, start=1):
                token, _, rest = line.rstrip(" \r\n").partition(" ")
                is_header = number == 1 and token.isdecimal() and rest.isdecimal()
                if is_header or not token or folded(token) not in wanted:
                    continue
                vector = _vector(rest)
                dimension = dimension or len(vector)
                if not 0 < len(vector) == dimension:
                    raise InputError(
                        f"{path}, line {number}: expected a word and {dimension or 'its'} numbers."
                    )
                exact.setdefault(spelling(token), vector)
                caseless.setdefault(folded(token), vector)
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot read {path} as word vectors in UTF-8 text: {cause}.") from None
    return {
        word: exact.get(word, caseless[folded(word)]) for word in words if folded(word) in caseless
    }


def _vector(numbers: str) -> Floats:
    """Empty unless they are all finite numbers."""
    try:
        vector = np.array(numbers.split(), np.float32)
    except ValueError:
        return np.empty(0, np.float32)
    return vector if np.isfinite(vector).all() else vector[:0]
