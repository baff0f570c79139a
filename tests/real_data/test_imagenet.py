"""ImageNet's synsets and a sample of its pictures, with the Open Multilingual Wordnet."""

import os
from pathlib import Path

import pytest

from benchmarks.real_data import RealData
from engine.files.table import read_table
from engine.wordnet import Wordnet, read_counts, read_synsets
from ingest import ImageNet

DATA = Path(os.environ["PICTOLEX_DATA"]).absolute()
FILES = DATA / "wordnet"


def wordnet(*names):
    return Wordnet([FILES / f"wn-{name}.tab" for name in names], FILES / "wordnet.is_a.txt")


@pytest.fixture(scope="module")
def arabic():
    return wordnet("data-arb")


def test_all_40_counts_of_table_2(arabic):
    synsets = read_synsets(FILES / "fall2011-synsets.txt")
    levels = arabic.coverage(synsets, read_counts(FILES / "fall2011-counts.tsv"))
    rows = list(read_table(FILES / "table2.tsv", ["subset", "level", "column", "paper", "correct"]))
    assert len(rows) == 40
    synsets.remove("n09450163")
    printed = arabic.coverage(synsets, read_counts(FILES / "fall2011-counts.tsv"))
    for row in (each.cells for each in rows):
        for name, found in (("correct", levels), ("paper", printed)):
            level = found[int(row["level"])]
            tally = level if row["subset"] == "all" else level.without_person
            assert getattr(tally, row["column"].replace("_cum", "_cumulative")) == int(row[name])


@pytest.mark.parametrize(
    ("names", "synsets", "direct"),
    [(("data-arb", "wikt-arb", "cldr-arb"), "ilsvrc", 257), (("data-heb",), "fall2011", 966)],
)
def test_other_lexicons(names, synsets, direct):
    wanted = read_synsets(FILES / f"{synsets}-synsets.txt")
    assert wordnet(*names).coverage(wanted)[0].synsets == direct


def test_the_sample_in_arabic(arabic, index, tmp_path):
    folder = RealData(DATA, tmp_path).unpacked("imagenet-sample")
    summary = index.ingest(ImageNet(folder, arabic), "ar", model="colour")
    assert (summary.embedded, sum(summary.skipped.values())) == (250, 25)
    names = sorted(each.name for each in folder.iterdir())
    label = next(each for each in arabic.labels(names, 0) if each.lemmas)
    assert index.reverse(min((folder / label.synset).iterdir())).words[0].word in label.lemmas
    for word in index.words("ar"):
        typed = "".join(letter for letter in word if not "\u064b" <= letter <= "\u0652")
        assert index.entries(typed, "ar")
