"""No output replaces an input, lies in an index, belies its ending or gives away a local path."""

import os
import re
import shlex
import shutil
import zipfile
from pathlib import Path
from typing import Annotated

import pyarrow.parquet as pq
import pytest
import typer
from typer.testing import CliRunner

from cli.main import app
from cli.overwrites import GuardedGroup
from engine import Index
from engine.evaluation.pos import read_tags
from engine.export.items import write_items
from engine.export.latex import write_latex
from engine.export.lexicon import write_lexicon
from engine.export.plots import write_plots
from engine.export.ranks import write_ranks
from engine.files.dictionary import read_dictionary
from engine.files.write_rows import Format, write_rows
from engine.lookup.credits import distinct_origin, public_text, web_link
from engine.objects.listing import object_words, write_words
from engine.results.items import Item
from index_config.errors import InputError
from index_config.place import ServerPlace
from ingest import Folder, Options, Table, Vectors
from tests.support import ROOT, picture, write_folder

PICTURES = {"kucing/1.png": 1, "kucing/old/1.png": 2, "anjing/1.png": 3}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private-name")
    write_folder(folder, {"p": [1, 3]})
    for name, seed in PICTURES.items():
        (folder / "pictures" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "pictures" / name).write_bytes(picture(seed))
    files = {
        "en.tsv": f"word\timage\tpage_url\tlicence\ncat\tp/1.png\thttp://me:hunter2@example.org/a"
        f"\t{folder}/LICENCE\ndog\tp/3.png\t{folder}/page.html\nfox\tp/gone.png\n",
        "dict.id": "kucing\tcat\nanjing\tdog\n",
        "d.tsv": "kucing\tcat\nanjing\tdog\n",
        "tags.csv": "word,tag\ncat,NOUN\n",
        "id.tsv": "word\ttranslation\tscore\nkucing\tcat\t1\n",
        "corpus.txt": "This is a picture of a cat, and that is the idea of it. " * 12,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with Index(folder / "pictolex-index") as index:
        index.ingest(
            Table(folder / "en.tsv", options=Options(language_filter=False)), "en", model="colour"
        )
        index.ingest(Folder(folder / "pictures"), "id")
        index.accept("kucing", "cat", "id")
        # The first lookup stores a calibration, which the tests must not take for a change.
        index.translate("kucing", "id")
    (folder / "damaged").mkdir()
    shutil.copy(folder / "pictolex-index/pictolex.lock", folder / "damaged")
    (folder / "soft.tsv").symlink_to("d.tsv")
    (folder / "picture.tsv").symlink_to("p/1.png")
    (folder / "door").symlink_to("pictolex-index/languages")
    os.link(folder / "d.tsv", folder / "hard.tsv")
    os.link(folder / "p/3.png", folder / "hard.csv")
    os.link(folder / "pictolex-index/records.sqlite", folder / "records.parquet")
    return folder


@pytest.fixture
def home(built, monkeypatch):
    monkeypatch.chdir(built)
    monkeypatch.setenv("HOME", str(built))
    monkeypatch.delenv("PICTOLEX_INDEX", raising=False)
    return built


def engine(line, application=app):
    return CliRunner().invoke(application, shlex.split(line), catch_exceptions=False)


def state(folder):
    """Qdrant's sparse files are slow to read, and a replaced file has a new inode or time."""
    details = ((each, each.lstat()) for each in folder.rglob("*"))
    return {each: each.is_file() and (own.st_ino, own.st_mtime_ns) for each, own in details}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *(
            (f"eval d.tsv --from id --ranks {name}", "an input")
            for name in (
                "d.tsv",
                "soft.tsv",
                "hard.tsv",
                "~/d.tsv",
                "new/../d.tsv",
                "door/../../d.tsv",
            )
        ),
        ("eval soft.tsv --from id --ranks d.tsv", "an input"),
        ("eval dict.{lang} --from id --latex dict.id", "an input"),
        ("eval d.tsv --from id --scores {lang}.tsv --ranks id.tsv", "an input"),
        ("eval d.tsv --from id --pos tags.csv --ranks tags.csv", "an input"),
        ("eval d.tsv --from id --report out --latex new/../OUT", "twice"),
        ("vocabulary corpus.txt -o corpus.txt", "an input"),
        ("wordnet labels --wordnet d.tsv --hierarchy h --synsets s -o hard.tsv", "an input"),
        ("lexicon --from id -o en.tsv", "was ingested"),
        ("review export --from id -o picture.tsv", "was ingested"),
        ("status --lang id -o hard.csv", "was ingested"),
        ("lexicon --from id -o id.lift", "are ingested from there"),
        ("export vectors --lang id -o pictolex-index/records.sqlite", "inside the index"),
        ("export vectors --lang id -o records.parquet", "a file of the index"),
        ("export vectors --lang id -o door/new/v.parquet", "inside the index"),
        ("review quality -o damaged/quality.tsv", "inside the index"),
        ("vocabulary corpus.txt -o ~/pictolex-index/words.txt", "inside the index"),
        ("eval d.tsv --from id --report new/report.pdf", "not be a .pdf"),
        ("eval d.tsv --from id --latex tables.HTML", "not be a .html"),
        ("eval d.tsv --from id --plot plot.png", ".pdf or .svg"),
        ("export vectors --lang id -o vectors.csv", "not be a .csv"),
        ("lexicon --from id --format csv -o lexicon.xlsx", "not be a .xlsx"),
        ("lexicon --from id --format html -o lexicon.tsv", "not be a .tsv"),
        ("vocabulary corpus.txt -o words.json", "not be a .json"),
        ("lexicon --from id -o d.tsv/lexicon.tsv", "no folder"),
    ],
)
def test_a_harmful_output_is_refused_before_any_work(home, monkeypatch, line, cause):
    for work in ("evaluation.study.rank_words", "objects.listing.Census", "export.lexicon.entries"):
        monkeypatch.setattr(f"engine.{work}", None)
    before = state(home)
    with pytest.raises(InputError, match=re.escape(cause)):
        engine(line)
    assert state(home) == before


def test_the_python_helpers_refuse_the_same(home):
    before = state(home)
    with Index() as index:
        for gold in ("d.tsv", read_dictionary("d.tsv")):
            report = index.report({"id": gold}, scores="id.tsv", tags=read_tags("tags.csv"))
            for name in ("hard.tsv", "id.tsv", "tags.csv", "en.tsv", "door/ranks.tsv"):
                with pytest.raises(InputError, match=r"an input|inside the index"):
                    write_ranks(report, name)
        report = index.report({"id": "dict.{lang}"})
        for write in (write_latex, index.write_html):
            with pytest.raises(InputError, match="an input"):
                write(report, "dict.id")
        with pytest.raises(InputError, match="inside the index"):
            write_plots(report, "door/plot.pdf")
        with pytest.raises(InputError, match="was ingested"):
            write_lexicon(list(index.lexicon("id")), "en.tsv", "tsv")
    with pytest.raises(InputError, match="an input"):
        write_words(object_words("corpus.txt"), "corpus.txt")
    assert state(home) == before


def test_a_servers_cache_is_no_place_for_an_output(direct):
    cache = ServerPlace.parse("http://example.org/photos").cache()
    (cache / "languages").mkdir(parents=True)
    with pytest.raises(InputError, match="inside the index"):
        write_items([], cache / "items.tsv")


def test_a_command_that_declares_no_output_cannot_replace_its_input(home):
    future = typer.Typer(cls=GuardedGroup, callback=lambda: None)

    @future.command()
    def dump(gold: Path, to: Annotated[Path, typer.Option()]):
        write_rows(to, Format.TSV, {"word": str}, [])

    with pytest.raises(InputError, match="an input"):
        engine("dump d.tsv --to hard.tsv", future)


def test_no_writer_of_users_files_goes_round_the_guard():
    folders = ("cli/commands", "engine/api", "engine/export", "engine/files", "engine/objects")
    unguarded = re.compile(r"\b(replacing|write_atomically)\(")
    files = [file for folder in folders for file in (ROOT / folder).glob("*.py")]
    assert len(files) > 40
    assert [file.name for file in files if unguarded.search(file.read_text("utf-8"))] == []


def test_shared_files_name_no_local_folder_and_an_export_ingests_back(home, tmp_path):
    out = tmp_path / "made" / "for it"
    lines = [
        f"eval d.tsv --from id --scores {home}/id.tsv --by concreteness --report '{out}/a/r.html' "
        f"--ranks '{out}/r.tsv' --latex '{out}/r.tex'",
        *(
            f"lexicon --from en --to id -o '{out}/{end}/l.{end}'"
            for end in ("html", "lift", "apkg")
        ),
        *(f"status --lang {lang} -o '{out}/{lang}.csv'" for lang in ("en", "id")),
        f"export vectors --lang id -o '{out}/v.parquet'",
    ]
    # The second time, each replaces its own earlier file.
    for line in [*lines, *lines[1:]]:
        engine(line)
    table = pq.read_table(out / "v.parquet")
    contents = [each.read_bytes() for each in out.rglob("*") if each.is_file()]
    with zipfile.ZipFile(out / "apkg/l.apkg") as deck:
        contents += map(deck.read, deck.namelist())
    contents.append(repr((table.to_pylist(), table.schema.metadata)).encode())
    assert not re.search(b"private-name|hunter2", b"".join(contents))
    assert "http://example.org/a" in (out / "en.csv").read_text()

    with Index(tmp_path / "back") as back:
        back.ingest(Vectors(out / "v.parquet"), "id")
        origins = {item.origin for item in back.items("id", "stored")}
        assert len(origins) == back.languages()[0].images == len(PICTURES)
        assert all(origin.endswith("/1.png") for origin in origins)


@pytest.mark.parametrize(
    "pattern",
    [
        "/home/alice/{}/cat/1.jpg",
        "/home/alice/my #1 photos/{}/1.jpg",
        "C:\\Users\\alice\\{}\\1.jpg",
        "\\\\nas\\alice\\{}\\1.jpg",
        "file:///home/alice/{}/1.jpg",
        "/home/alice/vectors.parquet#{}",
        "/home/alice/all.tgz#{}.tar#cat/1.jpg",
        "/data/all.tar#/home/alice/{}/cat/1.jpg",
        "/data/all.zip#home/alice/{}/1.jpg",
        "https://alice:alice@example.org/all.tar#{}/1.jpg",
        "ftp://me:a/alice@example.org/{}.jpg",
        "https://example.org/get?password=alice&id={}",
        "https://example.org/get?X-Amz-Signature=alice{}",
        "search:http://me:alice@example.org/{}",
    ],
)
def test_origins_lose_their_secrets_and_stay_distinct(pattern):
    first, second = (distinct_origin(pattern.format(each), "cat") for each in (1, 2))
    assert first != second
    assert "alice" not in first
    assert not re.search(r"(^|#)([/\\]|\w:)", first)
    assert distinct_origin(first, "cat") != distinct_origin(second, "cat")


def test_causes_lose_their_folders_and_ordinary_text_stays(tmp_path):
    cause = "Cannot read /home/alice/My Photos/a.tgz: it ends early"
    write_items([Item("a", "", 0, "failed", cause, False, "", "", "", "")], tmp_path / "items.tsv")
    assert "\tCannot read a.tgz: it ends early\t" in (tmp_path / "items.tsv").read_text()
    for text in ("CC BY/SA 4.0", "Ann / Bo / Cy", "https://example.org:8080/@ann/a.jpg?monkey=1"):
        assert public_text(text) == text
    assert web_link("javascript:alert(1)") == ""
