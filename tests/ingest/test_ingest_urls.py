import csv

import pytest

from index_config.errors import InputError
from ingest import Folder, Options, Table
from ingest.pages import cld2_codes, html_text, page_fault, sentences_with
from tests.support import ENGLISH, INDONESIAN, picture, run, statuses, write_folder
from tests.support.server import Reply, in_turn


def write_table(path, header, rows):
    path.write_text("\n".join("\t".join(row) for row in (header.split(), *rows)))
    return path


def test_every_item_has_a_status_and_a_second_run_resumes(index, tmp_path, server, tiny_model):
    busy = Reply(status=501)
    server.routes |= {
        "/1": picture(1),
        "/copy": picture(1),
        "/html": b"<html>",
        "/busy": in_turn(busy, picture(2)),
    }
    names = ("1", "copy", "html", "busy", "late")
    file = write_table(
        tmp_path / "t.tsv",
        "word image license",
        [("=cat", f"{server.url}/{name}", "CC0") for name in names],
    )
    first = index.ingest(Table(file), "en", model=tiny_model)
    assert (first.added, first.already_indexed, first.retryable) == (1, 1, 1)
    assert first.unfiltered == "no new image came with a page"
    found = statuses(index, "en")
    assert {found.pop("1"), found.pop("copy")} == {("stored", ""), ("duplicate", "")}
    assert found == {
        "html": ("failed", "not an image"),
        "busy": ("failed", "HTTP 501"),
        "late": ("failed", "HTTP 404"),
    }

    server.routes["/late"] = picture(3)
    server.requests.clear()
    assert index.ingest(Table(file), "en").added == 1
    assert {request.route for request in server.requests} == {"/robots.txt", "/busy"}
    retried = index.ingest(Table(file, options=Options(retry_failed=True)), "en")
    assert (retried.records, retried.added) == (2, 1)

    place = ("--lang", "en", "--index", tmp_path / "index")
    run("status", *place, "-o", tmp_path / "items.csv")
    with (tmp_path / "items.csv").open(encoding="utf-8-sig") as exported:
        rows = list(csv.DictReader(exported))
    assert sorted(row["status"] for row in rows) == [
        "duplicate",
        "failed",
        "stored",
        "stored",
        "stored",
    ]
    assert {(row["word"], row["licence"]) for row in rows} == {("'=cat", "CC0")}
    assert "/html" in run("status", *place, "--status", "failed").stdout
    index.remove_image(f"{server.url}/late")
    assert "late" not in statuses(index, "en")


def test_the_language_filter(index, tmp_path, server, tiny_model):
    server.routes |= {f"/{n}": picture(n) for n in range(7)} | {
        "/id": f"<script>{ENGLISH * 9}</script><p>{INDONESIAN}\x07".encode(),
        "/en": ENGLISH.encode(),
        "/blank": b"<img>",
        "/flaky": in_turn(Reply(status=404), INDONESIAN.encode()),
    }
    pages = [(f"{server.url}/{name}", "") for name in ("id", "en", "blank", "flaky")] + [
        ("", INDONESIAN),
        ("", ENGLISH),
        ("", ""),
    ]
    rows = [("kucing", f"{server.url}/{n}", *page) for n, page in enumerate(pages)]
    file = write_table(tmp_path / "t.tsv", "word image page_url page_text", rows)
    summary = index.ingest(Table(file), "id", model=tiny_model)
    assert (summary.pages_kept, summary.pages_judged, summary.added) == (2, 5, 3)
    found = statuses(index, "id")
    assert found["1"] == found["5"] == ("wrong language", "page is in en")
    assert (found["2"], found["3"]) == (
        ("wrong language", "page has no text"),
        ("failed", "page: HTTP 404"),
    )
    assert not server.asked("/1")
    assert set(index.page_sentences("id")) == {("Kucing itu sedang tidur di atas meja.", "kucing")}

    assert index.ingest(Table(file), "id").added == 1
    assert len(server.asked("/en")) == len(server.asked("/id")) == 1
    unnamed = index.ingest(Table(file), "ilo")
    assert (unnamed.added, unnamed.unfiltered) == (7, "CLD2 cannot name ilo")
    assert index.ingest(Table(file, options=Options(language_filter=False)), "id").added == 3
    assert len(server.asked("/0")) == 1


def test_cld2s_quirks():
    hebrew = "החתול ישן על השולחן כל היום, והם לא יכלו ללכת לשוק בגלל הגשם."
    assert page_fault(f"{hebrew}\x00\ufffe\ud800", cld2_codes("he")) is None
    assert page_fault(INDONESIAN, cld2_codes("ms")) is None
    assert page_fault(f"{ENGLISH * 5} {hebrew * 2}", cld2_codes("he")) is None
    assert all(map(cld2_codes, ["jv", "fil", "nb", "zh-Hant", "pt-BR"]))
    assert not any(
        map(
            cld2_codes,
            [
                "an",
                "ast",
                "bik",
                "bpy",
                "ilo",
                "io",
                "nap",
                "nds",
                "new",
                "pam",
                "pms",
                "scn",
                "qaa",
            ],
        )
    )


def test_page_text():
    page = '<meta charset="latin1"><h1>Thé</h1><p>Un <b>ch</b>at.<br>Fin'.encode("latin-1")
    assert html_text(page) == "Thé\nUn chat.\nFin"
    assert html_text("кот".encode("cp1251"), "windows-1251") == "кот"
    assert html_text("<p>é".encode()[:-1], "no such charset") == "\ufffd"
    assert sentences_with("猫", "犬がいる。猫がいる。") == "猫がいる。"


def test_max_images_keeps_the_best_ranked_and_fetches_no_more(index, tmp_path, server, tiny_model):
    server.routes |= {f"/{n}": picture(n) for n in (2, 4, 5, 6, 7)} | {"/3": picture(2)}
    rows = [("cat", f"{server.url}/{n}") for n in range(1, 6)] + [
        ("dog", f"{server.url}/6"),
        ("cat", f"{server.url}/7"),
    ]
    source = Table(
        write_table(tmp_path / "t.tsv", "word image", rows), options=Options(max_images=2)
    )
    for added in (3, 0):
        assert index.ingest(source, "en", model=tiny_model).added == added
    assert [image.rank for image in index.entries("cat", "en")[0].images] in ([2, 4], [3, 4])
    assert (
        statuses(index, "en")["5"]
        == statuses(index, "en")["7"]
        == ("over limit", "past the most images a word may have")
    )
    assert not server.asked("/5") + server.asked("/7")

    index.ingest(
        Folder(write_folder(tmp_path / "fr", {"chat": [100, 99, 9]}), Options(max_images=2)), "fr"
    )
    assert [image.origin[-6:] for image in index.entries("chat", "fr")[0].images] == [
        "/9.png",
        "99.png",
    ]
    with pytest.raises(InputError, match="`max_images`"):
        Options(max_images=0)


def test_a_run_in_which_everything_failed_exits_with_an_error(tmp_path, server):
    file = write_table(
        tmp_path / "t.tsv",
        "word image",
        [("cat", server.url.replace("//", "//me:secret@") + "/gone")],
    )
    done = run("ingest", "table", file, "--lang", "en", cwd=tmp_path, status=1)
    assert "HTTP 404" in done.stderr
    assert "secret" not in done.stdout + done.stderr
    assert not (tmp_path / "pictolex-index").exists()
