"""Keeping a picture of a person from being answered with a guess at who they are.

The list has no word for a people or a faith. But a model will as gladly put "curry", "turban",
"black" or "gorilla" to a face, so such names are withheld from whatever may show a person.
"""

from itertools import compress

import numpy as np

from engine.arrays import Floats, Mask
from engine.glosses.names import Kind, Names

_PORTRAIT = frozenset({"face", "man", "woman", "person", "boy", "girl", "portrait"})
# Pictures may show a person if the names for people fit this well on average, unless some name
# fits so much better than all of them, as "gorilla" does a gorilla. From the last, they surely do.
_LIKENESS, _PLAINLY_OTHER, _SURELY = 1.05, 2.3, 1.6
# Other things are then offered only if they beat every person by this, as a doll or a guitar may.
_MARGIN = 0.5


class PeopleGuard:
    def __init__(self, names: Names) -> None:
        english = names.kinds != Kind.OWN
        self._people = np.flatnonzero(names.kinds == Kind.PERSON)
        self._portrait = np.flatnonzero(english & [word in _PORTRAIT for word in names.words])
        # By text, so that a user's word for one of these is withheld with it.
        delicate = set(compress(names.texts, np.isin(names.kinds, (Kind.DELICATE, Kind.COLOUR))))
        self._is_delicate: Mask = np.array([text in delicate for text in names.texts], np.bool_)
        self._is_impersonal: Mask = np.isin(names.kinds, (Kind.THING, Kind.QUALITY))

    def withheld(self, fits: Floats) -> Mask | None:
        """The names that must not be offered, given how well each fits. None if there are none."""
        if not len(self._people) or not len(self._portrait):
            return None
        people = fits[self._people]
        likeness = (people.mean() + fits[self._portrait].mean()) / 2
        is_other = fits.max() > people.max() + _PLAINLY_OTHER
        if likeness < (_SURELY if is_other else _LIKENESS):
            return None
        return self._is_delicate | (self._is_impersonal & (fits < people.max() + _MARGIN))
