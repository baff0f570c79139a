"""Loopback servers that follow each service's documentation. The live services are not called."""

import pytest

from engine.files.word_list import read_word_list
from index_config.errors import InputError
from ingest import Options, Search
from ingest.providers.wikimedia import wikipedia_endpoint
from tests.support import ENGLISH, INDONESIAN, picture, run, statuses
from tests.support.server import Reply, in_turn

LOCAL = Options(allow_private=True)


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


def test_each_language_has_its_wikipedia():
    assert wikipedia_endpoint("pt-BR") == "https://pt.wikipedia.org/w/api.php"
    assert wikipedia_endpoint("fil").startswith("https://tl.")
    with pytest.raises(InputError, match="`provider` commons"):
        wikipedia_endpoint("qaa")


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
