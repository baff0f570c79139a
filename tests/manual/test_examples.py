"""The manual's commands and Python, run as they are written, with the real models."""

import csv
import doctest
import inspect

import pytest

from engine import Index
from engine.methods import registry
from tests.manual.pages import FENCED, PAGES, follow
from tests.support import ROOT

FOLLOWED = {"README.md", "dictionary-walkthrough.md", "research-walkthrough.md", "python.md"}
MAIN_VERBS = [
    *("translate", "translate_many", "translate_vectors", "reverse", "lexicon", "publish"),
    *("eval", "report", "accept", "ingest"),
]


def rows(file, **dialect):
    with file.open(encoding="utf-8-sig", newline="") as text:
        return list(csv.DictReader(text, **dialect))


def test_the_readme_glosses_a_folder_of_pictures(readme):
    glosses = {row["word"]: row["translation"] for row in rows(readme / "glosses.csv")}
    assert len(glosses) == 12
    assert {"cù": "dog", "òrd": "hammer", "curran": "carrot"}.items() <= glosses.items()


def test_ci_runs_the_readmes_test_command():
    (command,) = [each for each in PAGES[0].read_text("utf-8").splitlines() if "pytest" in each]
    assert command in (ROOT / ".ci/run").read_text("utf-8")


def test_the_dictionary_makers_walk_through_ends_in_a_book(tmp_path):
    folder = follow("docs/dictionary-walkthrough.md", tmp_path)
    glosses = {row["word"]: row for row in rows(folder / "glosses.csv")}
    assert (glosses["ceò"]["translation"], float(glosses["ceò"]["confidence"])) == ("fog", 1)
    assert glosses["cù"]["translation"] == "dog"
    for name in ("dictionary.html", "fieldworks/gaelic.lift"):
        written = (folder / name).read_text("utf-8")
        assert all(f">{text}<" in written for text in ("cù", "dog", "bò", "cow", "ceò", "fog"))


def test_the_researchers_walk_through_ends_in_tables(tmp_path):
    folder = follow("docs/research-walkthrough.md", tmp_path)
    assert len(rows(folder / "ranks.tsv", delimiter="\t")) == 2 * 24
    assert "\\toprule" in (folder / "tables.tex").read_text("utf-8")
    assert (folder / "accuracy.pdf").read_bytes().startswith(b"%PDF")


def test_the_python_pages_examples_run(readme, monkeypatch):
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    assert (follow("docs/python.md", readme) / "pixel-index").is_dir()


def test_no_other_page_has_a_block_that_should_be_run():
    for page in PAGES:
        kinds = {kind for kind, _ in FENCED.findall(page.read_text("utf-8"))}
        assert page.name in FOLLOWED or kinds <= {"mermaid"}


@pytest.mark.parametrize("verb", MAIN_VERBS)
def test_a_main_verbs_docstring_example_runs(readme, monkeypatch, verb):
    monkeypatch.chdir(readme)
    with Index("pictolex-demo") as index:
        text = inspect.getdoc(getattr(Index, verb))
        example = doctest.DocTestParser().get_doctest(text, {"index": index}, verb, None, 0)
        failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted and not failed
