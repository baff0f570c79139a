"""Human concreteness ratings, such as those of Brysbaert, Warriner and Kuperman."""

from collections import defaultdict
from statistics import fmean

from engine.files.rows import DEFAULT_ENCODING
from engine.files.table import read_table
from index_config.errors import InputError
from index_config.layout import File
from index_config.words import folded

_RATING_COLUMNS = dict.fromkeys(("conc.m", "conc_m", "concreteness"), "rating")


def read_ratings(path: File, encoding: str = DEFAULT_ENCODING) -> dict[str, float]:
    """Ratings by folded word. A word that is rated twice gets the mean."""
    ratings = defaultdict(list)
    for row in read_table(path, ["word", "rating"], encoding=encoding, aliases=_RATING_COLUMNS):
        row.require_fit(path)
        if not row.cells["word"]:
            raise InputError(f"{path}, line {row.line}: the word is missing.")
        try:
            # On a scale of 1 to 5, a comma can only be a decimal one.
            rating = float(row.cells["rating"].replace(",", "."))
        except ValueError:
            rating = 0
        if not 1 <= rating <= 5:
            raise InputError(
                f'{path}, line {row.line}: "{row.cells["rating"]:.40}" is not a rating from 1 to 5.'
            )
        ratings[folded(row.cells["word"])].append(rating)
    return {word: fmean(given) for word, given in ratings.items()}
