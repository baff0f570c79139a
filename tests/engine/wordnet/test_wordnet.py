import io
import json
import random
import tarfile

import pytest
from typer.testing import CliRunner

from cli.main import app
from engine.wordnet import Wordnet, read_counts, read_synsets
from index_config.errors import InputError
from ingest import ImageNet, Options
from tests.support import picture, write_folder

ENTITY, PERSON, ANIMAL, PET = "n00001740", "n00007846", "n00015388", "n01317541"
DOG, PUG, CAT, NURSE, STOKER, SUN = (
    *("n02084071", "n02110958", "n02121620"),
    *("n10366966", "n11318824", "n09450163"),
)
EDGES = [
    *((ENTITY, PERSON), (ENTITY, ANIMAL), (ANIMAL, PET), (ANIMAL, DOG)),
    *((PET, DOG), (DOG, PUG), (PET, CAT), (PERSON, NURSE)),
]
IS_A = "".join(f"{parent} {child}\n" for parent, child in EDGES)
ARABIC = """# A test\tarb\thttp://example.org\tCC0
00015388-n\tarb:lemma\tحَيَوان
02084071-n\tarb:lemma\tكلْب
02084071-n\tarb:lemma:root\tجذر
02084071-n\tarb:lemma:brokenplural\tكلاب
02084071-n\tarb:def\t0\t"a definition
02121620-n\tarb:lemma\tGAP!
02121620-n\tarb:lemma\t
02121620-v\tarb:lemma\tفعل
10366966-n\tlemma\tممرض
11318824-n\tarb:lemma\t!برام_ستوكر\u200f
09450163-n\tarb:lemma\tشمس
"""


@pytest.fixture
def saved(tmp_path):
    def save(name, text):
        (tmp_path / name).write_text(text, "utf-8", newline="")
        return tmp_path / name

    return save


@pytest.fixture
def wordnet(saved):
    plain = saved("wn-wikt-arb.tab", "02084071-n\tarn:lemma\tكلب\n02084071-n\tarn:lemma\tكلْب\n")
    return Wordnet([saved("arb.tab", ARABIC), plain], saved("is_a.txt", IS_A))


def test_labels(wordnet):
    found = wordnet.labels([DOG, PUG, CAT, NURSE, STOKER, SUN, PERSON])
    assert [(each.level, each.ancestor, each.lemmas, each.person) for each in found] == [
        (0, DOG, ("كلْب", "كلب"), False),
        (1, DOG, ("كلْب", "كلب"), False),
        (2, ANIMAL, ("حَيَوان",), False),
        (0, NURSE, ("ممرض",), True),
        (0, STOKER, ("برام ستوكر",), True),
        (0, SUN, ("شمس",), False),
        (None, None, (), False),
    ]
    assert wordnet.label(CAT, max_level=1).level is None
    every = [(each.level, each.ancestor) for each in wordnet.labels([DOG], every=True)]
    assert every == [(0, DOG), (1, ANIMAL), (2, ANIMAL)]


def test_coverage_agrees_with_walking_every_path(saved):
    draw = random.Random(0)
    ids = [ENTITY, PERSON, *(f"n{number:08}" for number in range(10_000, 10_060))]
    parents = {each: draw.sample(ids[:at], min(at, 2)) for at, each in enumerate(ids)}
    parents |= {each: [ENTITY] for each in ids[2:8]}
    worded, wanted = draw.sample(ids, 12), [PERSON, *draw.sample(ids[2:], 40)]
    counts = {each: draw.randrange(1000) for each in wanted}

    def paths(synset):
        return [[synset, *path] for each in parents[synset] for path in paths(each)] or [[synset]]

    wordnet = Wordnet(
        saved("words.txt", "".join(f"{each}\tone, two\n" for each in worded)),
        saved("is_a.txt", "".join(f"{up} {each}\n" for each in ids for up in parents[each])),
    )
    assert wordnet.lemmas[worded[0]] == ("one", "two")
    levels = {
        each: {at for path in paths(each) for at, up in enumerate(path) if up in worded}
        for each in wanted
    }
    others = [each for each in wanted if not any(PERSON in path[1:] for path in paths(each))]
    rows = wordnet.coverage(wanted, counts)
    assert PERSON in others and 1 < len(others) < len(wanted)
    assert [row.level for row in rows] == list(range(1 + max(set().union(*levels.values()))))
    for row in rows:
        for tally, among in ((row, wanted), (row.without_person, others)):
            own = [counts[each] for each in among if row.level in levels[each]]
            so_far = [counts[each] for each in among if min(levels[each], default=99) <= row.level]
            assert (tally.synsets, tally.images) == (len(own), sum(own))
            assert (tally.synsets_cumulative, tally.images_cumulative) == (len(so_far), sum(so_far))


def test_a_wordnet_folder_gives_the_same_hierarchy(saved, wordnet, tmp_path):
    lines = [
        "  1 WordNet 3.0 Copyright 2006\n",
        "09450163 17 n 01 sun 0 001 @i 00001740 n 0000 | x\n",
    ]
    for child, parents in wordnet.hierarchy.parents.items():
        pointers = "".join(f" @ {each[1:]} n 0000" for each in parents)
        lines.append(f"{child[1:]} 05 n 01 w 0 001{pointers} | as in @ 00007846 n 0000\n")
    nouns = saved("data.noun", "".join(lines))
    assert Wordnet(tmp_path / "arb.tab", tmp_path).hierarchy.parents == wordnet.hierarchy.parents
    saved("data.noun", nouns.read_text().replace("3.0", "3.1"))
    with pytest.raises(InputError, match=r"line 1: this file is for WordNet 3\.1"):
        Wordnet(tmp_path / "arb.tab", tmp_path)


@pytest.mark.parametrize(
    ("lexicon", "is_a", "message"),
    [
        (ARABIC + "2084071-n\tlemma\tx\n", IS_A, "line 13: expected an offset"),
        ("02084071-n lemma x\n", IS_A, "line 1: expected .* tabs"),
        ("02084071-n\tdog\n", IS_A, "line 1: expected .* a row type"),
        ("# Nothing\n", IS_A, "no lemma for any noun"),
        ("# Princeton WordNet 3.1\teng\n", IS_A, r"line 1: .* WordNet 3\.1"),
        (ARABIC + "02086723-n\tlemma\tx\n", IS_A, r'line 13: 02086723 is "dog" in WordNet 3\.1'),
        (ARABIC, IS_A + "n02123649 n02124272\n", r'line 9: 02124272 is "cat" in WordNet 3\.1'),
        (ARABIC, IS_A + f"{DOG}\n", "line 9: expected a parent and a child"),
        (ARABIC, f"{CAT} {CAT}\n" + IS_A, f"line 1: {CAT} is its own ancestor"),
        (ARABIC, IS_A + f"{PUG} {DOG}\n", r"line \d: n\d+ is its own ancestor"),
        (ARABIC, f"{ANIMAL} {ENTITY}\n", "line 1: .* parent comes first"),
        (ARABIC, "", "no line with a parent and a child"),
    ],
    ids=range(12),
)
def test_a_bad_file_names_its_line_and_fault(saved, lexicon, is_a, message):
    with pytest.raises(InputError, match=message):
        Wordnet(saved("bad.tab", lexicon), saved("is_a.txt", is_a))


def test_offsets_that_a_whole_hierarchy_lacks_are_of_another_version(saved, monkeypatch):
    monkeypatch.setattr("engine.wordnet.version.WHOLE_HIERARCHY", 7)
    shifted = "".join(f"{int(child[1:]) + 7:08}-n\tlemma\tx\n" for _, child in EDGES)
    with pytest.raises(InputError, match=r"WordNet 3\.1 or another version.* 0 of its 7"):
        Wordnet(saved("new.tab", shifted), saved("is_a.txt", IS_A))


def test_lists_read_the_same_however_they_were_saved(saved):
    for text in (
        f"{DOG}\t12\n{CAT} 7",
        f'\ufeffMine;\r\nwnid;images\r\n"{DOG}";12\r\n;\r\n{CAT};7;',
    ):
        assert read_counts(saved("list.txt", text)) == {DOG: 12, CAT: 7}
        assert read_synsets(saved("list.txt", text)) == [DOG, CAT]
    for row in (f"{CAT}\t1,264", f"{CAT}\t-1", f"{DOG}\t13", "cat\t7"):
        with pytest.raises(InputError, match="line 2"):
            read_counts(saved("list.txt", f"{DOG}\t12\n{row}\n"))


def test_the_commands(saved, tmp_path):
    files = [saved("arb.tab", ARABIC), saved("more.tab", "02121620-n\tlemma\tقط\n")]
    given = ["--wordnet", *files, "--hierarchy", saved("is_a.txt", IS_A), "--json"]
    given += ["--synsets", saved("counts.tsv", f"{PUG}\t5\n{CAT}\t3\n{NURSE}\t1\n")]

    def lines(*arguments):
        done = CliRunner().invoke(app, ["wordnet", *map(str, [*arguments, *given])])
        assert done.exit_code == 0, done.exception
        return [json.loads(line) for line in done.stdout.splitlines()]

    direct, above = lines("coverage", "--counts", tmp_path / "counts.tsv", "--max-level", 1)
    assert (direct["level"], direct["synsets"], direct["images"]) == (0, 2, 4)
    assert (above["images_cumulative"], above["without_person"]["images_cumulative"]) == (9, 8)
    pug, *_ = lines("labels", "-o", tmp_path / "labels.tsv")
    assert pug == {"synset": PUG, "level": 1, "ancestor": DOG, "lemmas": ["كلْب"], "person": False}
    assert f"{PUG}\t1\t{DOG}\tكلْب\tFalse" in (tmp_path / "labels.tsv").read_text("utf-8")


def tar(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, data in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return packed.getvalue()


PICTURES = {PUG: [1, 2], CAT: [3], DOG: [4, 5], NURSE: [6], STOKER: [7]}
TARS = {
    f"{synset}.tar": tar({f"{seed}.png": picture(seed) for seed in seeds})
    for synset, seeds in PICTURES.items()
}


def contents(index):
    return {
        word: [each.origin.partition(".png")[::2] for each in index.entries(word, "ar")[0].images]
        for word in index.words("ar")
    }


def test_ingest_takes_direct_matches_and_no_people_by_default(index, wordnet, tmp_path):
    folder = write_folder(tmp_path / "imagenet" / "train", PICTURES).parent
    (folder / "README").write_text("no picture")
    with pytest.raises(InputError, match=r"holds .*arb\) words, not Hebrew \(he\)"):
        index.ingest(ImageNet(folder, wordnet), "he", model="colour")
    summary = index.ingest(ImageNet(folder, wordnet), "ar", model="colour")
    assert summary.skipped == {
        "synset with no word up to level 0": 2,
        "synset in the person subtree": 2,
        "not in a synset's folder or tar": 1,
    }
    assert contents(index) == {"كلْب": [(str(folder / "train" / DOG / n), "") for n in "45"]}
    assert index.reverse(picture(4)).words[0].word == index.entries("كلب", "ar")[0].word == "كلْب"

    (tars := tmp_path / "tars").mkdir()
    for name, data in TARS.items():
        (tars / name).write_bytes(data[:700] if name.startswith(STOKER) else data)
    summary = index.ingest(ImageNet(tars, wordnet, people=True), "ar")
    assert (summary.added, summary.already_indexed) == (1, 2)
    assert [part.origin for part in summary.unread] == [str(tars / f"{STOKER}.tar")]
    assert set(index.words("ar")) == {"كلْب", "ممرض"}


def test_hypernym_labels_carry_their_level_and_rank_last(index, wordnet, tmp_path):
    (whole := tmp_path / "whole.tar").write_bytes(tar(TARS))
    source = ImageNet(whole, wordnet, max_level=2, options=Options(max_images=3))
    index.ingest(source, "ar", model="colour")
    assert contents(index) == {
        "كلْب": [
            (f"{whole}#{DOG}.tar#4", ""),
            (f"{whole}#{DOG}.tar#5", ""),
            (f"{whole}#{PUG}.tar#1", "#level=1"),
        ],
        "حَيَوان": [(f"{whole}#{CAT}.tar#3", "#level=2")],
    }
