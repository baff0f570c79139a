import csv
import json
import re

import numpy as np
import pyarrow.parquet as pq
import pytest

from engine import Index
from engine.files.dictionary import Dictionary, read_dictionary
from engine.files.pair_scores import read_pair_scores
from index_config.errors import InputError
from ingest import Table
from tests.support import add, clustered_words, oracle, run, run_json, write_folder

SIZES = [4] * 60
ODD_WORDS = ["=1+1", "<script>alert(1)</script>", "'-x", 'a "b", c;d', "null"]


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    """A folder with an index of three noisy languages, two dictionaries and a table of tags."""
    folder = tmp_path_factory.mktemp("bench")
    words = {
        lang: clustered_words(lang, SIZES, 8, seed)
        for seed, lang in enumerate(("en", "fr", "id"), 1)
    }
    with Index(folder / "pictolex-index") as index:
        for lang, vocabulary in words.items():
            add(index, lang, vocabulary)
        add(index, "qaa", dict(zip(ODD_WORDS, words["en"].values(), strict=False)))
    for lang, count in (("fr", 40), ("id", 20)):
        (folder / f"dict.{lang}").write_text("".join(f"{lang}{n}\ten{n}\n" for n in range(count)))
    (folder / "tags.csv").write_text(
        "Word,POS\n" + "".join(f"en{n},{('Noun', 'verb', '#N/A')[n % 3]}\n" for n in range(60))
    )
    return folder, words


def reciprocal_ranks(words, lang, count, candidates, images=None):
    def stored(code, n):
        # Rounded as the index rounds them, so that near ties fall the same way.
        return oracle.unit(words[code][f"{code}{n}"][:images]).astype(np.float16).astype(float)

    tables = [
        {f"en{m}": (stored(lang, n) @ stored("en", m).T).max(1).mean() for m in range(candidates)}
        for n in range(count)
    ]
    return np.array(
        [
            1 / sum(score >= table[f"en{n}"] for score in table.values())
            for n, table in enumerate(tables)
        ]
    )


def test_one_command_gives_every_table_and_file(bench):
    folder, words = bench
    lines = run_json(
        *("eval", "dict.{lang}", "--from", "fr,id", "--group", "50%_&=French", "--pos", "tags.csv"),
        *("--report", "page.html", "--ranks", "ranks.parquet", "--latex", "tables.tex"),
        cwd=folder,
    )
    found = {(line.get("from") or line["group"], line["method"]): line for line in lines}
    assert len(found) == len(lines) == 4 * 3
    french, expected = found["fr", "avgmax"], reciprocal_ranks(words, "fr", 40, 40)
    assert 0.2 < french["mrr"] == pytest.approx(expected.mean())
    assert found["all", "avgmax"]["mrr"] == pytest.approx(
        (french["mrr"] + found["id", "avgmax"]["mrr"]) / 2
    )
    assert found["50%_&", "avgmax"]["mrr"] == french["mrr"]
    lead = found["fr", "calibrated"]["comparisons"][0]
    assert (lead["baseline"], lead["metric"]) == ("avgmax", "mrr")
    assert lead["difference"] == pytest.approx(found["fr", "calibrated"]["mrr"] - french["mrr"])

    with Index(folder / "pictolex-index") as index:
        order = sorted(
            range(40), key=lambda n: (-index.entries(f"fr{n}", "fr")[0].concreteness, f"fr{n}")
        )
    parts = {
        ("pos", "NOUN"): expected[::3],
        ("pos", "VERB"): expected[1::3],
        ("concreteness", "25%"): expected[order[:10]],
        ("images", "2"): reciprocal_ranks(words, "fr", 40, 40, images=2),
        ("images", "all"): expected,
        ("candidates", "all"): reciprocal_ranks(words, "fr", 40, 60),
    }
    for (kind, part), values in parts.items():
        assert french["breakdowns"][kind][part]["evaluated"] == len(values)
        assert french["breakdowns"][kind][part]["mrr"] == pytest.approx(values.mean())

    rows = pq.read_table(
        folder / "ranks.parquet", filters=[("from", "=", "fr"), ("method", "=", "avgmax")]
    )
    assert np.mean(1 / rows["rank"].to_numpy()) == pytest.approx(french["mrr"])
    latex = (folder / "tables.tex").read_text()
    assert rf"mean of 50\%\_\& & avgmax & 40 & 100.0\% & {french['mrr']:.3f}" in latex
    page = (folder / "page.html").read_text()
    assert page.count("data:image/svg+xml") == 5
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_the_page_shows_matched_pictures_and_keeps_words_as_text(index, tmp_path, tiny_model):
    write_folder(tmp_path, {"p": [1, 2]})
    for lang, (first, second) in {"en": ("<b>cat", "dog"), "id": ("<script>", "anjing")}.items():
        (tmp_path / "table.tsv").write_text(f"word\timage\n{first}\tp/1.png\n{second}\tp/2.png\n")
        index.ingest(Table(tmp_path / "table.tsv"), lang, model=tiny_model)
    report = index.report({"id": Dictionary((("<script>", "<b>cat"), ("anjing", "dog")))})
    index.write_html(report, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text()
    assert page.count("data:image/jpeg") == 4
    assert "&lt;script&gt;" in page
    assert not re.search("<script|<b>cat", page)


@pytest.mark.parametrize("ending", ["tsv", "csv", "jsonl", "parquet", "txt"])
def test_a_lexicon_reads_back_in_every_format(bench, ending):
    folder, _ = bench
    file = folder / f"lexicon.{ending}"
    (summary,) = run_json(
        "lexicon", "--from", "qaa", "-k", 1, "--method", "avgmax", "-o", file, cwd=folder
    )
    expected = {
        (word, f"en{n}") for n, word in enumerate(ODD_WORDS) if ending != "txt" or " " not in word
    }
    if ending in ("parquet", "jsonl"):
        rows = (
            pq.read_table(file).to_pylist()
            if ending == "parquet"
            else list(map(json.loads, file.read_text().splitlines()))
        )
        assert {(row["word"], row["translation"]) for row in rows} == expected
        assert all(0 < row["confidence"] <= 1 and row["avgmax"] > 0.999 for row in rows)
    elif ending == "txt":
        assert set(read_dictionary(file).pairs) == expected
    else:
        with file.open(encoding="utf-8-sig", newline="") as opened:
            cells = [
                row["word"]
                for row in csv.DictReader(opened, delimiter="," if ending == "csv" else "\t")
            ]
        assert {"'=1+1", "''-x", ODD_WORDS[3]} < set(cells)
        scores = read_pair_scores(file, key=str)
        assert {(word, other) for word, row in scores.items() for other in row} == expected
    assert (summary["entries"], summary["phrases_left_out"]) == (len(expected), 5 - len(expected))


def test_a_lexicon_keeps_confident_entries_or_concrete_words(bench):
    with Index(bench[0] / "pictolex-index") as index:
        entries = list(index.lexicon("fr"))
        assert len(entries) == 5 * 60
        confident = [each for each in entries if each.confidence >= 0.3]
        assert confident
        assert list(index.lexicon("fr", min_confidence=0.3)) == confident
        concrete = {each.word: each.concreteness for each in index.lexicon("fr", most_concrete=0.1)}
        assert len(concrete) == 6
        assert min(concrete.values()) >= max(
            each.concreteness for each in entries if each.word not in concrete
        )
        with pytest.raises(InputError, match="at most 1"):
            index.lexicon("fr", most_concrete=25)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval dict.fr --from fr,id", "2 languages but 1 file"),
        ("eval dict.fr --from fr --method avgmax,best", "no choice of method"),
        ("eval dict.fr --from fr --by pos", "needs tags"),
        ("eval dict.fr --from fr --group high=fr,de", "has de"),
        ("eval dict.fr --from fr --ranks ranks.xls", "end its name with"),
        ("eval dict.fr --from fr --report dict.fr/page.html", "no folder"),
        ("eval dict.id --from fr", "try --from id"),
        ("lexicon --from fr -o kept.tsv --min-confidence 80", "from 0 to 1"),
    ],
)
def test_a_mistake_is_one_clear_line_and_overwrites_nothing(bench, arguments, message):
    (bench[0] / "kept.tsv").write_text("earlier work")
    (line,) = run(*arguments.split(), cwd=bench[0], status=1).stderr.splitlines()
    assert message in line
    assert (bench[0] / "kept.tsv").read_text() == "earlier work"


def test_a_malformed_row_gets_its_line_number(bench):
    (bench[0] / "torn.txt").write_text("fr0 en0\nfr1 en1\nfr2\nfr3 en3\n")
    done = run("eval", "torn.txt", "--from", "fr", "--json", cwd=bench[0])
    assert "line 3, which has no translation" in done.stderr
    assert json.loads(done.stdout)["skipped_rows"] == [{"line": 3, "cause": "no translation"}]
