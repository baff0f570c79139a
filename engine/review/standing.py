"""What a run of decisions comes to."""

from collections import defaultdict
from collections.abc import Iterable

from engine.results.reviews import Review, Standing, Verdict

_LISTS = Verdict.ACCEPTED, Verdict.REJECTED, Verdict.GOOD, Verdict.BAD


def standings(reviews: Iterable[Review]) -> dict[str, Standing]:
    """By word, from one language pair's decisions, oldest first. The latest on a thing stands."""
    words: dict[str, dict[tuple[str, str], str]] = defaultdict(dict)
    for each in reviews:
        verdicts = words[each.word]
        if each.verdict == Verdict.CORRECTED:
            verdicts[each.target, each.translation] = Verdict.REJECTED
            verdicts[each.target, each.correction] = Verdict.ACCEPTED
        else:
            verdicts[each.target, each.translation or each.content_hash] = each.verdict
    return {word: _standing(word, verdicts) for word, verdicts in words.items()}


def _standing(word: str, verdicts: dict[tuple[str, str], str]) -> Standing:
    lists = (
        tuple(thing for (_, thing), verdict in verdicts.items() if verdict == wanted)
        for wanted in _LISTS
    )
    return Standing(word, *lists)
