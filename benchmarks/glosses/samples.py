"""Real pictures with their right names, in two parts that share no word: tuning, and testing."""

import io
import random
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.embed import Embedder, load_embedder, load_text_encoder
from engine.embed.images.decode import decode_image
from engine.files.ratings import read_ratings
from engine.progress import Progress, silent
from index_config.models import MODEL_PRESETS
from index_config.words import folded
from ingest.demo.pack import DemoPack

# Names for the 96 words of photos.zip that glosses/photos.tsv leaves out. Model-labelled.
TUNING_NAMES = Path(__file__).with_name("tuning.tsv")
# What a person would call some of the tuning part of imagenet-1000. Model-labelled.
EVERYDAY_NAMES = Path(__file__).with_name("everyday.tsv")
DRAWS = 5
ABSTRACT_BELOW = 2.5
# How many of each word are embedded for tuning.
TUNING_PHOTOGRAPHS = {"default": 16, "accurate": 4}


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
        names = read_names(self._real.data / "glosses" / "imagenet-1000.tsv")
        return self._synsets(dict(list(names.items())[self._half]))

    def everyday(self) -> list[Case]:
        """ImageNet's photographs under names such as "dog". They belong to the tuning part."""
        return self._synsets(read_names(EVERYDAY_NAMES))

    def drawings(self, language: str = "en") -> list[Case]:
        """One drawing of each concept, with its CLDR name."""
        pack = DemoPack()
        concepts = [each for each in pack.concepts(True)[self._half] if pack.name(each, language)]
        pictures = dict(pack.pictures(concept, "fr")[1] for concept in concepts)
        images = self.vectors.pictures({key: lambda d=data: d for key, data in pictures.items()})
        return self._cases(images, ((folded(pack.name(each, language)),) for each in concepts))

    def unrelated(self, count: int, drawn: bool = False) -> list[Case]:
        """Pictures of `count` different things, which have no right name."""
        rng, words = random.Random(0), list(self._photographs.values())
        things = [case.images for case in self.drawings()] if drawn else words
        return [Case(np.array([*map(rng.choice, rng.sample(things, count))]), ()) for _ in words]

    def synthetic(self, kind: str) -> list[Case]:
        """Pictures that are "blank" or "noise", one at a time and in threes."""
        seeds = range(48)[self._half]
        images = self.vectors.pictures({f"{kind}/{n}": partial(_nothing, kind, n) for n in seeds})
        return [Case(each, ()) for each in (*images[:, None], *np.split(images, len(images) // 3))]

    def abstract(self) -> list[Case]:
        """Three different drawings of each English keyword that people rate as abstract."""
        folder, ratings = self._real.unpacked("keywords"), read_ratings(self._real.ratings)
        drawn: dict[str, dict[str, str]] = defaultdict(dict)
        for row in (folder / "en.tsv").read_text("utf-8").splitlines()[1:]:
            word, file = row.split("\t")
            if ratings.get(word, 5) < ABSTRACT_BELOW:
                drawn[word].setdefault(Path(file).stem, file)
        sets = [random.Random(0).sample([*d.values()], 3) for d in drawn.values() if len(d) > 2]
        readers = {file: (folder / file).read_bytes for each in sets[self._half] for file in each}
        images = dict(zip(readers, self.vectors.pictures(readers), strict=True))
        return [Case(np.array([images[file] for file in each]), ()) for each in sets[self._half]]

    def _synsets(self, names: dict[str, tuple[str, ...]]) -> list[Case]:
        folder = self._real.work / "imagenet-1000"
        if not folder.exists():
            shutil.unpack_archive(self._real.data / "glosses" / "imagenet-1000.zip", folder.parent)
        readers = {f"imagenet/{key}": (folder / key / "1.jpg").read_bytes for key in names}
        return self._cases(self.vectors.pictures(readers), names.values())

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


def _nothing(kind: str, seed: int) -> bytes:
    """One flat colour, or noise of some grain. Some are grey, white or black."""
    rng = np.random.default_rng(seed)
    side = 1 if kind == "blank" else rng.choice((28, 112, 224))
    pixels = rng.integers(256, size=(side, side, 3), dtype=np.uint8)
    if kind == "blank" and seed < 4:
        pixels[:] = (255, 252, 0, 3)[seed]
    picture = Image.fromarray(pixels).resize((224, 224)).convert("RGB" if seed % 3 else "L")
    picture.save(saved := io.BytesIO(), "PNG")
    return saved.getvalue()
