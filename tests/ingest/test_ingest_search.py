"""Loopback servers that follow each service's source. The live services are not called."""

import json
import re

import pytest

from engine.files.word_list import read_word_list
from index_config.errors import InputError
from ingest import Options, Search
from ingest.providers.searxng import searxng_language
from ingest.providers.wikimedia import Commons, wikipedia_endpoint
from tests.support import ENGLISH, INDONESIAN, picture, run, statuses
from tests.support.server import Reply, in_turn

LOCAL = Options(allow_private=True)
MANY = Options(allow_private=True, max_images=60)


def file_page(server, number, **more):
    details = {
        "LicenseShortName": {"value": "CC BY 4.0"},
        "Artist": {"value": f'<a href="x">Author {number}</a>'},
    }
    info = {
        "thumburl": f"{server.url}/{number}",
        "descriptionurl": f"{server.url}/File:{number}",
        "mediatype": "BITMAP",
        "extmetadata": details,
    }
    return {
        "ns": 6,
        "title": f"Berkas:Cat {number}.jpg",
        "missing": True,
        "imageinfo": [info | more],
    }


@pytest.fixture
def wiki(server):
    def api(request):
        query = request.query
        assert (query["action"], query["format"], query["formatversion"]) == ("query", "json", "2")
        if "titles" in query:
            numbers = [int(title[9:-4]) for title in query["titles"].split("|")]
            return {
                "batchcomplete": True,
                "query": {"pages": [file_page(server, n) for n in sorted(numbers)]},
            }
        if query["gsrsearch"] != '"kucing"':
            return {"batchcomplete": True}
        if query["gsrnamespace"] == "6":
            files = [
                file_page(server, 1) | {"index": 2},
                file_page(server, 2, mediatype="AUDIO") | {"index": 1},
            ]
            return {"batchcomplete": True, "query": {"pages": files}}
        first, second, third, bare = ({"title": f"Article {n}", "index": n} for n in (1, 2, 3, 4))
        if "gsroffset" in query:
            return {
                "batchcomplete": True,
                "query": {"pages": [third | {"pageimage": "Cat_3.jpg"}, bare]},
            }
        if "picontinue" in query:
            following = {"gsroffset": 2, "continue": "gsroffset||"}
            return {
                "batchcomplete": True,
                "continue": following,
                "query": {"pages": [second, first | {"pageimage": "Cat_2.jpg"}]},
            }
        return {
            "continue": {"picontinue": 1, "continue": "||"},
            "query": {"pages": [second | {"pageimage": "Cat_1.jpg"}, first]},
        }

    server.routes |= {f"/{n}": picture(n) for n in range(1, 4)} | {"/w/api.php": api}
    return f"{server.url}/w/api.php"


def test_wikipedia_gives_ranked_images_with_credits_and_is_asked_once(
    index, server, wiki, tiny_model
):
    source = Search(["kucing", "zzz"], endpoint=wiki, options=LOCAL)
    summary = index.ingest(source, "id", model=tiny_model)
    assert (summary.added, summary.skipped) == (3, {"no images found": 1})
    items = sorted(index.items("id", "stored"), key=lambda item: item.rank)
    assert [(item.author, item.licence, item.page_url) for item in items] == [
        (f"Author {n}", "CC BY 4.0", f"{server.url}/File:{n}") for n in (2, 1, 3)
    ]
    times = [request.at for request in server.asked("/w/api.php")]
    assert times[-1] - times[0] > 0.28 * (len(times) - 1)
    server.requests.clear()
    assert index.ingest(source, "id").already_indexed == 3
    assert not server.requests


def test_results_reach_no_private_host_unless_allowed(index, server, wiki, tiny_model):
    summary = index.ingest(Search(["kucing"], "commons", wiki), "id", model=tiny_model)
    assert summary.skipped == {"private address, which was not allowed": 1}
    assert {request.route for request in server.requests} == {"/w/api.php"}
    assert (
        index.ingest(Search(["kucing"], "commons", wiki, LOCAL), "id", model=tiny_model).added == 1
    )


def test_searxng(index, server, tiny_model):
    def results(request):
        query = request.query
        assert (query["categories"], query["language"], query["format"]) == ("images", "id", "json")
        pages = {
            "1": [{"img_src": "/1", "url": f"{server.url}/en"}, {"url": "no image"}],
            "2": [{"img_src": f"{server.url[5:]}/2", "url": f"{server.url}/id", "author": "A"}],
        }
        return {"results": pages.get(query["pageno"], []), "unresponsive_engines": []}

    server.routes |= {
        "/1": picture(1),
        "/2": picture(2),
        "/id": INDONESIAN.encode(),
        "/en": ENGLISH.encode(),
    }
    down = {"results": [], "unresponsive_engines": [["bing images", "timeout"]]}
    server.routes["/search"] = lambda request: (
        results(request) if len(server.asked("/search")) > 1 else down
    )
    source = Search(["!kucing :en", "meja"], "searxng", server.url, LOCAL)
    summary = index.ingest(source, "id", model=tiny_model)
    assert summary.skipped == {"search: no search engine answered": 1, "page is in en": 1}
    assert server.asked("/search")[0].query["q"] == '"!kucing:en"'
    assert index.ingest(source, "id").added == 1
    assert statuses(index, "id") == {"1": ("wrong language", "page is in en"), "2": ("stored", "")}


@pytest.mark.parametrize(
    ("provider", "reply", "message"),
    [
        ("searxng", Reply(status=403), "search.formats"),
        ("searxng", {"results": 7}, "unexpected form"),
        ("commons", {"error": {"code": "ratelimited"}}, "API error ratelimited"),
    ],
)
def test_a_failing_service_stops_the_run_with_its_cause(tmp_path, server, provider, reply, message):
    server.routes["/search"] = in_turn(reply)
    (tmp_path / "words.txt").write_text("\n".join(f"word{n}" for n in range(50)))
    options = ("--provider", provider, "--endpoint", f"{server.url}/search")
    done = run("ingest", "search", "words.txt", "--lang", "id", *options, cwd=tmp_path, status=1)
    assert message in done.stderr
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    "content",
    [
        "thé vert\nnull\nword\n",
        "\ufeffWord\r\n thé vert \r\n\r\nnull\r\nword\r\nnull",
        "My list\n\nWORD\nthé vert\nnull\nword\n",
        "My list;\nid;word\n1;thé vert\n2;null\n3;word\n",
        '"thé vert",12\nnull,7\nword,3\n',
    ],
)
def test_a_word_list_reads_the_same_however_it_was_saved(tmp_path, content):
    (tmp_path / "words.txt").write_bytes(content.encode())
    assert read_word_list(tmp_path / "words.txt") == ["thé vert", "null", "word"]


@pytest.fixture
def no_pauses(monkeypatch):
    monkeypatch.setattr(Commons, "seconds_apart", 0)


def mediawiki(server, names, uploads=1):
    """Every search finds these files, each uploaded so many times. Upload 0 is the current one."""

    def api(request):
        query = request.query
        if len(request.path) > 8192:
            return Reply(status=414)
        if query["prop"] == "pageimages":
            pages = [{"title": f"{n}", "index": n, "pageimage": x} for n, x in enumerate(names)]
            return {"batchcomplete": True, "query": {"pages": pages}}
        titles = query["titles"].split("|") if "titles" in query else [f"File:{x}" for x in names]
        upload = int(query.get("iistart", 0))
        pages = []
        for title in titles:
            number = names.index(title.removeprefix("File:"))
            info = {"thumburl": f"{server.url}/{number}/{upload}", "mediatype": "BITMAP"}
            server.routes[f"/{number}/{upload}"] = picture(100 * upload + number)
            pages.append({"title": title, "index": number, "imageinfo": [info]})
        # Only a lone title is continued through its history, and its batch is then incomplete.
        if len(titles) == 1 and upload + 1 < uploads:
            following = {"iistart": upload + 1, "continue": "||"}
            return {"continue": following, "query": {"pages": pages}}
        return {"batchcomplete": True, "query": {"pages": pages}}

    server.routes["/w/api.php"] = api
    return f"{server.url}/w/api.php"


@pytest.mark.parametrize(("provider", "uploads"), [("wikimedia", 3), ("commons", 30)])
def test_a_lone_file_gives_its_current_upload(index, server, no_pauses, provider, uploads):
    endpoint = mediawiki(server, ["Cat.jpg"], uploads)
    index.ingest(Search(["kucing"], provider, endpoint, MANY), "id", model="colour")
    assert [item.origin for item in index.items("id", "stored")] == [f"{server.url}/0/0"]
    assert not any("iistart" in request.query for request in server.requests)


def test_fifty_long_titles_arrive_in_rank_order(index, server, no_pauses):
    endpoint = mediawiki(server, [f"{'แมวไทย' * 12} {n}.jpg" for n in range(50)], uploads=2)
    index.ingest(Search(["แมว"], "wikimedia", endpoint, MANY), "th", model="colour")
    ranks = {item.origin: item.rank for item in index.items("th", "stored")}
    assert ranks == {f"{server.url}/{n}/0": n + 1 for n in range(50)}


def test_what_an_earlier_release_stored_as_no_images_is_asked_again_once(index, server, no_pauses):
    source = Search(["kucing"], "commons", mediawiki(server, []), MANY)
    assert index.ingest(source, "id", model="colour").skipped == {"no images found": 1}
    with index._writing() as writer:
        writer.create("colour", 4096)
        writer.items.record_search("id", "kucing", f"search:{server.url}/w/api.php", "[150, []]")
    mediawiki(server, ["Cat.jpg"], uploads=30)
    assert index.ingest(source, "id").added == 1
    assert [item.status for item in index.items("id")] == ["stored"]
    server.requests.clear()
    assert index.ingest(source, "id").already_indexed == 1
    assert not server.requests


def test_each_language_has_its_wikipedia():
    pairs = (
        "pt-BR:pt fil:tl cmn:zh cmn-Hant:zh arb:ar zsm:ms swh:sw kmr:ku pes:fa als:sq gsw:als "
        "ekk:et uzn:uz npi:ne nb:no nn:nn arz:arz ckb:ckb yue:zh-yue bho:bh nrf:nrm pnb:pnb "
        "mhr:mhr diq:diq bcl:bcl bxr:bxr rmy:rmy tw:tw fat:fat be-tarask:be-tarask be:be"
    )
    for language, wiki in (pair.split(":") for pair in pairs.split()):
        assert wikipedia_endpoint(language) == f"https://{wiki}.wikipedia.org/w/api.php"
    for language in ("qaa", "x-mine", "nrm"):
        with pytest.raises(InputError, match="`provider` commons"):
            wikipedia_endpoint(language)


def test_each_language_has_a_searxng_code():
    pairs = (
        "zh-Hant:zh-TW zh-Hans:zh-CN zh-Hant-HK:zh-HK cmn:zh es-419:es pt-BR:pt-BR sr-Latn:sr "
        "de-CH-1996:de-CH ca-valencia:ca id-x-slang:id yue:yue arb:ar qaa:all x-mine:all"
    )
    for language, code in (pair.split(":") for pair in pairs.split()):
        assert searxng_language(language) == code


@pytest.mark.parametrize("language", ["zh-Hant", "es-419"])
def test_searxng_accepts_the_language(index, server, language):
    def search(request):
        if not re.fullmatch("[a-z]{2,3}(-[A-Za-z]{2})?", request.query["language"]):
            return Reply(json.dumps({"error": "Invalid value"}).encode(), status=400)
        return {"results": [{"img_src": f"{server.url}/1"}] * (request.query["pageno"] == "1")}

    server.routes |= {"/search": search, "/1": picture(1)}
    source = Search(["word"], "searxng", server.url, MANY)
    assert index.ingest(source, language, model="colour").added == 1
