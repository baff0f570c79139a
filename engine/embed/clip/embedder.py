"""The OpenCLIP back end."""

from engine.embed.clip.files import ClipFiles
from engine.embed.clip.towers import load_image_tower
from engine.embed.torch_embedder import TorchEmbedder, Tower


class OpenClipEmbedder(TorchEmbedder):
    """Holds only the image tower in memory."""

    def _load(self) -> Tower:
        files = ClipFiles(self._model)
        network = load_image_tower(files.settings, files.weights())
        framing = files.framing(network.image_size)
        return Tower(network, files.settings["embed_dim"], framing, *files.levels)
