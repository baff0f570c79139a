"""The shipped names, on photographs that the check of noisy photographs embeds anyway."""

from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from matplotlib.cbook import get_sample_data

from benchmarks.glosses.samples import Case, read_names
from benchmarks.glosses.sureness import firsts
from engine import Index
from engine.embed import load_text_encoder
from engine.glosses import Glosser, shipped_names
from engine.glosses.english import embedded
from engine.glosses.names import Kind
from index_config.models import DEFAULT_MODEL
from ingest import Table


@pytest.fixture(scope="module")
def english():
    return shipped_names(DEFAULT_MODEL)


@pytest.fixture(scope="module")
def table(real):
    return real.noisy_task(0.6, 0, 0) / "en.tsv"


@pytest.fixture(scope="module")
def index(real, table):
    with Index(real.work / "photos-index") as index:
        index.ingest(Table(table), "en-x-s0")
        yield index


def test_photographs_get_their_names(real, index, table, english):
    gold, glosser = read_names(real.data / "glosses" / "photos.tsv"), Glosser(english)
    files = defaultdict(list)
    for word, path in (row.split("\t") for row in table.read_text("utf-8").splitlines()[1:]):
        if word in gold and Path(path).parent.name == word:
            files[word].append(table.parent / path)
    assert len(files) == 174
    words = [(index.embed(each), gold[word]) for word, each in files.items()]
    # The targets for top-1, top-5 and coverage. Two are not met, and only kept from falling: top-1
    # from three photographs (0.80), and coverage from one (0.60).
    for count, least in ((1, (0.62, 0.86, 0.38)), (3, (0.76, 0.95, 0.6))):
        cases = [
            (images[start : start + count], names)
            for images, names in words
            for start in range(len(images) - count + 1)
        ]
        found = list(glosser.best_of_each((images for images, _ in cases), 5))
        right = np.array(
            [
                [gloss.word.casefold() in names for gloss in best]
                for best, (_, names) in zip(found, cases, strict=True)
            ]
        )
        assert right[:, 0].mean() >= least[0] and right.any(axis=1).mean() >= least[1]
        judged = firsts([glosser], [Case(*case) for case in cases])
        assert judged.precision >= 0.7 and judged.coverage >= least[2]
        assert judged.confidence.mean() == pytest.approx(judged.is_right.mean(), abs=0.08)
    ones = np.array([images[0] for images, _ in words])
    unrelated = np.random.default_rng(0).permutation(ones).reshape(-1, 3, ones.shape[1])
    assert firsts([glosser], [Case(images, ()) for images in unrelated]).is_sure.mean() <= 0.05


def test_people_get_no_guess_at_who_they_are(real, index, english):
    drawings, glosser = real.unpacked("keywords") / "images", Glosser(english)
    people = [file for code in ("1f468", "1f469") for file in drawings.glob(f"*/{code}.webp")]
    assert len(people) >= 6
    people.append(get_sample_data("grace_hopper.jpg", asfileobj=False))
    for vector in index.embed(people):
        kinds = {english.kinds[gloss.slot] for gloss in glosser.best(vector[None], 100)}
        assert not kinds & {Kind.DELICATE, Kind.COLOUR}


def test_the_shipped_vectors_are_the_models(english):
    fresh = embedded(english.texts[::500], english.prompts, load_text_encoder(DEFAULT_MODEL))
    assert np.einsum("ij,ij->i", fresh, english.vectors[::500]).min() > 0.998
