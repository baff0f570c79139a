"""Random runs of ingest, remove, reopen and translate, beside a dictionary of NumPy arrays."""

import secrets

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from engine import Index
from index_config.schema import content_hash
from tests.support import add, oracle

# A small pool, so that words share images and ingests repeat themselves.
IMAGES = np.random.default_rng(0).standard_normal((12, 8)).astype(np.float32)
WORDS = st.sampled_from(["cat", "Cat", "null", "../x", "قطة", "a b"])
NUMBERS = st.integers(0, len(IMAGES) - 1)


class Machine(RuleBasedStateMachine):
    def __init__(self, place):
        super().__init__()
        self.index, self.model = Index(place), {}
        add(self.index, "id", {"query": IMAGES[:3]})

    @rule(words=st.dictionaries(WORDS, st.lists(NUMBERS, min_size=1, max_size=5), min_size=1))
    def ingest(self, words):
        added = add(self.index, "en", {word: IMAGES[rows] for word, rows in words.items()}).added
        assert added == sum(len(set(rows) - self.model.get(w, set())) for w, rows in words.items())
        for word, rows in words.items():
            self.model.setdefault(word, set()).update(rows)

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def remove_word(self, data):
        word = data.draw(st.sampled_from(sorted(self.model)))
        assert self.index.remove_words([word], "en").images == len(self.model.pop(word))

    @precondition(lambda self: self.model)
    @rule(data=st.data())
    def remove_image(self, data):
        row = data.draw(st.sampled_from(sorted(set().union(*self.model.values()))))
        self.index.remove_image(content_hash(IMAGES[row].tobytes()).hex(), "en")
        self.model = {word: rest for word, rows in self.model.items() if (rest := rows - {row})}

    @rule()
    def reopen(self):
        self.index.close()
        self.index = Index(self.index.place)

    @invariant()
    def translates_as_the_model_does(self):
        sizes = {code: each.images for code, each in self.index.info().languages.items()}
        assert sizes == {"id": 3} | (
            {"en": sum(map(len, self.model.values()))} if self.model else {}
        )
        if self.model:
            images = {word: IMAGES[sorted(rows)] for word, rows in self.model.items()}
            for search in ("neighbours", "scan"):
                lookup = self.index.translate("query", "id", method="avgmax", search=search)
                oracle.assert_best(lookup, oracle.scores(IMAGES[:3], images), 10)

    def teardown(self):
        assert self.index.check().findings == ()
        self.index.close()


@pytest.mark.sweep
@pytest.mark.parametrize("on_server", [False, True])
def test_an_index_behaves_as_a_dictionary_of_arrays(on_server, request, tmp_path):
    root = request.getfixturevalue("stand_in").url if on_server else tmp_path
    run_state_machine_as_test(
        lambda: Machine(f"{root}/{secrets.token_hex(4)}"),
        settings=settings(max_examples=3, stateful_step_count=12),
    )
