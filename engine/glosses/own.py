"""A user's own list of candidate words, in any language."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.glosses.english import embedded, with_article
from engine.glosses.names import Encoder, Kind, Names
from engine.progress import Progress, silent
from index_config.errors import InputError
from index_config.models import DEFAULT_MODEL
from index_config.words import folded, spelling, word_fault

# Someone took the trouble to list the word, so it counts as much as an everyday English one.
PRIOR = 5.5


def reads_any_language(model: str) -> bool:
    """False if the model's text tower is known to read English alone."""
    return model != DEFAULT_MODEL


def own_names(
    words: Sequence[str],
    encoder: Encoder,
    english: Names,
    glosses: Sequence[str | None] | None = None,
    progress: Progress = silent,
) -> Names:
    """Embed each word, or its English gloss where it has one. Of repeats, the last counts.

    `english` is the English list for the same model.
    """
    given = {
        spelling(word): spelling(gloss or "") or spelling(word)
        for word, gloss in zip(words, glosses or [None] * len(words), strict=True)
    }
    if not given:
        raise InputError("The list has no words.")
    for word, meaning in given.items():
        if fault := word_fault(word) or word_fault(meaning):
            raise InputError(f"The list has an entry that cannot be used: {fault}.")
    known = dict(zip(map(folded, english.words), english.texts, strict=True))
    texts = [known.get(folded(meaning)) or with_article(meaning) for meaning in given.values()]
    no_links = np.empty((0, 2), np.int64)
    return Names(
        words=list(given),
        texts=texts,
        vectors=embedded(texts, english.prompts, encoder, progress),
        kinds=np.full(len(given), Kind.OWN, np.uint8),
        priors=np.full(len(given), PRIOR, np.float32),
        broader=no_links,
        broader_weights=np.empty(0, np.float32),
        synonyms=no_links,
        usual_picture=english.usual_picture,
        bias=english.bias,
        damping=english.damping[:0],
        prompts=english.prompts,
        preset=english.preset,
    )


def beside_english(own: Names, english: Names) -> Names:
    """Both lists. A word that means an English name gains from the same narrower names."""
    both = english + own
    meaning: dict[str, list[int]] = defaultdict(list)
    for row, text in enumerate(own.texts, len(english)):
        meaning[text].append(row)
    inherited = [
        (link, twin)
        for link, row in enumerate(english.broader[:, 1].tolist())
        for twin in meaning.get(english.texts[row], ())
    ]
    links, twins = np.array(inherited, np.int64).reshape(-1, 2).T
    alike = [
        (row, first)
        for row, text in enumerate(both.texts)
        for first in meaning.get(text, ())[:1]
        if row != first
    ]
    synonyms = np.array(alike, np.int64).reshape(-1, 2)
    return replace(
        both,
        broader=np.concatenate((both.broader, np.column_stack((english.broader[links, 0], twins)))),
        broader_weights=np.concatenate((both.broader_weights, english.broader_weights[links])),
        synonyms=np.concatenate((both.synonyms, synonyms, synonyms[:, ::-1])),
    )
