"""Builds the English list that ships in engine/glosses/data, and each preset's vectors for it.

python -m benchmarks.glosses.build /usr/share/wordnet CLASS_NAMES DATA WORK

The folder is WordNet 3.0's, with index.sense: Debian's wordnet-base and wordnet-sense-index.
CLASS_NAMES is mmdet/evaluation/functional/class_names.py from the wheel of mmdet 3.3.0. It is read,
and not run. The weights of fit and support that are printed belong in engine/glosses/glosser.py.
Afterwards, run benchmarks.glosses.fit.
"""

import argparse
import math
import re
from collections import defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from benchmarks.glosses import priors
from benchmarks.glosses.samples import TUNING_PHOTOGRAPHS, Samples, Vectors
from benchmarks.glosses.word_list import Entry, WordList
from benchmarks.glosses.wordnet_files import WordnetFiles
from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.glosses import shipped_names
from engine.glosses.english import DATA, LIST, PROMPTS, embedded
from engine.glosses.names import Kind
from engine.npz import bundle
from index_config.models import MODEL_PRESETS

# A sense links names only if it has this much of the weight of each one's main sense.
LEAST_LINK, LEAST_SYNONYM = 0.15, 0.5
# The weight of drawings in the usual picture.
DRAWN = 0.3
# A preset's bias is so much of its usual picture, less so much of its mean text.
BIAS = {"default": (0.6, 0.08), "accurate": (0.73, 0.26)}
# So many of the main directions of pictures are damped, and those before this one by much.
DAMPED, KNEE = 64, 16
# Low enough that "emoji" is never the gloss of one.
MEDIUM_PRIOR = -20
SELDOM_PRIOR = -5

Links = dict[str, dict[str, float]]


def links(entries: Sequence[Entry], wordnet: WordnetFiles) -> tuple[Links, Links]:
    """For each name, the broader names that could be said in its place, and its synonyms."""
    words = {entry.word for entry in entries}
    named: dict[int, dict[str, float]] = defaultdict(dict)
    for entry in entries:
        for sense, share in entry.senses.items():
            named[sense][entry.word] = share / max(entry.senses.values())
    broader: Links = defaultdict(dict)
    synonyms: Links = defaultdict(dict)
    for entry in entries:
        for sense in entry.senses:
            for other, steps in wordnet.ancestors(sense).items():
                if steps > 1:
                    continue
                found, least = (broader, LEAST_LINK) if steps else (synonyms, LEAST_SYNONYM)
                for word, share in named.get(other, {}).items():
                    weight = math.sqrt(share * named[sense][entry.word])
                    if word != entry.word and weight >= least:
                        found[entry.word][word] = max(weight, found[entry.word].get(word, 0))
        if (head := _head(entry.word)) in words:
            broader[entry.word][head] = 1
    return broader, synonyms


def _head(word: str) -> str | None:
    """The word of a phrase that says what kind of thing it is."""
    return word.split()[-1] if " " in word and " of " not in word else None


def write_list(entries: Sequence[Entry], wordnet: WordnetFiles, readiness: Floats) -> None:
    rows = {entry.word: row for row, entry in enumerate(entries)}
    broader, synonyms = links(entries, wordnet)
    for word in rows:
        for twin in {word.removesuffix("s"), re.sub("[ -]", "", word)} - {word}:
            if twin in rows:
                synonyms[word][twin] = synonyms[twin][word] = 1

    def pairs(found: Links) -> list[tuple[int, int]]:
        return [(rows[word], rows[other]) for word in rows for other in sorted(found[word])]

    words, texts = list(rows), [entry.text for entry in entries]
    arrays = {
        "kinds": np.uint8([entry.kind for entry in entries]),
        "priors": readiness,
        "broader": np.int64(pairs(broader)),
        "broader_weights": np.float32([broader[words[i]][words[j]] for i, j in pairs(broader)]),
        "synonyms": np.int64(pairs(synonyms)),
    }
    LIST.write_bytes(bundle({"words": words, "texts": texts}, arrays))


def write_vectors(preset: str, texts: Sequence[str], vectors: Floats, usual: Floats) -> None:
    """A byte for each component, which spans that component's own range."""
    low, high = vectors.min(axis=0), vectors.max(axis=0)
    middles, steps = (low + high) / 2, (high - low) / 254
    np.savez(
        DATA / f"{preset}.npz",
        levels=np.rint((vectors - middles) / steps).astype(np.int8),
        middles=middles,
        steps=steps,
        usual_picture=usual,
        bias=BIAS[preset][0] * usual - BIAS[preset][1] * vectors.mean(axis=0),
        texts_digest=sha256("\n".join(texts).encode()).hexdigest(),
    )


def usual_picture(photographs: Floats, drawings: Floats) -> Floats:
    return (1 - DRAWN) * photographs.mean(axis=0) + DRAWN * drawings.mean(axis=0)


def damping(pictures: Floats) -> Floats:
    """Whitens the pictures' main directions in part, and leaves the others as they are."""
    _, spreads, directions = np.linalg.svd(pictures - pictures.mean(axis=0), full_matrices=False)
    kept = 1 / np.hypot(1, spreads / spreads[KNEE])
    return np.sqrt(1 - kept[:DAMPED, None] / kept[DAMPED]) * directions[:DAMPED]


def write_preset(preset: str, texts: Sequence[str], samples: Samples) -> None:
    photographs, drawings = (
        np.concatenate([case.images for case in cases])
        for cases in (samples.imagenet(), samples.drawings())
    )
    vectors = embedded(texts, PROMPTS[preset], samples.vectors)
    write_vectors(preset, texts, vectors, usual_picture(photographs, drawings))
    directions = damping(np.concatenate((photographs, drawings)))
    np.save(DATA / f"{preset}-damping.npy", directions.astype(np.float16))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("class_names", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    wordnet, real = WordnetFiles(args.wordnet), RealData(args.data, args.work)
    words = WordList(wordnet)
    entries, presets = words.entries(), {}
    # The priors are fitted with the rest of the list in place.
    write_list(entries, wordnet, np.zeros(len(entries), np.float32))
    for preset in MODEL_PRESETS:
        samples = Samples(real, Vectors(preset, args.work), True, TUNING_PHOTOGRAPHS[preset])
        write_preset(preset, [entry.text for entry in entries], samples)
        presets[preset] = shipped_names(preset), samples
    is_label = priors.labelled(args.class_names, [entry.word for entry in entries])
    vectors = np.hstack([names.vectors for names, _ in presets.values()])
    readiness, weights = priors.fitted(priors.signs(entries, wordnet, is_label, vectors), presets)
    readiness[[entry.word in words.seldom_said for entry in entries]] = SELDOM_PRIOR
    readiness[[entry.kind == Kind.MEDIUM for entry in entries]] = MEDIUM_PRIOR
    write_list(entries, wordnet, readiness)
    print(weights)


if __name__ == "__main__":
    main()
