import re

import numpy as np
import pytest

from engine import Index
from tests.support import add, picture, run, run_json, write_folder

HOSTILE = "[red]\x1b[2J\u202e{x}\x9b"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A working folder with the default index, and a dictionary."""
    folder = tmp_path_factory.mktemp("home")
    a, b, c = np.eye(3)
    with Index(folder / "pictolex-index") as index:
        add(index, "en", {"cat": [a, a + b / 9], "dog": [b], HOSTILE: [c]})
        add(index, "id", {"kucing": [a], "anjing": [b + c / 9]})
    (folder / "dict.tsv").write_text("kucing\tcat\nanjing\tdog\n")
    (folder / "cat.png").write_bytes(picture(0))
    return folder


def test_translate_follows_the_contract(home):
    lines = run_json(
        "translate",
        "KUCING",
        "-",
        "--from",
        "ind",
        "-k",
        2,
        stdin="\ufeffanjing\r\n\nkucng\n",
        cwd=home,
        status=1,
    )
    assert [line["word"] for line in lines] == ["KUCING", "anjing", "kucng"]
    assert {(line["from"], line["to"]) for line in lines} == {("id", "en")}
    assert lines[0]["concreteness"] == 3
    assert lines[0]["translations"][0].keys() >= {"word", "score", "avgmax", "concreteness"}
    assert [line["translations"][0]["word"] for line in lines[:2]] == ["cat", "dog"]
    assert lines[2]["suggestions"] == ["kucing"]


def test_eval_and_info_follow_the_contract(home):
    (result,) = run_json("eval", "dict.tsv", "--from", "id", "--method", "avgmax", cwd=home)
    expected = {"method": "avgmax", "words": 2, "evaluated": 2, "shared_image_pairs": 1}
    assert (
        result.items()
        >= (expected | dict.fromkeys(["mrr", "top1", "top5", "top10", "top20"], 1)).items()
    )
    assert result["protocol"]["candidates"] == "dictionary"
    (info,) = run_json("info", PICTOLEX_INDEX=str(home / "pictolex-index"))
    assert info["model"] == "synthetic"
    assert info["languages"]["id"].items() >= {"words": 2, "images": 2}.items()
    health = {"words_with_few_images": 3, "near_duplicates": 1, "shared_images": 1}
    assert info["languages"]["en"] == {"words": 3, "images": 4} | health
    flawed = run_json("info", "--health", "en", cwd=home)
    assert {"word": "cat", "images": 2, "near_duplicates": 1, "shared_images": 1} in flawed


def test_words_stay_text_in_a_terminal(home):
    shown = run("translate", "kucing", "--from", "id", cwd=home).stdout
    assert r"[red]\u001b[2J\u202e{x}\u009b" in shown
    (line,) = run_json("translate", HOSTILE, "--from", "en", cwd=home, PYTHONIOENCODING="ascii")
    assert line["translations"][0]["word"] == HOSTILE


@pytest.mark.parametrize(
    "command", ["--help", "info", "translate kucing --from id", "eval dict.tsv --from id"]
)
def test_reading_never_imports_torch(home, command):
    log = run(*command.split(), cwd=home, PYTHONPROFILEIMPORTTIME="1").stderr
    imported = set(re.findall(r"\| +(\w+)", log))
    assert "typer" in imported
    assert not imported & {"torch", "open_clip"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("translate kucing --from id --index absent", "no index at"),
        ("info --index absent", "no index at"),
        ("eval dict.tsv --from id --index absent", "no index at"),
        ("reverse cat.png --index absent", "no index at"),
        ("remove language en --index absent", "no index at"),
        ("export vectors --lang en -o out.parquet --index absent", "no index at"),
        ("ingest folder nowhere --lang en --index absent", "Cannot read the folder"),
        ("ingest vectors dict.tsv --lang en --model m --index absent", "as Parquet"),
        (
            "translate kucing --from fr",
            "no French (fr) words. It has English (en), Indonesian (id)",
        ),
        ("translate kucing --from Elvish", "not a language"),
        ("translate kucng --from id", "Close spellings: kucing"),
        ("eval absent --from id", "Cannot read absent"),
        ("reverse dict.tsv", "not an image"),
        ("reverse cat.png", '"synthetic" is not a model'),
        ("export vectors --lang en -o absent/out.csv", "End its name with .parquet"),
    ],
)
def test_a_failure_is_one_clear_line_and_creates_nothing(home, command, message):
    done = run(*command.split(), cwd=home, status=1)
    (line,) = done.stderr.splitlines()
    assert message in line
    assert not done.stdout
    assert not (home / "absent").exists()


def test_a_missing_model_or_a_folder_of_bad_files_leaves_no_index(tmp_path):
    folder = write_folder(tmp_path / "pictures", {"cat": [1]})
    command = ("ingest", "folder", folder, "--lang", "en", "--model", "local-dir:absent")
    done = run(*command, cwd=tmp_path, status=1)
    assert "absent" in done.stderr.splitlines()[-1]
    (folder / "cat" / "1.png").write_text("no picture")
    assert "not an image: 1" in run(*command, cwd=tmp_path, status=1).stdout
    assert not (tmp_path / "pictolex-index").exists()


def test_pictures_from_ingest_to_removal(tmp_path, tiny_model):
    folder = write_folder(tmp_path / "pictures", {"cat": [1, 2], "dog": [3], "eel": [4]})
    (summary,) = run_json(
        "ingest", "folder", folder, "--lang", "en", "--model", tiny_model, cwd=tmp_path
    )
    assert (summary["added"], summary["skipped"]) == (4, {})
    (found,) = run_json("reverse", "pictures/dog/3.png", "-k", 1, cwd=tmp_path)
    assert found["image"] == "pictures/dog/3.png"
    assert [(each["word"], each["lang"]) for each in found["words"]] == [("dog", "en")]
    (rating,) = run_json("concreteness", "show", "CAT", "--lang", "en", cwd=tmp_path)
    assert (rating["word"], rating["images"], rating["concreteness_source"]) == (
        "cat",
        2,
        "prompts",
    )
    assert (
        "1 image and 0 words" in run("remove", "image", "pictures/cat/1.png", cwd=tmp_path).stdout
    )
    assert "1 image and 1 word" in run("remove", "word", "eel", "--lang", "en", cwd=tmp_path).stdout
    assert (
        "2 vectors"
        in run("export", "vectors", "--lang", "en", "-o", "x.parquet", cwd=tmp_path).stdout
    )
    assert "2 images and 2 words" in run("remove", "language", "English", cwd=tmp_path).stdout
