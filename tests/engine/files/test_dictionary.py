import numpy as np
import pytest

from engine.files.dictionary import as_dictionary, read_dictionary
from index_config.errors import InputError

PAIRS = (("anjing", "dog"), ("lari", "run"), ("total", "total"), ("merah", "red"))
EXTRAS = {
    "pos": ["noun", "v.", "NOUN", "adj"],
    "id": ["1", "2", "3", "4"],
    "No.": ["A-001", "A-002", "A-003", "A-004"],
    "frequency": ["1,204", "87", "12", "950"],
    "IPA": ["/andʒiŋ/", "/lari/", "/total/", "/merah/"],
    "picture": ["a.jpg", "b.jpg", "https://example.org/c", "d.png"],
    "added": ["2024-01-02", "2024-01-03", "3/1/2024", "2024-01-03"],
    "usage": ["Anjing itu besar.", "Dia lari cepat.", "Berapa total semuanya?", "Apel itu merah."],
}
NEED_A_HEADER = {
    "source": ["Ana", "Budi", "Ana", "Citra"],
    "Dutch": ["hond", "rennen", "totaal", "rood"],
    "gloss": ["canine", "jog", "sum", "crimson"],
    "concreteness": ["4.9", "4.3", "2.1", "4.2"],
    "confidence": ["5", "4", "5", "3"],
    "anything": ["a pet", "", "", "a colour"],
}


@pytest.fixture
def read(tmp_path):
    def reading(content, languages=("id", "en"), **options):
        (file := tmp_path / "gold.txt").write_text(content, "utf-8")
        return read_dictionary(str(file), languages, **options)

    return reading


def with_column(name, place, header):
    rows = [["word", "translation"], *map(list, PAIRS)]
    for row, cell in zip(rows, [name, *(EXTRAS | NEED_A_HEADER)[name]], strict=True):
        row.insert(place, cell)
    return "".join("\t".join(row) + "\n" for row in rows[not header :])


@pytest.mark.parametrize("place", range(3))
def test_an_extra_column_is_ignored_in_any_place(read, place):
    for name in EXTRAS | NEED_A_HEADER:
        assert read(with_column(name, place, header=True)).pairs == PAIRS, name
    for name in EXTRAS:
        assert read(with_column(name, place, header=False)).pairs == PAIRS, name


def test_a_column_of_a_few_labels_needs_no_header(read):
    words = [(f"{letter}ata", f"{letter}ord") for letter in "bcdfghjk"]
    rows = (f"{('farm', 'home')[at % 2]},{a},{b}\n" for at, (a, b) in enumerate(words))
    assert read("".join(rows)).pairs == tuple(words)


@pytest.mark.parametrize(
    ("content", "languages"),
    [
        ("English,Portuguese\ndog,cão\n", ("pt-BR", "en")),
        ("en,pt_BR\ndog,cão\n", ("pt", "en-GB")),
        ("Inglês,Português\ndog,cão\n", ("Portuguese", "English")),
        ("pt-PT,English,pt-BR\ncadela,dog,cão\n", ("pt-BR", "en")),
        ("Chinese,English\ncão,dog\n", ("cmn", "en")),
        ("English,Mon\ndog,cão\n", ("mnw", "en")),
        ("English,Tagalog\ndog,cão\n", ("fil", "en")),
        ("English,POS,Our language\ndog,n,cão\n", ("qaa", "en")),
        ("ID,English gloss,Indonesian word\nx7,dog,cão\n", ("id", "en")),
        ("Lamaholot,English,Source\ncão,dog,Ana\n", ("qaa", "en")),
        ("id,en\ncão,dog\n", ("id", "en")),
        ("translation,word\ndog,cão\n", None),
        ("word,French\ndog,cão\n", ("fr", "en")),
        ("English,Portuguese\ncão,dog\n", None),
        (",word,translation\n0,cão,dog\n", None),
        ("Source word,Target word\ncão,dog\nSource word,Target word\n", None),
        ("mot;catégorie;traduction\ncão;nom;dog\n", None),
        ("Author:,Ana\n\nHeadword,Part of speech,Meaning\ncão,n,dog\n", None),
    ],
)
def test_headers(read, content, languages):
    assert read(content, languages).pairs == (("cão", "dog"),)


def test_swap_agrees_with_a_header_that_is_the_other_way_round(read):
    assert read("English,Indonesian\ndog,anjing\n", swap=True).pairs == (("anjing", "dog"),)
    assert read("original\tforeign\ndog\tanjing\n", swap=True).pairs == (("anjing", "dog"),)


@pytest.mark.parametrize(
    "rows",
    [
        [("kata", "word"), ("sumber", "source"), ("inggris", "English")],
        [("inggris", "English"), ("lari", "run")],
        [("en", "into"), ("de", "from", "to")],
        [("id0", "en0"), ("id1", "en1")],
        [("satu", "1"), ("dua", "2")],
        [("arti", "meaning"), ("kata", "word", "say")],
        [("w1", "e1", "e2"), ("w2", "e3", "e4")],
        [("anjing", "dog", "hound"), ("lari", "run", "jog", "flee"), ("Total", "Total", "sum")],
        [('"anjing', 'dog"'), ('"', '"'), ("lari", '"run')],
    ],
)
def test_entries_are_not_taken_for_headers_notes_or_totals(read, rows):
    found = read("".join("\t".join(row) + "\n" for row in rows))
    assert found.pairs == tuple((word, other) for word, *others in rows for other in others)


@pytest.mark.parametrize(
    "content",
    [
        "word,translation,score\nanjing,dog,3\nanjing,cat,1\n",
        "word\ttranslation\trank\tconfidence\tscore\tavgmax\nanjing\tdog\t1\t1.0\t\t\n",
        "Similarity;Indonesian;English\n0,93;anjing;dog\n",
        "src,tgt,bert\nanjing,dog,0.9\nanjing,cat,0.2\n",
        "src,tgt,rank\nanjing,dog,1\nanjing,cat,2\nlari,run,1\nlari,red,2\n",
        "anjing\tdog\t0.93\nanjing\tcat\t1e-3\n",
        "anjing dog -0.5\n",
        "anjing dog 93\nanjing cat 12\nlari run 88\nlari red 7\n",
        "anjing,dog,1\nanjing,cat,2\nlari,run,1\nlari,red,2\n",
    ],
)
def test_scored_pairs_are_no_gold(read, content):
    with pytest.raises(InputError, match="scored pairs"):
        read(content)


def test_a_header_that_leaves_a_choice_is_refused(read):
    with pytest.raises(InputError, match="line 1: cannot tell which column holds the words"):
        read("ours,theirs,English\nanjing,asu,dog\n")


def test_totals_are_reported_and_a_quoted_tab_stays_in_its_cell(read):
    found = read('word\tnote\ttranslation\nanjing\t"a\tpet"\tdog\nTotal\t\t1\n')
    assert found.pairs == (("anjing", "dog"),)
    assert [(row.line, row.cause) for row in found.skipped][1:] == [(3, "a total")]
    assert read('anjing\t"big\tdog"\n').pairs == (("anjing", "big\tdog"),)


def test_python_values_are_dictionaries():
    pairs = (("anjing", "dog"), ("anjing", "hound"), ("lari", "run"))
    mapping = {"anjing": ["dog", "hound"], "lari": "run"}
    for given in (mapping, mapping.items(), pairs, iter(pairs), np.array(pairs)):
        assert as_dictionary(given, ("id", "en")).pairs == pairs


@pytest.mark.parametrize(
    "given", [{}, None, ["ab"], {"a": 1}, {"a": [None]}, {"a": {"b": 0.5}}, [("a", "b", 0.5)]]
)
def test_other_values_are_refused(given):
    with pytest.raises(InputError, match="dictionary"):
        as_dictionary(given, ("id", "en"))
