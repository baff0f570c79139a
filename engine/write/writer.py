"""The right to change an index."""

import io
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace

import numpy as np
from filelock import FileLock, Timeout

from engine.concreteness import PROMPTS, DispersionRater, PromptRater, Rater
from engine.concreteness.trained import TrainedRater
from engine.embed import Embedder, load_embedder
from engine.pack.pack import open_pack
from engine.progress import Progress
from engine.store.items import Items
from engine.store.pictures import Pictures
from engine.write.journal import Journal
from engine.write.language import LanguageWriter
from index_config.errors import IndexBusyError, InputError, ModelError
from index_config.layout import Layout, write_atomically
from index_config.manifest import Manifest, read_manifest, write_manifest
from index_config.models import is_open_clip

LOCK_PATIENCE_SECONDS = 1


class Writer:
    """`manifest` is None until there are vectors to store."""

    def __init__(
        self,
        layout: Layout,
        progress: Progress,
        embedder: Callable[[str], Embedder],
    ) -> None:
        self._embedder = embedder
        self.layout, self.progress = layout, progress
        self.pictures, self.items = Pictures(layout.pictures), Items(layout.items)
        self.manifest = read_manifest(layout) if layout.manifest.exists() else None

    def load_model(self, model: str) -> Embedder:
        self.progress("Loading the model", 0, None)
        embedder = self._embedder(model)
        if self.manifest:
            _check_dimension(model, embedder, self.manifest.dimension)
        self.progress("Loading the model", 1, 1)
        return embedder

    def create(self, model: str, dimension: int) -> None:
        """Make the index, unless it exists. `model` may be any label. If it names an OpenCLIP
        model at hand, its text tower rates words."""
        if self.manifest:
            return
        embedder, source = None, DispersionRater.source
        with suppress(ModelError):
            embedder = self._embedder(model) if is_open_clip(model) else None
        if embedder:
            _check_dimension(model, embedder, dimension)
            if (prompts := embedder.embed_text(PROMPTS)) is not None:
                source = PromptRater.source
                np.save(saved := io.BytesIO(), prompts)
                write_atomically(self.layout.prompts, saved.getvalue())
        self.manifest = Manifest(model, dimension, source)
        write_manifest(self.layout, self.manifest)

    def language(self, code: str) -> LanguageWriter:
        assert self.manifest
        rater: Rater = DispersionRater()
        if self.manifest.concreteness == PromptRater.source:
            rater = PromptRater(np.load(self.layout.prompts))
        elif self.manifest.concreteness == TrainedRater.source:
            rater = TrainedRater.from_bytes(self.layout.concreteness_model.read_bytes(), code)
        return LanguageWriter(self.layout, code, self.manifest.dimension, rater, self.progress)

    def adopt(self, rater: TrainedRater) -> None:
        """Make this the index's rater, and rate every word again."""
        assert self.manifest
        codes = self.layout.language_codes()
        # Noted first, so that no word keeps an old rating even if this is interrupted.
        for paths in map(self.layout.language, codes):
            if pack := open_pack(paths.pack):
                Journal(paths.journal).note(pack.slots)
        write_atomically(self.layout.concreteness_model, rater.to_bytes())
        self.manifest = replace(self.manifest, concreteness=rater.source)
        write_manifest(self.layout, self.manifest)
        for code in codes:
            self.repair(code)

    def repair(self, code: str) -> None:
        """Finish a language's interrupted write, or rebuild its pack, if either is needed."""
        paths = self.layout.language(code)
        if paths.journal.exists() or open_pack(paths.pack) is None:
            with self.language(code):
                pass


@contextmanager
def writing(
    layout: Layout, progress: Progress, embedder: Callable[[str], Embedder] = load_embedder
) -> Iterator[Writer]:
    """Take the write lock. If no index comes of it, no trace is left."""
    made_folder = not layout.root.exists()
    if not made_folder and not layout.manifest.exists():
        _require_unused(layout)
    elif not made_folder:
        read_manifest(layout)
    layout.root.mkdir(parents=True, exist_ok=True)
    lock = FileLock(layout.write_lock)
    try:
        lock.acquire(LOCK_PATIENCE_SECONDS)
    except Timeout:
        raise IndexBusyError(
            f"Another command is writing to the index at {layout.root}. Try again when it ends."
        ) from None
    try:
        writer = Writer(layout, progress, embedder)
        with closing(writer.pictures), closing(writer.items):
            yield writer
    finally:
        lock.release()
        if not layout.manifest.exists():
            with suppress(OSError):
                layout.items.unlink(missing_ok=True)
                layout.write_lock.unlink(missing_ok=True)
                if made_folder:
                    layout.root.rmdir()


def _require_unused(layout: Layout) -> None:
    ours = {layout.write_lock, layout.prompts, layout.items, layout.models}
    if not layout.root.is_dir() or any(
        entry not in ours and not entry.name.startswith(".") for entry in layout.root.iterdir()
    ):
        raise InputError(
            f"{layout.root} is neither an index nor an empty folder. Name another with --index."
        )


def _check_dimension(model: str, embedder: Embedder, dimension: int) -> None:
    if embedder.dimension != dimension:
        raise ModelError(
            f'Model "{model}" gives {embedder.dimension} values an image, not {dimension}.'
        )
