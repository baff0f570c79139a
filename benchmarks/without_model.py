"""The `engine` command with embedding taken out: images are prepared as usual, then get noise."""

import numpy as np
from PIL import Image

import engine.embed.loaded
from cli.main import main
from engine.arrays import unit_rows
from engine.embed.images.framing import Framing


class NoModel:
    dimension, input_size, batch_size, description = 16, 224, 32, "no model"
    prepare = Framing(224, "shortest", Image.Resampling.BICUBIC).apply
    _random = np.random.default_rng(0)

    def embed(self, pixels):
        return unit_rows(self._random.standard_normal((len(pixels), self.dimension)))


if __name__ == "__main__":
    engine.embed.loaded.load_embedder = lambda *_: NoModel()
    engine.embed.loaded.Models.prompts = lambda *_: None
    main()
