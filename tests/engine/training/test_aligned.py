"""Training without a dictionary, on synthetic words whose images and word vectors each err."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pytest
from typer.testing import CliRunner

from cli.main import app
from engine import Index
from engine.files.word_vectors import WordVectors
from engine.methods.reranked import Reranker
from engine.training.alignment import Aligner, Projection
from engine.training.seeds import Reviewed, gather_seeds
from engine.training.trainer import _images
from engine.training.vector_maps import Spaces
from index_config.errors import InputError
from tests.support import add

# The first words have images in both languages, and the next few in the foreign one alone.
PICTURED, ONE_SIDED, WORDS = 100, 110, 500
FOREIGN, ENGLISH = ([f"{prefix}{n}" for n in range(WORDS)] for prefix in "fe")
DICTIONARY = dict(zip(FOREIGN, ENGLISH, strict=True))
RANDOM = np.random.default_rng(0)
MEANINGS = RANDOM.standard_normal((WORDS, 16))
TURNED = (MEANINGS + RANDOM.normal(0, 0.5, MEANINGS.shape)) @ RANDOM.standard_normal((16, 24))
LOOKS = RANDOM.standard_normal((ONE_SIDED, 1, 24))


def images(words):
    noise = RANDOM.normal(0, 1.3, (len(words), 2, 24))
    return dict(zip(words, (1 + LOOKS[: len(words)] + noise).astype(np.float32), strict=True))


def write_vec(path, words, vectors):
    rows = zip(words, vectors.round(4), strict=False)
    path.write_text("".join(f"{word} {' '.join(map(str, row))}\n" for word, row in rows))
    return str(path)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aligned")
    files = {
        "source_vectors": write_vec(folder / "qaa.vec", FOREIGN, TURNED),
        "target_vectors": write_vec(
            folder / "en.vec", [*ENGLISH, ","], MEANINGS[[*range(WORDS), 0]]
        ),
    }
    with Index(folder / "index") as index:
        add(index, "en", images(ENGLISH[:PICTURED]))
        add(index, "qaa", images(FOREIGN[:ONE_SIDED]))
        yield SimpleNamespace(index=index, files=files, folder=folder)


@pytest.fixture
def index(built):
    yield built.index
    for review in built.index.reviews():
        built.index.undo_review(review.id)


def best(index, words):
    found = index.translate_many(words, "qaa", method="reranked", k=1)
    return [each.translations[0].word for each in found]


def test_it_beats_the_pictures_and_reaches_words_without_them(index, built):
    result = index.train_reranker(source="qaa", **built.files)
    assert (result.pictured_words, result.accepted_pairs, result.weak) == (ONE_SIDED, 0, False)
    assert (result.source_words, result.target_words) == (WORDS, WORDS)
    both, alone = index.report({"qaa": DICTIONARY}, methods=["reranked", "calibrated"]).evaluations
    assert both.evaluated == PICTURED
    assert both.top1 > alone.top1 + 0.15

    right = np.array(best(index, FOREIGN)) == ENGLISH
    parts = np.split(right, [PICTURED, ONE_SIDED])
    measured = index.eval_reranker(DICTIONARY, "qaa")
    assert measured.candidates == WORDS
    assert list(measured.by_pictures) == ["pictured", "unpictured_translation", "unpictured"]
    for part, accuracy in zip(parts, measured.by_pictures.values(), strict=True):
        assert (accuracy.evaluated, accuracy.top1) == (len(part), pytest.approx(part.mean()))
    assert parts[1].any()
    assert parts[2].mean() > 0.7


def test_reviewed_words_are_left_out_of_evaluations(index, built):
    index.accept("f1", "e1", "qaa")
    index.correct("f105", "e2", "E105", "qaa")
    index.reject("f3", "e4", "qaa")
    index.judge_picture(
        "f5", index.entries("f5", "qaa")[0].images[0].content_hash, "qaa", good=True
    )
    result = index.train_reranker(None, "qaa", **built.files)
    assert (result.pictured_words, result.accepted_pairs) == (ONE_SIDED - 2, 2)
    judged = index.eval(DICTIONARY, "qaa", method="reranked")
    assert set(FOREIGN[:PICTURED]) - {each.word for each in judged.word_results} == {"f1", "f3"}
    measured = index.eval_reranker(DICTIONARY, "qaa")
    assert result.trained_words == judged.trained_words == measured.trained_words == 3


def test_a_rejected_pair_is_never_learnt_from(index):
    spaces = Spaces(WordVectors(FOREIGN, TURNED), WordVectors(ENGLISH, MEANINGS))
    pair = index._whole_pair("qaa", "en", lambda *_: None)

    def learnt():
        reviews = Reviewed.of(index.standing(word, "qaa") for word in FOREIGN[:5])
        seeds = gather_seeds(pair, _images(pair), spaces, reviews)
        aligner = Aligner(spaces, seeds)
        for _ in range(3):
            aligner.improve(np.ones(len(seeds.words), bool), WORDS)
        guessed = (seeds.guesses == seeds.words[:, None]) & np.isfinite(seeds.scores)
        found = [word for word, other in aligner.pairs if word == other]
        return [
            set(range(5)).intersection(each) for each in (seeds.words[guessed.any(axis=1)], found)
        ]

    assert all(learnt())
    for n in range(5):
        index.reject(FOREIGN[n], ENGLISH[n].upper(), "qaa")
    assert not any(learnt())


@pytest.mark.parametrize(
    "vectors",
    [np.random.default_rng(1).permutation(TURNED), RANDOM.normal(size=(WORDS, 200)), 0 * TURNED],
    ids=["shuffled", "enough dimensions to memorise", "zero"],
)
def test_unrelated_vectors_are_refused_and_the_stored_model_stays(index, built, vectors):
    index.train_reranker(source="qaa", **built.files)
    before = best(index, FOREIGN[-20:])
    unrelated = {"source_vectors": write_vec(built.folder / "other.vec", FOREIGN, vectors)}
    with pytest.raises(InputError, match="could not be aligned, so nothing was stored"):
        index.train_reranker(source="qaa", **built.files | unrelated)
    assert best(index, FOREIGN[-20:]) == before


def test_what_is_missing_is_named(index, built):
    swapped = dict(zip(built.files, reversed(built.files.values()), strict=True))
    few = {"source_vectors": write_vec(built.folder / "few.vec", FOREIGN, TURNED[:30])}
    for options, message in (
        (swapped, "exchange `source_vectors` and `target_vectors`"),
        (dict.fromkeys(built.files, built.files["target_vectors"]), "given for both languages"),
        (built.files | few, "at least 40 words .* 30 of 110 "),
        ({"scores": "scores.tsv"}, "`scores` needs a dictionary"),
    ):
        with pytest.raises(InputError, match=message):
            index.train_reranker(source="qaa", **options)
    with pytest.raises(InputError, match="Give `source`"):
        index.train_reranker("qaa", **built.files)


def test_the_commands(index, built):
    def run(*arguments):
        given = [*arguments, "--from=qaa", f"--index={index.place}"]
        done = CliRunner().invoke(app, ["rerank", *given])
        assert done.exit_code == 0, done.output
        return done.stdout

    files = [f"--{name.replace('_', '-')}={file}" for name, file in built.files.items()]
    summary = run("train", *files)
    assert "the pictures of 110 words" in summary
    assert "Accuracy has not been measured" in summary
    assert json.loads(run("train", *files, "--json"))["pictured_words"] == ONE_SIDED
    gold = built.folder / "gold.tsv"
    gold.write_text("f1\te1\nf200\te200\nf201\te201\nf202\tunheard\nunheard\te1\n")
    measured = json.loads(run("eval", str(gold), "--json"))
    assert (measured["by_pictures"]["unpictured"]["evaluated"], measured["unknown_words"]) == (2, 2)
    assert "without pictures" in run("eval", str(gold))


def test_the_projection_is_canonical_correlation():
    """With weights that dwarf the shrinkage, each axis has the correlation that QR and SVD give."""
    foreign, native = TURNED[:, :12], MEANINGS
    projection = Projection.fit(foreign, native, np.full(WORDS, 1e4))
    expected = np.linalg.svd(np.linalg.qr(foreign)[0].T @ np.linalg.qr(native)[0])[1]
    crossed = 1e4 * (foreign @ projection.source).T @ (native @ projection.target)
    np.testing.assert_allclose(crossed, np.diag(expected**3), atol=1e-4)


def test_a_model_stored_without_a_text_weight_loads():
    text = {"name": "csls", "sources": ["a"], "targets": ["x", "y"]}
    about = json.dumps({"text": text, "temperature": 0.1, "trained_words": ["b"]})
    np.savez(
        stored := io.BytesIO(),
        about=np.frombuffer(about.encode(), np.uint8),
        mapped=np.eye(1, 2, dtype=np.float16),
        natives=np.eye(2, dtype=np.float16),
        penalties=np.zeros(2, np.float32),
        usual=np.array(2),
        hidden_weights=np.ones((3, 4)),
        hidden_bias=np.zeros(4),
        output_weights=np.ones(4),
        output_bias=np.zeros(1),
    )
    model = Reranker.from_bytes(stored.getvalue())
    mix = model(SimpleNamespace(concreteness=3), [True, True])
    assert mix.score(np.array([[1, 2]], np.float32)) == pytest.approx([12.03])
    assert (mix.temperature, model.trained_words) == (0.1, ["b"])
    assert model.text.scores("a", np.arange(2)) == pytest.approx([1, -1])
