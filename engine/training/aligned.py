"""Training the reranker without a dictionary, and checking that the vectors fit the pictures."""

import numpy as np
from scipy.stats import binom

from engine.arrays import Ints, Mask, least, spread
from engine.methods.base import Pair
from engine.methods.reranked import Reranker
from engine.methods.signals import Signal
from engine.methods.word_vectors import MappedVectors
from engine.results.training import Alignment
from engine.search.query import TEMPERATURE_SHARE
from engine.training.alignment import TEXT_WEIGHT, USUAL_WORDS, Aligner, Projection
from engine.training.seeds import Reviewed, Seeds, gather_seeds
from engine.training.vector_maps import Spaces, projected
from index_config.errors import InputError
from index_config.languages import named

ALIGNED, FEWEST_SEEDS = "aligned", 40
# Most rounds, and words of each language in them. Few words find the way at little cost.
SEARCH, POLISH = (30, 3000), (4, 10_000)
HELD_OUT_SHARE, MOST_HELD_OUT, AGREEING_RANKS, SIGNIFICANCE = 0.2, 200, 10, 1e-3
# Pictures' best scores stand out more in some collections than in others, so the text's weight is
# a share of their median. It falls where less than a good share of held-out words agree.
TEXT_SHARE, GOOD_AGREEMENT = 0.7, 0.25
# Files list common words first, and a common word is the likelier translation.
RARITY_PENALTY, EQUALLY_COMMON = 0.02, 1000


def train_aligned(
    pair: Pair, spaces: Spaces, images: Signal, reviews: Reviewed
) -> tuple[Reranker, Alignment]:
    seeds = gather_seeds(pair, images, spaces, reviews)
    _require_enough(pair, spaces, seeds)
    count = len(seeds.words)
    held = np.zeros(count, bool)
    held[spread(count, min(MOST_HELD_OUT, round(HELD_OUT_SHARE * count)))] = True
    aligner, total = Aligner(spaces, seeds), SEARCH[0] + POLISH[0]

    def learn(used: Mask, rounds: int, commonest: int, done: int) -> Projection:
        for step in range(rounds):
            pair.progress("Aligning", done + step, total)
            if not aligner.improve(used, commonest):
                break
        return aligner.projection(used)

    sources = list(spaces.sources)
    targets = spaces.offered(pair.target.by_folded)
    names = {row: word for word, row in spaces.sources.items()}
    words = [names[row] for row in seeds.words[held].tolist()]
    trial = _scorer(spaces, learn(~held, *SEARCH, 0), words, targets)
    agreed, chance = _agreement(trial, words, spaces.target_rows(targets), seeds, held)
    if binom.sf(agreed - 1, len(words), chance) > SIGNIFICANCE:
        raise InputError(
            "The word vectors could not be aligned, so nothing was stored: they agree with the "
            f"pictures on {agreed} of {len(words)} held-out words, which may be chance. Check that "
            f"the files are for {' and '.join(map(named, pair.codes))}. If they are, add pictured "
            "words, accept some translations, or give a dictionary."
        )
    text = _scorer(spaces, learn(np.ones(count, bool), *POLISH, SEARCH[0]), sources, targets)
    pair.progress("Aligning", total, total)

    strength = min(1.0, agreed / len(words) / GOOD_AGREEMENT) ** 2
    leads = seeds.scores[seeds.reviewed :].max(axis=1)
    weight = max(1.0, TEXT_SHARE * float(np.median(leads))) if len(leads) else TEXT_WEIGHT
    trained = sorted(reviews.words & spaces.sources.keys())
    model = Reranker(text, None, TEMPERATURE_SHARE, trained, weight * strength)
    return model, Alignment(
        *pair.codes,
        pictured_words=count - seeds.reviewed,
        accepted_pairs=int(np.isfinite(seeds.scores[: seeds.reviewed]).sum()),
        self_learnt_pairs=len(aligner.pairs),
        held_out=len(words),
        agreed=agreed,
        weak=strength < 1,
        source_words=len(sources),
        target_words=len(targets),
        trained_words=len(trained),
    )


def _require_enough(pair: Pair, spaces: Spaces, seeds: Seeds) -> None:
    sides = (pair.source, spaces.sources), (pair.target, spaces.targets)
    known = [len(language.by_folded.keys() & rows.keys()) for language, rows in sides]
    if len(seeds.words) < FEWEST_SEEDS or len(np.unique(seeds.guesses)) < FEWEST_SEEDS:
        shares = (
            f"{count:,} of {len(language.by_folded):,} {named(language.code)} words"
            for count, (language, _) in zip(known, sides, strict=True)
        )
        raise InputError(
            f"Without a dictionary, training needs at least {FEWEST_SEEDS} words of each language "
            f"with both pictures and a vector. The files have vectors for {' and '.join(shares)}. "
            "Check that each file is for its language, or add pictured words."
        )


def _scorer(
    spaces: Spaces, projection: Projection, sources: list[str], targets: list[str]
) -> MappedVectors:
    rows = spaces.target_rows(targets)
    natives = projected(spaces.native, rows, projection.target).astype(np.float32)
    penalties = spaces.hubness(projection.source, natives)
    penalties += RARITY_PENALTY * np.log1p(rows / EQUALLY_COMMON)
    usual = min(USUAL_WORDS, len(targets))
    return spaces.scored(ALIGNED, projection.source, sources, rows, natives, penalties, usual)


def _agreement(
    text: MappedVectors, words: list[str], rows: Ints, seeds: Seeds, held: Mask
) -> tuple[int, float]:
    """For how many `words` the text's leaders hold a best guess, and the chance of that for one.

    The chance is how often they hold another word's best guess.
    """
    columns, scores = np.arange(len(rows)), seeds.scores[held]
    best = np.where(scores >= scores.max(axis=1, keepdims=True) - 0.01, seeds.guesses[held], -1)
    leaders = (rows[least(-text.scores(word, columns), AGREEING_RANKS)] for word in words)
    table = np.array([np.isin(best, own).any(axis=1) for own in leaders])
    agreed, crossings = int(table.trace()), table.size - len(table)
    return agreed, max((table.sum() - agreed + 1) / crossings, AGREEING_RANKS / len(rows))
