"""How readily people say each name: a softmax regression on signs of it, by the tuning words."""

import ast
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from sklearn.linear_model import Ridge

from benchmarks.glosses.samples import Case, Samples
from benchmarks.glosses.word_list import RAREST, Entry, zipf
from benchmarks.glosses.wordnet_files import WordnetFiles
from engine.arrays import Doubles, Floats, Mask
from engine.glosses import Names
from engine.glosses.consensus import consensus
from engine.glosses.fits import standard_fits, support
from engine.glosses.names import Kind
from engine.glosses.own import PRIOR
from index_config.words import folded

LABEL_LISTS = ("lvis_classes", "oid_v6_classes")
RIVALS, SMOOTHING, RIDGE = 150, 15, 0.002
# Keeps a picture that the model cannot read from pulling at the weights.
STRAY = 0.02
# How much each preset's cases count.
EMPHASIS = {"default": 1, "accurate": 0.6}

Signs = dict[str, Doubles]


def labelled(class_names: Path, words: Sequence[str]) -> Mask:
    """Which words name a class of LVIS or Open Images, whose makers chose everyday things."""
    known, found = set(map(folded, words)), set()
    for function in ast.parse(class_names.read_text("utf-8")).body:
        if isinstance(function, ast.FunctionDef) and function.name in LABEL_LISTS:
            for label in "/".join(ast.literal_eval(function.body[-1].value)).split("/"):
                name = folded(label.partition("(")[0].replace("_", " ").strip())
                forms = (name, name.removesuffix("s"), name.replace(" ", ""))
                found.add(next((form for form in forms if form in known), None))
    return np.array([folded(word) in found for word in words])


def signs(
    entries: Sequence[Entry], wordnet: WordnetFiles, is_label: Mask, vectors: Floats
) -> Signs:
    """Each sign's value for every name. `vectors` has the presets' side by side."""
    things = {offset: each for offset, each in wordnet.nouns.items() if each.file in RAREST}
    mentions = Counter(
        word.removesuffix("s")
        for synset in things.values()
        for word in re.findall("[a-z]+", synset.definition)
    )
    kinds = Counter(ancestor for offset in things for ancestor in wordnet.ancestors(offset))

    def of(entry: Entry) -> dict[str, float]:
        word, uses = entry.word, math.log10(1 + entry.uses)
        is_phrase = bool(re.search("[ -]", word))
        frequency = 0 if is_phrase else zipf(word)
        main = max(entry.senses, key=entry.senses.__getitem__, default=0)
        breadth = math.log10(max(kinds[main], 1))
        is_noun = entry.kind not in (Kind.ACTION, Kind.FEELING, Kind.QUALITY, Kind.COLOUR)
        return {
            "frequency": min(frequency, 3.5),
            "phrase": is_phrase,
            "uses of a phrase": min(uses, 1.3) * is_phrase,
            "in definitions": math.log10(1 + mentions[word.removesuffix("s")]),
            "kinds": min(breadth, 1.3),
            "many kinds": max(breadth - 1.3, 0),
            "length": math.log(max(len(word), 4)),
            "gerund": is_noun and bool(re.fullmatch(r"\S*[aeiouy]\S*ing", word)),
            "no noun": not is_noun,
        }

    rows = list(map(of, entries))
    likeness = Ridge(SMOOTHING).fit(vectors, is_label).predict(vectors)
    columns = {sign: [row[sign] for row in rows] for sign in rows[0]}
    columns |= {"a label": is_label, "like a label": 5 * likeness}
    return {sign: np.array(column, float) for sign, column in columns.items()}


def fitted(signs: Signs, presets: Mapping[str, tuple[Names, Samples]]) -> tuple[Floats, dict]:
    """The priors, and the weight of each sign, of the fit and of the support."""
    table = np.column_stack(list(signs.values()))
    contests = [
        (EMPHASIS[preset] * weight / len(cases), *contest)
        for preset, (names, samples) in presets.items()
        for weight, cases in _tasks(samples)
        for contest in _contests(names, cases)
    ]
    weights, rivals, by_pictures, right = map(np.array, zip(*contests, strict=True))
    features = np.dstack((by_pictures, table[rivals]))
    ridge = np.r_[0, 0, np.full(len(signs), RIDGE)]

    def loss(values: Doubles) -> tuple[float, Doubles]:
        shares = softmax(features @ values, axis=1)
        won = (shares * right).sum(axis=1, keepdims=True)
        slopes = weights[:, None] * shares * (won - right) / (won + STRAY)
        cost = ridge @ values**2 - weights @ np.log(won[:, 0] + STRAY)
        return cost, np.tensordot(slopes, features) + 2 * ridge * values

    values = minimize(loss, np.r_[4, 1, np.zeros(len(signs))], jac=True, method="L-BFGS-B").x
    priors = table @ values[2:]
    priors += PRIOR - np.median(priors[signs["a label"] > 0])
    named = dict(zip(("fit", "support", *signs), values.round(2).tolist(), strict=True))
    return priors.astype(np.float32).round(2), named


def _tasks(samples: Samples) -> list[tuple[float, list[Case]]]:
    return [
        (0.7, samples.photographs(1, draws=6)),
        (1, samples.photographs(3, draws=6)),
        (1, samples.everyday()),
        (0.4, samples.drawings()),
    ]


def _contests(names: Names, cases: Sequence[Case]) -> Iterator[tuple[np.ndarray, ...]]:
    """The names that fit a case best, their fit and support, and which of them are right."""
    queries = np.array([consensus(case.images, names.usual_picture) for case in cases])
    for case, fits in zip(cases, standard_fits(queries, names, len(names)), strict=True):
        gains = support(fits, names)
        rivals = np.argpartition(-4 * fits - gains, RIVALS)[:RIVALS]
        right = np.array([folded(names.words[row]) in case.gold for row in rivals])
        if right.any():
            yield rivals, np.column_stack((fits[rivals], gains[rivals])), right
