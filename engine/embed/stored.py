"""The arrays that an index keeps for its model: the prompts' vectors, and SIFT's codebook."""

import io
from contextlib import suppress

import numpy as np

from engine.arrays import Floats
from index_config.documents import PROMPTS, Documents
from index_config.errors import DamageError


def stored_array(documents: Documents, name: str) -> Floats:
    """Format 1 kept no checksum of these, so rows of zeros are taken for damage."""
    data = documents.read(name) or b""
    with suppress(ValueError, EOFError):
        array: Floats = np.load(io.BytesIO(data))
        # A plain picture's blank descriptor may be one of the codewords.
        if (~array.any(axis=1)).sum() <= (0 if name == PROMPTS else 1):
            return array
    raise DamageError(f"The index's {name} is {'damaged' if data else 'missing or empty'}")
