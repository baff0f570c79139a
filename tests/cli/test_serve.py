"""The web API, over real loopback connections."""
# ruff: noqa: F811

import json
import signal
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

import openapi_spec_validator
import pytest
from aiohttp.test_utils import make_mocked_request

from cli.web.access import Access
from cli.web.api import Api
from cli.web.endpoints import MAX_UPLOAD_BYTES
from cli.web.errors import Refusal
from cli.web.wording import for_a_page
from engine import Index
from index_config.errors import IndexBusyError, InputError, StoreError
from tests.support import ENGINE, ENVIRONMENT, run
from tests.support.gallery import (  # noqa: F401
    ARABIC,
    ENGLISH,
    Client,
    Described,
    Paintings,
    gallery,
    held,
    opened_gallery,
    painting,
    serving,
)

CAT = {"word": "قطة", "from": "ar"}
TOKEN = "a-token-for-tests-only"


@pytest.fixture(scope="module")
def running(opened_gallery):
    with serving(opened_gallery) as client:
        yield client


@pytest.fixture
def api(running, gallery):
    return running


def test_every_endpoint_answers_as_its_description_says(api, gallery):
    described = Described(api, hidden=(gallery.place, "/private", "secret"))
    openapi_spec_validator.validate(described.description)
    call = described.call
    pair, word = {"from": "ar", "to": "en"}, {"word": "قطة", "lang": "ar"}
    assert call("GET", "health")["status"] == "ok"
    assert {"lang": "ja", "words": 3, "images": 6} in call("GET", "index")["languages"]
    assert call("GET", "methods", pair) == gallery.methods("ar")
    assert call("GET", "method-choices", pair) == list(map(asdict, gallery.method_choices("ar")))
    assert call("GET", "translate", CAT)["translations"][0]["word"] == "cat"
    assert (
        call("GET", "translate", CAT | {"explain": "true"})["evidence"][0]["translation"] == "cat"
    )
    (sense,) = call("GET", "senses", CAT)
    assert sense["lookup"]["translations"][0]["word"] == "cat"
    assert call("GET", "standings", CAT) == [sense["standing"]]
    assert call("GET", "complete", {"lang": "ja", "text": "ナ"}) == ["ナマズ"]
    found = call("POST", "reverse", {"k": 1}, painting(0, 9))["words"]
    assert {each["word"] for each in found} == {"cat", "قطة", "猫"}
    assert call("GET", "words", {"lang": "en", "order": "health"})["total"] == len(ENGLISH)
    assert len(call("GET", "word", word)[0]["images"]) == 3
    picture = call("GET", "pictures", word)[0]
    assert (picture["origin"], picture["page_url"]) == ("0-1.png", "https://example.org/art")
    image = {"content_hash": picture["content_hash"]}
    assert call("POST", "credits", body={"pictures": [word | image]}) == [picture]
    assert call("GET", "thumbnails/{content_hash}", **image) == gallery.thumbnail(*image.values())
    assert not described.uncalled(Api)


def test_many_clients_get_the_answers_of_the_python_api(api, gallery):
    asked = [
        {"word": word, "from": "Arabic", "k": 3, "method": method, "min_concreteness": 2}
        for word in ARABIC
        for method in ("calibrated", "avgmax")
    ] * 3
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda query: api.get("translate", query), asked))
    for query, reply in zip(asked, replies, strict=True):
        expected = gallery.translate(
            query["word"], "ar", k=3, method=query["method"], min_concreteness=2
        )
        assert (reply["word"], reply["from"], reply["to"]) == (query["word"], "ar", "en")
        assert reply["translations"] == list(map(asdict, expected.translations))


@pytest.mark.parametrize(
    ("request_line", "body", "status", "code", "message"),
    [
        ("GET /api/translate?word=cst&from=en", None, 404, "unknown_word", "cat"),
        (
            "GET /api/translate?word=" + "%F0%9F%90%88" * 2000 + "&from=en",
            None,
            404,
            "unknown_word",
            "🐈",
        ),
        ("GET /api/translate?word=%FF%00&from=en", None, 404, "unknown_word", "indexed"),
        ("GET /api/translate?word=cat&from=fr", None, 404, "unknown_language", "no French words"),
        ("GET /api/translate?word=cat&from=../..", None, 404, "unknown_language", "not a language"),
        ("GET /api/translate?word=cat", None, 400, "bad_request", "from: "),
        ("GET /api/translate?word=cat&from=en&k=101", None, 400, "bad_request", "k: "),
        (
            "GET /api/translate?word=cat&from=en&min_concreteness=nan",
            None,
            400,
            "bad_request",
            "min_",
        ),
        ("GET /api/translate?word=cat&from=en&methd=avgmax", None, 400, "bad_request", "methd"),
        (
            "GET /api/translate?word=cat&from=en&method=reranked",
            None,
            400,
            "bad_request",
            "no reranker",
        ),
        ("GET /api/thumbnails/..%2Fpictolex.json", None, 400, "bad_request", "content_hash"),
        ("GET /api/thumbnails/" + "0" * 32, None, 404, "not_found", "no picture"),
        ("GET /api/dictionary?from=ar&format=html", None, 400, "bad_request", "accepted yet"),
        ("GET /static/../app.py", None, 404, "not_found", "Not Found"),
        ("GET /static/..%2Fapp.py", None, 404, "not_found", "Not Found"),
        ("PUT /api/translate", None, 405, "method_not_allowed", "Not Allowed"),
        ("DELETE /api/reviews/..", None, 400, "bad_request", "no decision"),
        ("POST /api/reverse", b"", 400, "unreadable_image", "empty file"),
        ("POST /api/prune", b"lang=ar", 415, "bad_request", "application/json"),
        ("POST /api/prune", {"lang": "\ud800"}, 400, "bad_request", "JSON"),
        (
            "POST /api/reviews/translations",
            CAT | {"verdict": "good"},
            400,
            "bad_request",
            "verdict",
        ),
    ],
    ids=lambda value: str(value)[:40],
)
def test_failures_are_json_of_one_shape(api, request_line, body, status, code, message):
    response = api.send(*request_line.split(), body=body)
    assert (response.status, response.json["code"]) == (status, code)
    assert message in response.json["error"]
    assert set(response.json) == {"error", "code", "suggestions"}


@pytest.mark.parametrize(
    ("kind", "status"),
    [(StoreError, 503), (IndexBusyError, 409), (InputError, 400), (OSError, 500)],
)
def test_no_failure_says_where_the_index_is(api, gallery, monkeypatch, kind, status):
    def fail():
        raise kind(f"Cannot use {gallery.place}/records.")

    with monkeypatch.context() as patch:
        patch.setattr(gallery, "languages", fail)
        response = api.send("GET", "/api/index")
    assert (response.status, gallery.place in response.json["error"]) == (status, False)


def test_an_upload_is_never_taken_for_a_path_or_an_address(api, tmp_path):
    (file := tmp_path / "cat.png").write_bytes(painting(0, 0))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for name in (
            str(file),
            file.as_uri(),
            f"http://127.0.0.1:{listener.getsockname()[1]}/a.png",
        ):
            assert api.send("POST", "/api/reverse", body=name).json["code"] == "unreadable_image"
            assert api.send("POST", "/api/reverse", {"image": name}).json["code"] == "bad_request"
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_a_large_upload_is_refused_before_it_is_sent(api):
    declared = {"Content-Length": str(MAX_UPLOAD_BYTES + 1)}
    response = api.send("POST", "/api/reverse", body=b"", headers=declared)
    assert (response.status, response.json["error"]) == (
        413,
        "The body is over the limit of 32 MiB.",
    )
    chunks = (bytes(2**20) for _ in range(33))
    assert api.send("POST", "/api/reverse", body=chunks).json["code"] == "too_large"


@pytest.mark.parametrize(
    ("headers", "code"),
    [
        ({"Host": "other.invalid"}, "forbidden_host"),
        ({"Host": "localhost.other.invalid:80"}, "forbidden_host"),
        ({"Host": ""}, "forbidden_host"),
        ({"Origin": "http://other.invalid"}, "forbidden_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "forbidden_origin"),
        ({"Origin": "null"}, "forbidden_origin"),
        ({"Sec-Fetch-Site": "cross-site"}, "forbidden_origin"),
    ],
)
def test_other_sites_can_neither_read_nor_decide(api, gallery, headers, code):
    decision = CAT | {"verdict": "accepted", "translation": "cat"}
    for method, name, body in (("GET", "index", None), ("POST", "reviews/translations", decision)):
        response = api.send(method, f"/api/{name}", body=body, headers=headers)
        assert (response.status, response.json["code"]) == (403, code)
    assert not gallery.reviews()


def test_its_own_page_and_tunnels_to_it_are_let_in(api):
    for host in (api.host, "localhost:9000", "[::1]:9000"):
        headers = {"Host": host, "Origin": f"http://{host}"}
        assert api.send("GET", "/api/index", headers=headers).status == 200
    page = api.send("GET", "/review", headers={"Sec-Fetch-Site": "cross-site"})
    assert page.status == 200
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]


def test_beyond_loopback_it_needs_a_token_and_a_known_name(capsys):
    for options in (
        ["0.0.0.0"],
        [""],
        ["::"],
        ["127.0.0.1", None, ["a.invalid"]],
        ["::1", "short"],
    ):
        with pytest.raises(InputError, match="token"):
            Access(*options)
    access = Access("0.0.0.0", TOKEN, ["Words.invalid"])
    for host in ("192.0.2.1:8000", "words.invalid"):
        access.check(make_mocked_request("GET", "/", {"Host": host}))
    for _ in range(2):
        with pytest.raises(Refusal, match="does not answer to that host name"):
            access.check(make_mocked_request("GET", "/", {"Host": "other.invalid"}))
    assert capsys.readouterr().err.count("--allow-host") == 1


def test_a_token_guards_everything_but_health(gallery):
    with serving(gallery, TOKEN) as client:
        for path, operations in client.get("openapi.json")["paths"].items():
            for method in operations:
                target = path.format(id="x", content_hash="x")
                response = client.send(method.upper(), target, body={"token": "wröng"})
                assert response.status == (200 if path == "/api/health" else 401)
        cookie = client.send("POST", "/api/session", body={"token": TOKEN}).headers["Set-Cookie"]
        assert TOKEN not in cookie
        assert {"HttpOnly", "SameSite=Strict"} < set(cookie.split("; "))
        for status, headers in (
            (200, {"Authorization": f"Bearer {TOKEN}"}),
            (200, {"Cookie": cookie.split(";")[0]}),
            (401, {"Authorization": f"Bearer {TOKEN}x"}),
            (401, {"Cookie": cookie.split(";")[0] + "0"}),
        ):
            assert client.send("GET", "/api/index", headers=headers).status == status


def test_it_answers_while_every_search_and_the_model_are_held_up(api, gallery):
    with ThreadPoolExecutor(13) as pool:
        with held(gallery, "translate") as searching, held(gallery, "reverse") as loading:
            slow = [pool.submit(api.send, "GET", "/api/translate", CAT) for _ in range(12)]
            slow.append(pool.submit(api.send, "POST", "/api/reverse", body=painting(0, 9)))
            assert searching.wait(60) and loading.wait(60)
            assert api.get("health")["activity"] == {"stage": "Calibrating", "done": 3, "total": 64}
            assert api.get("complete", {"lang": "en", "text": "tr"}) == ["tree"]
            assert not any(each.done() for each in slow)
        assert {each.result().status for each in slow} == {200}
    assert api.get("health") == {"status": "ok", "activity": None}


def test_the_command_sees_new_words_and_lets_other_commands_write(gallery):
    gallery.close()
    gallery.ingest(Paintings({"one": [0]}, [8]), "qaa")
    command = [*ENGINE, "serve", "--port", "0", "--json", "--index", gallery.place]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=ENVIRONMENT, **pipes) as process:
        try:
            client = Client(json.loads(process.stdout.readline())["url"])
            assert client.host.startswith("127.0.0.1:")
            asked = {"word": "house", "from": "en", "to": "qaa", "k": 1}
            # The server now holds the collection that the ingest needs.
            assert (
                client.get("translate", asked | {"search": "neighbours"})["search"] == "neighbours"
            )
            assert client.get("complete", {"lang": "qaa", "text": "o"}) == ["one"]

            def review_meanwhile(stage, done, total):
                decision = {
                    "word": "one",
                    "from": "qaa",
                    "verdict": "accepted",
                    "translation": "cat",
                }
                assert client.send("POST", "/api/reviews/translations", body=decision).status == 200
                assert client.get("translate", asked)["translations"]

            with Index(gallery.place) as other:
                other.ingest(Paintings({"home": [10]}, [8]), "qaa", progress=review_meanwhile)
            assert client.get("translate", asked)["translations"][0]["word"] == "home"
            assert client.get("complete", {"lang": "qaa", "text": "o"}) == ["one", "home"]
            assert gallery.standing("one", "qaa").accepted == ("cat",)
        finally:
            process.send_signal(signal.SIGINT)
        assert (process.communicate(timeout=60)[1], process.returncode) == ("", 0)


def test_the_command_refuses_to_start_wrongly(api, gallery, tmp_path):
    port = "--port", api.host.split(":")[1]
    (tmp_path / "letter.txt").touch()
    assert "neither an index nor" in run("serve", "--index", tmp_path, *port, status=1).stderr
    taken = run("serve", "--index", tmp_path / "new", *port, status=1)
    assert "no index at" in taken.stderr and "already in use" in taken.stderr
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("There is no reranker. Train one with `engine rerank train`.", "There is no reranker."),
        ("Its images are lost: run `engine check`.", "Its images are lost."),
        ("`k` must be at least 1.", "That cannot be done from this page."),
        ('"a`b. qaa (fr)" is already a qaa word.', '"a`b. qaa (fr)" is already a Mine word.'),
        ("No Scottish Gaelic (gd), French (fr) or qaab.", "No Gàidhlig, French or qaab."),
        ("It has Chinese (Traditional, zh-Hant).", "It has Chinese (Traditional)."),
    ],
)
def test_a_message_names_languages_and_no_command(message, shown):
    assert for_a_page(message, {"qaa": "Mine", "gd": "Gàidhlig"}) == shown
