import numpy as np
import pytest

from engine import Index, PictolexError, register_method
from engine.methods import registry
from engine.methods.avgmax import AvgMax
from tests.support import oracle


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    yield
    registry._installed.cache_clear()


def mean_cosine(word, candidates):
    return candidates.means @ word.images.mean(axis=0)


class Stateful:
    """In scikit-learn's manner: `fit` returns the object itself."""

    offset = 0

    def fit(self, source, target):
        self.means = target.means
        return self

    def __call__(self, word, candidates):
        return self.means[candidates.numbers] @ word.images.mean(axis=0) + self.offset


def test_installed_methods_appear_and_a_broken_one_harms_no_other(gapped, tmp_path, monkeypatch):
    (info := tmp_path / "extra-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (tmp_path / "extra_broken.py").write_text("raise RuntimeError('no\\nlicence')")
    points = [f"mean = {__name__}:mean_cosine", f"fitted = {__name__}:Stateful"]
    points += ["broken = extra_broken:score", f"avgmax = {__name__}:mean_cosine"]
    (info / "entry_points.txt").write_text("\n".join(["[pictolex.methods]", *points]))
    monkeypatch.syspath_prepend(tmp_path)
    registry._installed.cache_clear()

    assert set(gapped.methods("id")) - set(registry.BUILT_IN) == {"mean", "fitted"}
    for name in ("mean", "fitted"):
        lookup = gapped.translate("id2", "id", method=name)
        assert (lookup.method, lookup.translations[0].word) == (name, "en2")
    assert isinstance(registry.find_method("avgmax"), AvgMax)
    with pytest.raises(PictolexError, match=r'"broken" does not load: no licence\.'):
        gapped.translate("id2", "id", method="broken")
    with pytest.raises(PictolexError, match=r"no choice of method.* mean"):
        gapped.translate("id2", "id", method="maen")


def test_registered_names(gapped):
    register_method(AvgMax(), "again")
    register_method(mean_cosine)
    assert gapped.translate("id2", "id", method="again").method == "again"
    labels = {each.name: each.label for each in gapped.method_choices("id")}
    assert (labels["mean_cosine"], labels["avgmax"]) == ("mean_cosine", "AvgMax")
    for given, name, message in (
        (mean_cosine, "csls", "built-in"),
        (lambda *_: [], None, "Give it a `name`"),
        (mean_cosine, "a,b", "no name"),
        (Stateful, None, "is no method"),
    ):
        with pytest.raises(PictolexError, match=message):
            register_method(given, name)


def test_a_fit_belongs_to_one_pair_and_one_setting(gapped):
    method = Stateful()
    first = gapped.translate("id2", "id", method=method)
    assert gapped.translate("en2", "en", "id", method=method).translations[0].word == "id2"
    assert gapped.translate("id2", "id", method=method) == first
    method.offset = 5
    moved = gapped.translate("id2", "id", method=method)
    assert moved.translations[0].score == pytest.approx(first.translations[0].score + 5)


def test_a_method_cannot_spoil_what_it_is_given(gapped):
    def centring(word, candidates):
        word.images[:] -= word.images.mean(axis=0)

    with pytest.raises(ValueError, match="read-only"):
        gapped.translate("id2", "id", method=centring)


@pytest.mark.parametrize("search", ["scan", "neighbours"])
def test_no_candidates(gapped, search):
    for method in (mean_cosine, "csls", "edit", "combined", None):
        found = gapped.translate("id2", "id", method=method, search=search, min_concreteness=5)
        assert found.translations == ()
    passing = gapped.translate("id2", "id", method=lambda _, c: [np.nan] * len(c), search=search)
    assert passing.translations == ()


@pytest.mark.parametrize(
    "method",
    [
        lambda word, candidates: None,
        lambda word, candidates: [1.0],
        lambda word, candidates: candidates.words,
        lambda word, candidates: np.full(len(candidates), np.inf),
        type("Unfit", (), {"fit": lambda *_: None})(),
    ],
)
def test_a_bad_answer_is_named(gapped, method):
    with pytest.raises(PictolexError, match=r'method ".*" must'):
        gapped.translate("id2", "id", method=method)


def test_neighbours_narrow_a_large_vocabulary(corpus):
    path, english, foreign = corpus
    counts = []

    def counting(word, candidates):
        counts.append(len(candidates))
        return [oracle.avgmax(word.images, images) for images in candidates.images]

    with Index(path) as index:
        narrowed, whole = (
            index.translate("id4", "id", method=counting, search=search)
            for search in ("neighbours", "scan")
        )
    assert counts[0] < counts[1] == len(english)
    assert (narrowed.search, narrowed.translations) == ("neighbours", whole.translations)
    oracle.assert_best(narrowed, oracle.scores(foreign["id4"], english), 10)
