"""Making an index for entries that come before any picture."""

from PIL import Image

from engine.write.writer import Writer
from index_config.models import DEFAULT_MODEL, resolve_model


def start_index(writer: Writer, model: str | None) -> None:
    """Only the model can say how long its vectors are, so a new index loads it."""
    if writer.manifest is None:
        writer.use_model(name := resolve_model(model or DEFAULT_MODEL))
        embedder = writer.load_model(name)
        blank = Image.new("RGB", (embedder.input_size,) * 2, "white")
        writer.create(name, embedder.embed([embedder.prepare(blank)]).shape[1])


class EmptyIndex:
    """Give it to `Index.ingest` to make an index that has no words yet. One that exists is left."""

    def feed(self, writer: Writer, language: str, model: str | None) -> None:
        start_index(writer, model)
