"""Finding a model's files, in a folder or on the Hugging Face hub."""

import logging
from pathlib import Path

import huggingface_hub
from huggingface_hub import errors as hub_errors

from engine.embed import NotOpenClipError
from index_config.errors import ModelError
from index_config.models import PINS

CONFIG_NAME = "open_clip_config.json"
_WEIGHT_NAMES = ("open_clip_model.safetensors", "open_clip_pytorch_model.bin")
_LOCAL_WEIGHT_PATTERNS = (*_WEIGHT_NAMES, "*.safetensors", "*.bin", "*.pth")


class ModelFiles:
    """The files of a `hf-hub:` or `local-dir:` model. A cached file is used without the network."""

    def __init__(self, model: str) -> None:
        self.model = model
        scheme, _, self._place = model.partition(":")
        self.is_local = scheme == "local-dir"
        self.revision = PINS[model].revision if model in PINS else None

    def config(self) -> Path:
        if self.is_local and not Path(self._place).expanduser().is_dir():
            raise self._failure("there is no such folder")
        if path := self.find(CONFIG_NAME):
            return path
        raise NotOpenClipError(
            *self._failure(f"it has no {CONFIG_NAME}, so it is not an OpenCLIP model").args
        )

    def weights(self) -> Path:
        if path := self.find(*(_LOCAL_WEIGHT_PATTERNS if self.is_local else _WEIGHT_NAMES)):
            return path
        raise self._failure(f"it has no weights ({' or '.join(_WEIGHT_NAMES)})")

    def find(self, *names: str) -> Path | None:
        """The first of these files that is at hand, or else the first that can be downloaded."""
        for look_up in (self._in_folder,) if self.is_local else (self._cached, self._downloaded):
            for name in names:
                if path := look_up(name):
                    return path
        return None

    def cached_revisions(self) -> list[str]:
        folder = f"models--{self._place.replace('/', '--')}"
        snapshots = Path(huggingface_hub.constants.HF_HUB_CACHE, folder, "snapshots")
        return sorted(each.name for each in snapshots.glob("*"))

    def is_cached(self) -> bool:
        return bool(self._cached(CONFIG_NAME) and any(map(self._cached, _WEIGHT_NAMES)))

    def _in_folder(self, pattern: str) -> Path | None:
        return min(Path(self._place).expanduser().glob(pattern), default=None)

    def _cached(self, name: str) -> Path | None:
        path = huggingface_hub.try_to_load_from_cache(self._place, name, revision=self.revision)
        return Path(path) if isinstance(path, str) else None

    def _downloaded(self, name: str) -> Path | None:
        huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY = True
        verbosity = huggingface_hub.logging.get_verbosity()
        huggingface_hub.logging.set_verbosity(logging.ERROR)
        try:
            return Path(huggingface_hub.hf_hub_download(self._place, name, revision=self.revision))
        except hub_errors.LocalEntryNotFoundError as error:
            raise self._failure(
                f"{name} is not cached and could not be downloaded from huggingface.co"
            ) from error
        except hub_errors.EntryNotFoundError:
            return None
        except hub_errors.RepositoryNotFoundError as error:
            raise self._failure("huggingface.co has no such model, or it needs a login") from error
        finally:
            huggingface_hub.logging.set_verbosity(verbosity)

    def _failure(self, reason: str) -> ModelError:
        return ModelError(f"Cannot load the model {self.model}: {reason}.")
