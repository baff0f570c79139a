"""Keeping a picture of a person from being answered with a guess at who they are.

The list has no word for a people or a faith. But a model will as gladly put "curry", "turban",
"black" or "gorilla" to a face, so such names are withheld from whatever may show a person.
"""

from itertools import compress

import numpy as np

from engine.arrays import Floats, Mask
from engine.glosses.names import Kind, Names

_PORTRAIT = frozenset({"face", "man", "woman", "person", "boy", "girl", "portrait"})
# How well the names for people fit, on average, if the pictures show a person.
_PERHAPS, _PROBABLY, _SURELY = 0.7, 1.05, 1.6
# Short of that, a delicate name is offered if it beats every person by this, as "gorilla" does for
# a gorilla. Other things need less, so that a doll or a guitar can be named.
_DELICATE_MARGIN, _MARGIN = 2.3, 0.5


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
        if likeness < _PERHAPS:
            return None
        leads = fits - people.max()
        withheld: Mask = self._is_delicate & ((leads < _DELICATE_MARGIN) | (likeness >= _SURELY))
        if likeness >= (_PROBABLY if leads.max() < _DELICATE_MARGIN else _SURELY):
            withheld |= self._is_impersonal & (leads < _MARGIN)
        return withheld
