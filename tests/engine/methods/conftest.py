import pytest

from engine import Index
from tests.support import add, clustered_words

ANSWERED = 40


@pytest.fixture(scope="package")
def vocabularies():
    """Synthetic. Of the 60 foreign words, the first `ANSWERED` have an English one."""
    english, foreign = (
        clustered_words(code, [3, 5, 8] * 20, 96, seed) for seed, code in enumerate(("en", "id"), 1)
    )
    return dict(list(english.items())[:ANSWERED]), foreign


@pytest.fixture(scope="package")
def gapped(vocabularies, tmp_path_factory):
    """An index of them, which no test may change."""
    with Index(tmp_path_factory.mktemp("gapped") / "index") as index:
        for code, words in zip(("en", "id"), vocabularies, strict=True):
            add(index, code, words)
        yield index
