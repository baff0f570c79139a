"""Builds the English list that ships in engine/glosses/data, and each preset's vectors for it.

python -m benchmarks.glosses.build /usr/share/wordnet DATA WORK

The folder is WordNet 3.0's, with index.sense: Debian's wordnet-base and wordnet-sense-index.
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

import numpy as np

from benchmarks.glosses.samples import Samples, Vectors
from benchmarks.glosses.word_list import RAREST, Entry, WordList, zipf
from benchmarks.glosses.wordnet_files import WordnetFiles
from benchmarks.real_data import RealData
from engine.arrays import Floats
from engine.glosses.english import DATA, LIST, PROMPTS, embedded
from engine.glosses.names import Kind
from engine.npz import bundle
from index_config.models import MODEL_PRESETS

# What a name gains or loses, in the units of a log probability, for each sign that people say it.
# They are rounded from a softmax regression on the tuning part of samples.py, by the default model.
WEIGHTS = {
    "frequency": 1.7,
    "high frequency": 0.3,
    "phrase": 3.0,
    "uses of a phrase": 2.35,
    "not first choice": -0.25,
    "in definitions": 0.75,
    "kinds": -0.9,
    "many kinds": -0.3,
    "length": -1.1,
    "plural": -0.55,
    "gerund": -0.7,
    "no noun": -1.0,
}
# A sense links names only if it has this much of the weight of each one's main sense.
LEAST_LINK, LEAST_SYNONYM = 0.15, 0.5
# The weight of drawings in the usual picture.
DRAWN = 0.3
# A preset's bias is so much of its usual picture, less so much of its mean text.
BIAS = {"default": (0.6, 0.08), "accurate": (0.73, 0.26)}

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


def signs(entries: Sequence[Entry], wordnet: WordnetFiles) -> list[dict[str, float]]:
    """For each name, the value of each sign in `WEIGHTS`."""
    things = {offset: each for offset, each in wordnet.nouns.items() if each.file in RAREST}
    mentions = Counter(
        word.removesuffix("s")
        for synset in things.values()
        for word in re.findall("[a-z]+", synset.definition)
    )
    kinds = Counter(ancestor for offset in things for ancestor in wordnet.ancestors(offset))
    words = {entry.word for entry in entries}

    def of(entry: Entry) -> dict[str, float]:
        word, uses = entry.word, math.log10(1 + entry.uses)
        is_phrase = bool(re.search("[ -]", word))
        frequency = 0 if is_phrase else zipf(word)
        main = max(entry.senses, key=entry.senses.__getitem__, default=0)
        breadth = math.log10(max(kinds[main], 1))
        is_noun = entry.kind not in (Kind.ACTION, Kind.FEELING, Kind.QUALITY, Kind.COLOUR)
        return {
            "frequency": min(frequency, 3.5),
            "high frequency": float(np.clip(frequency - 3.5, 0, 1)),
            "phrase": is_phrase,
            "uses of a phrase": min(uses, 1.3) * is_phrase,
            "not first choice": not entry.is_first_choice,
            "in definitions": math.log10(1 + mentions[word.removesuffix("s")]),
            "kinds": min(breadth, 1.3),
            "many kinds": max(breadth - 1.3, 0),
            "length": math.log(max(len(word), 4)),
            "plural": word.endswith("s") and word[:-1] in words,
            "gerund": is_noun and bool(re.fullmatch(r"\S*[aeiouy]\S*ing", word)),
            "no noun": not is_noun,
        }

    return list(map(of, entries))


def _head(word: str) -> str | None:
    """The word of a phrase that says what kind of thing it is."""
    return word.split()[-1] if " " in word and " of " not in word else None


def write_list(wordnet: WordnetFiles) -> list[str]:
    """Returns the texts to embed."""
    entries = WordList(wordnet).entries()
    rows = {entry.word: row for row, entry in enumerate(entries)}
    broader, synonyms = links(entries, wordnet)
    for word in rows:
        for twin in {word.removesuffix("s"), re.sub("[ -]", "", word)} - {word}:
            if twin in rows:
                synonyms[word][twin] = synonyms[twin][word] = 1

    def pairs(found: Links) -> list[tuple[int, int]]:
        return [(rows[word], rows[other]) for word in rows for other in sorted(found[word])]

    words, texts = list(rows), [entry.text for entry in entries]
    priors = [sum(WEIGHTS[k] * each[k] for k in WEIGHTS) for each in signs(entries, wordnet)]
    arrays = {
        "kinds": np.uint8([entry.kind for entry in entries]),
        "priors": np.float32(priors).round(2),
        "broader": np.int64(pairs(broader)),
        "broader_weights": np.float32([broader[words[i]][words[j]] for i, j in pairs(broader)]),
        "synonyms": np.int64(pairs(synonyms)),
    }
    LIST.write_bytes(bundle({"words": words, "texts": texts}, arrays))
    return texts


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


def usual_picture(samples: Samples) -> Floats:
    """A mean of some hundreds of photographs and drawings, from the tuning part."""
    photographs, drawings = (
        np.concatenate([case.images for case in cases]).mean(axis=0)
        for cases in (samples.imagenet(), samples.drawings())
    )
    return (1 - DRAWN) * photographs + DRAWN * drawings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    args = parser.parse_args()
    texts = write_list(WordnetFiles(args.wordnet))
    for preset in MODEL_PRESETS:
        vectors = Vectors(preset, args.work)
        usual = usual_picture(Samples(RealData(args.data, args.work), vectors, tuning=True))
        write_vectors(preset, texts, embedded(texts, PROMPTS[preset], vectors), usual)


if __name__ == "__main__":
    main()
