"""The package's English list, in the vectors of an index's own model."""

from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from engine.embed import TextEncoder
from engine.embed.loaded import Holder
from engine.glosses import Names, english_digest, english_names, shipped_names
from engine.memo import Memo
from engine.progress import Progress
from index_config.cache import cache_folder
from index_config.documents import PROMPTS
from index_config.errors import IndexFormatError, InputError, ModelError
from index_config.layout import write_atomically
from index_config.manifest import Manifest
from index_config.models import PINS, is_built_in, public_name


def is_english(code: str) -> bool:
    return code.partition("-")[0] == "en"


def preset_of(manifest: Manifest) -> str | None:
    """The preset whose weights made the index. Its name decides only if it has no digest."""
    if manifest.weights:
        return next((name for name, pin in PINS.items() if pin.weights == manifest.weights), None)
    return manifest.model if manifest.model in PINS else None


class English:
    """A preset's vectors are shipped. Another model's are made once, and cached on this machine."""

    def __init__(self, index: Holder, encoder: Callable[[], TextEncoder | None]) -> None:
        self._index, self._encoder, self._held = index, encoder, Memo()

    def is_possible(self) -> bool:
        """Whether the model has a text tower. An index keeps the prompts that one embedded."""
        return bool(self._index.documents.version(PROMPTS) or preset_of(self._index.manifest()))

    def is_at_hand(self) -> bool:
        """Whether `names` can do without loading the model."""
        manifest = self._index.manifest()
        if preset_of(manifest) or Names in self._held:
            return True
        return self.is_possible() and self._file(manifest).is_file()

    def names(self, progress: Progress) -> Names:
        manifest = self._index.manifest()
        return self._held.get(Names, lambda: self._made(manifest, progress), _space(manifest))

    def encoder(self) -> TextEncoder:
        if self.is_possible() and (encoder := self._encoder()):
            return encoder
        raise ModelError(self.lack())

    def lack(self) -> str:
        """Why the model cannot name pictures."""
        model = self._index.manifest().model
        if self.is_possible() and not is_built_in(model):
            return (
                f'Glosses need the text tower of "{model}", which is only a name here. Give the '
                "model once in Python: Index(path, model=...)."
            )
        return (
            f'The model "{public_name(model)}" has no text tower, which glosses need: the models '
            "default and accurate have one."
        )

    def close(self) -> None:
        self._held.clear()

    def _made(self, manifest: Manifest, progress: Progress) -> Names:
        names = shipped_names(preset_of(manifest) or "") or self._cached(manifest, progress)
        manifest.check_dimension(names.vectors.shape[1])
        return names

    def _cached(self, manifest: Manifest, progress: Progress) -> Names:
        file = self._file(manifest)
        with suppress(OSError, IndexFormatError):
            return Names.from_bytes(file.read_bytes())

        def naming(stage: str, done: int, total: int | None) -> None:
            progress("Embedding the English list, once", done, total)

        data = english_names(self.encoder(), naming).to_bytes()
        with suppress(OSError, InputError):
            file.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(file, data)
        # Rounded as they are stored, so that the first answer is the same as the next.
        return Names.from_bytes(data)

    def _file(self, manifest: Manifest) -> Path:
        """The prompts' vectors tell apart two text towers that go by one name."""
        key = sha256(repr((_space(manifest), english_digest())).encode())
        key.update(self._index.documents.read(PROMPTS) or b"")
        return cache_folder() / "glosses" / f"{key.hexdigest()[:32]}.npz"


def _space(manifest: Manifest) -> tuple[str, int]:
    return manifest.weights or manifest.model, manifest.dimension
