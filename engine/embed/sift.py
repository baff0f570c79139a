"""Bergsma and Van Durme's SIFT feature: a count of keypoints for each word of a k-means codebook.

The codebook is learnt from the first pictures that an index is given, and stored with it.
"""

import io
from collections.abc import Sequence

import numpy as np
from PIL import Image

from engine.arrays import Bytes, Floats, spread, unit_rows
from engine.embed.stored import stored_array
from index_config.documents import MANIFEST, Documents, codebook_name
from index_config.errors import ModelError
from index_config.schema import MAX_DIMENSION

DESCRIPTOR_BYTES, MOST_KEYPOINTS = 128, 1000
USUAL_BATCH, LEARNING_BATCH = 64, 1000
SAMPLES_PER_CODEWORD, FEWEST_SAMPLES, ITERATIONS = 20, 50_000, 10


class SiftEmbedder:
    input_size, description = 320, "cpu"

    def __init__(self, codewords: int, documents: Documents) -> None:
        try:
            import cv2
        except ImportError:
            raise ModelError('SIFT needs OpenCV: pip install "pictolex[sift]".') from None
        if not 2 <= codewords <= MAX_DIMENSION:
            raise ModelError(f"A SIFT codebook has 2 to {MAX_DIMENSION:,} words, not {codewords}.")
        self._detector = cv2.SIFT.create
        self.dimension, self._documents = codewords, documents
        stored = documents.version(name := codebook_name(codewords))
        if not stored and documents.version(MANIFEST):
            raise ModelError("The index lacks the SIFT codebook that its vectors were made with.")
        self._codebook: Floats | None = stored_array(documents, name) if stored else None
        self.batch_size = USUAL_BATCH if stored else LEARNING_BATCH

    def prepare(self, image: Image.Image) -> Bytes:
        """A descriptor for each keypoint. A plain picture, which has none, gets a blank one."""
        grey = image.convert("L")
        grey.thumbnail((self.input_size, self.input_size))
        # A detector is not thread-safe, and costs nothing to make.
        _, found = self._detector(MOST_KEYPOINTS).detectAndCompute(np.asarray(grey), None)
        plain = found is None or not len(found)
        return np.asarray(np.zeros((1, DESCRIPTOR_BYTES)) if plain else found, np.uint8)

    def embed(self, pixels: Sequence[Bytes]) -> Floats:
        if self._codebook is None:
            stored = self._documents.create(codebook_name(self.dimension), self._learn(pixels))
            self._codebook, self.batch_size = np.load(io.BytesIO(stored)), USUAL_BATCH
        half_lengths = (self._codebook**2).sum(axis=1) / 2
        counts = np.empty((len(pixels), self.dimension), np.float32)
        for row, descriptors in zip(counts, pixels, strict=True):
            nearest = (descriptors @ self._codebook.T - half_lengths).argmax(axis=1)
            row[:] = np.bincount(nearest, minlength=self.dimension)
        return unit_rows(counts)

    def _learn(self, images: Sequence[Bytes]) -> bytes:
        from sklearn.cluster import KMeans

        distinct = np.unique(np.concatenate(images).view(f"V{DESCRIPTOR_BYTES}"))
        if len(distinct) < self.dimension:
            raise ModelError(
                f"The first pictures have {len(distinct):,} distinct keypoints, too few to learn "
                f"{self.dimension:,} codewords. Give more pictures, or a smaller sift:CODEWORDS."
            )
        chosen = spread(len(distinct), max(FEWEST_SAMPLES, SAMPLES_PER_CODEWORD * self.dimension))
        sample = distinct[chosen].view(np.uint8).reshape(-1, DESCRIPTOR_BYTES).astype(np.float32)
        means = KMeans(self.dimension, init="random", n_init=1, max_iter=ITERATIONS, random_state=0)
        np.save(saved := io.BytesIO(), means.fit(sample).cluster_centers_)
        return saved.getvalue()
