import gzip
import math
import random
from collections import Counter

import pytest
from typer.testing import CliRunner

from cli.main import app
from engine.files.word_list import read_word_list
from engine.objects.listing import object_words
from index_config.errors import InputError

THINGS = ["hammer", "kettle", "dog", "trowel", "cafetière", "x-ray"]
IDEAS = ["reason", "doubt", "theory"]
OF_THINGS = ["This is a picture of a {}.", "She dropped the {} on it.", "A small {}, and no more."]
OF_IDEAS = ["It was without {} that he spoke.", "In {} we trust.", "That is the {} of it."]


def text(sentences=400):
    draw = random.Random(0)
    kinds = draw.choices([(THINGS, OF_THINGS), (IDEAS, OF_IDEAS)], k=sentences)
    return " ".join(draw.choice(forms).format(draw.choice(words)) for words, forms in kinds)


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_text(content, "utf-8")
        return tmp_path / name

    return save


@pytest.mark.parametrize("block", [50, 1 << 20])
def test_scores_agree_with_plain_counting(saved, monkeypatch, block):
    monkeypatch.setattr("engine.files.corpus.BLOCK_CHARACTERS", block)
    corpus, seeds = text(120), ["hammer", "dog"]
    found = object_words(
        saved("text.txt", corpus),
        patterns=saved("patterns.txt", "# Mine\nPicture of a|an *\nsmall *,\nof a *\n"),
        seeds=saved("seeds.txt", "Hammer\ndog\nunicorn\n"),
        by_similarity=1000,
        min_count=3,
    )
    tokens = corpus.lower().replace(".", " .").replace(",", " ,").split()
    counts, slots, sides = Counter(tokens), Counter(), {word: Counter() for word in tokens}
    for at, word in enumerate(tokens):
        slots[word] += tokens[at - 2 : at] == ["of", "a"] or tokens[at - 1] == "small"
        sides[word].update(("left", each) for each in tokens[max(0, at - 1) : at])
        sides[word].update(("right", each) for each in tokens[at + 1 : at + 2])

    def cosine(first, second):
        shared = sum(math.sqrt(count * second[key]) for key, count in first.items())
        return shared / math.sqrt(first.total() * second.total())

    assert (found.tokens, found.seeds) == (len(tokens), tuple(seeds))
    assert {each.word: each.pattern_score for each in found.words if each.pattern_score} == {
        word: slots[word] / counts[word] for word in THINGS if slots[word] > 1
    }
    for each in found.words:
        expected = sum(cosine(sides[each.word], sides[seed]) for seed in seeds) / 2
        assert (each.count, each.similarity) == (counts[each.word], pytest.approx(expected, 1e-5))


def test_the_defaults_give_a_list_that_ingest_reads(tmp_path):
    (corpus := tmp_path / "text.gz").write_bytes(gzip.compress(text().encode("latin-1")))
    for name in ("words.txt", "words.csv"):
        given = ["vocabulary", corpus, "--encoding=latin-1", "--by-similarity=6", "-o"]
        assert CliRunner().invoke(app, [*map(str, given), str(tmp_path / name)]).exit_code == 0
        assert sorted(read_word_list(tmp_path / name)) == sorted(THINGS)
    with pytest.raises(InputError, match="`encoding`"):
        object_words(corpus)
    refusal = CliRunner().invoke(app, [*map(str, given), str(corpus)]).exception
    assert "is an input" in str(refusal)


def test_another_language_needs_its_own_patterns_and_they_give_seeds(saved):
    hindi = saved("hi.txt", "यह किताब की तस्वीर है । यह कुर्सी टूटी है । यह किताब टूटी है । " * 10)
    with pytest.raises(InputError, match="not English"):
        object_words(hindi)
    found = object_words(hindi, patterns=saved("patterns.txt", "* की तस्वीर"), by_similarity=2)
    assert [each.word for each in found.words] == ["किताब", "कुर्सी"]


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("patterns", "a *\na picture of\n", r"line 2: .* one \*"),
        ("patterns", "* of *", r"line 1: .* one \*"),
        ("patterns", "a|l'une *", "line 1: each choice"),
        ("patterns", "# None\n", "has no patterns"),
        ("seeds", "unicorn\n", "No seed"),
    ],
)
def test_bad_patterns_and_seeds(saved, option, content, message):
    with pytest.raises(InputError, match=message):
        object_words(saved("text.txt", text()), **{option: saved("given.txt", content)})


def test_bad_corpora(saved):
    for name, content, message in [
        ("empty.txt", "", "No word occurs"),
        ("plain.gz", "text", "Cannot read"),
        ("solid.txt", "字" * (1 << 21), "segment it"),
    ]:
        with pytest.raises(InputError, match=message):
            object_words(saved(name, content))
