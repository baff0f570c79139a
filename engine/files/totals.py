"""The rows in which a spreadsheet sums up its other rows."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from engine.files.rows import Row

_COUNTED = r"(?:words?|entries|pairs|rows|items|images|pictures|count)"
_FIGURE = re.compile(rf"[-+]?\d[\d\s.,']*(?:%|{_COUNTED})?|=\w+\(.*\)", re.IGNORECASE)
_LABEL = re.compile(
    r"(?:(?P<total>(?:grand |sub-?)?totals?)|totaal|totale|totalt|gesamt|summe?|jumlah|toplam|razem"
    r"|итого|всего|合計|合计|总计|總計|합계|المجموع|average|mean|count)"
    rf"(?: {_COUNTED})?(?P<colon>\s*:)?(?P<figure>\s*\(?\d[\d\s.,]*{_COUNTED}?\)?)?",
    re.IGNORECASE,
)


def without_totals(rows: Iterable[Row]) -> Iterator[Row]:
    """Since "total" is also a word, a row goes only if something else marks it as a sum."""
    above: list[str] = []
    for row, below in pairwise(chain(rows, [None])):
        if row and not _is_total(row[1], above, last=below is None):
            above = row[1]
            yield row


def _is_total(cells: list[str], above: list[str], last: bool) -> bool:
    first, *figures = filter(None, cells)
    if not (label := _LABEL.fullmatch(first)) or not all(map(_FIGURE.fullmatch, figures)):
        return False
    figure_under_text = any(
        _FIGURE.fullmatch(cell) and over and not _FIGURE.fullmatch(over)
        for cell, over in zip(cells, above, strict=False)
    )
    if label["colon"] or (label["total"] and label["figure"]) or figure_under_text:
        return True
    # Otherwise it takes a capital, at the end of the rows or among words that have none.
    stands_out = len(above) > 1 and not any(cell[:1].isupper() for cell in above)
    if label["total"]:
        return first[0].isupper() and (last or stands_out)
    return last and len(above) > 1 and not first[0].islower() and (stands_out or not figures)
