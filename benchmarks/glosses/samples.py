"""Real pictures with their right names, in two parts that share no word: tuning, and testing."""

import random
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.embed import Embedder, load_embedder, load_text_encoder
from engine.embed.images.decode import decode_image
from engine.progress import Progress, silent
from index_config.models import MODEL_PRESETS
from index_config.words import folded
from ingest.demo.pack import DemoPack

# Names for the 96 words of photos.zip that glosses/photos.tsv leaves out. Model-labelled.
TUNING_NAMES = Path(__file__).with_name("tuning.tsv")
DRAWS = 5


@dataclass(frozen=True)
class Case:
    images: Floats
    gold: tuple[str, ...]
    """The right names, in folded form. The first is the one to put in a user's list."""


def read_names(path: Path) -> dict[str, tuple[str, ...]]:
    rows = (line.split("\t") for line in path.read_text("utf-8").splitlines())
    return {key: tuple(map(folded, names)) for key, *names in rows}


class Vectors:
    """A preset's vectors for texts and pictures, each made once and kept in a file."""

    def __init__(self, preset: str, work: Path) -> None:
        self.model, self._path = MODEL_PRESETS[preset], work / f"gloss-vectors-{preset}.npz"
        self._kept: dict[str, Floats] = {}
        if self._path.exists():
            with np.load(self._path) as stored:
                self._kept = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))

    def embed(self, texts: Sequence[str], progress: Progress = silent) -> Floats:
        return self._made(texts, lambda new: load_text_encoder(self.model).embed(new, progress))

    def pictures(self, readers: dict[str, Callable[[], bytes]]) -> Floats:
        def one(key: str) -> np.ndarray:
            return self._embedder.prepare(decode_image(readers[key](), self._embedder.input_size))

        return self._made(list(readers), lambda new: self._embedder.embed(list(map(one, new))))

    @cached_property
    def _embedder(self) -> Embedder:
        return load_embedder(self.model)

    def _made(self, keys: Sequence[str], make: Callable[[list[str]], Floats]) -> Floats:
        if new := sorted(set(keys) - self._kept.keys()):
            self._kept.update(zip(new, make(new), strict=True))
            np.savez(self._path, keys=list(self._kept), vectors=np.stack(list(self._kept.values())))
        return np.array([self._kept[key] for key in keys], np.float32)


class Samples:
    """One part. Of ImageNet's synsets and the demo's drawings, each part has every other one."""

    def __init__(self, real: RealData, vectors: Vectors, tuning: bool, photographs: int = 16):
        self._real, self.vectors, self._most = real, vectors, photographs
        self._half = slice(0 if tuning else 1, None, 2)
        tested = read_names(real.data / "glosses" / "photos.tsv")
        self._names = read_names(TUNING_NAMES) if tuning else tested
        self._reserved = set(tested) if tuning else set()

    def photographs(self, count: int, good: float = 1, draws: int = DRAWS) -> list[Case]:
        """`count` for each word. All but a share `good` are swapped for any other word's."""
        rng, cases = random.Random(0), []
        pool = np.concatenate(list(self._photographs.values()))
        for _ in range(draws):
            for word, images in self._photographs.items():
                drawn = images[rng.sample(range(len(images)), count)]
                noisy = [image if rng.random() < good else rng.choice(pool) for image in drawn]
                cases.append(Case(np.array(noisy), self._names[word]))
        return cases

    def imagenet(self) -> list[Case]:
        names = list(read_names(self._real.data / "glosses" / "imagenet-1000.tsv").items())
        folder = self._real.work / "imagenet-1000"
        if not folder.exists():
            shutil.unpack_archive(self._real.data / "glosses" / "imagenet-1000.zip", folder.parent)
        files = {f"imagenet/{key}": folder / key / "1.jpg" for key, _ in names[self._half]}
        images = self.vectors.pictures({key: file.read_bytes for key, file in files.items()})
        return self._cases(images, (gold for _, gold in names[self._half]))

    def drawings(self, language: str = "en") -> list[Case]:
        """One drawing of each concept, with its CLDR name."""
        pack = DemoPack()
        concepts = [each for each in pack.concepts(True)[self._half] if pack.name(each, language)]
        pictures = dict(pack.pictures(concept, "fr")[1] for concept in concepts)
        images = self.vectors.pictures({key: lambda d=data: d for key, data in pictures.items()})
        return self._cases(images, ((folded(pack.name(each, language)),) for each in concepts))

    def _cases(self, images: Floats, golds: Iterable[tuple[str, ...]]) -> list[Case]:
        pairs = zip(images, golds, strict=True)
        return [Case(image[None], gold) for image, gold in pairs if self._reserved.isdisjoint(gold)]

    @cached_property
    def _photographs(self) -> dict[str, Floats]:
        folder = self._real.unpacked("photos")
        files = [
            file for word in self._names for file in sorted((folder / word).iterdir())[: self._most]
        ]
        readers = {file.relative_to(folder.parent).as_posix(): file.read_bytes for file in files}
        images = self.vectors.pictures(readers).reshape(len(self._names), self._most, -1)
        return dict(zip(self._names, images, strict=True))
