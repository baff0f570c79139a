"""A small synthetic index of real image files, and a server for it.

Each concept is a colour, so a colour histogram translates them all correctly. It has 64 bins here,
since the colour model's 4,096 would make every ingest slow.
"""

import asyncio
import io
import json
import threading
import zlib
from contextlib import contextmanager
from functools import cache
from http.client import HTTPConnection
from itertools import product
from urllib.parse import urlencode

import jsonschema
import numpy as np
import pytest
from PIL import Image

from cli.web.access import Access
from cli.web.server import listening
from engine import Index
from engine.arrays import unit_rows
from engine.embed.colour import ColourEmbedder
from ingest import Record, Source
from ingest.record import Credit

COLOURS = list(product((8, 120, 232), repeat=3))
SCRIPT = "<script>alert(1)</script>"
ODD = [SCRIPT, "=1+1", "../x", '[sound:a.mp3] {{Word}} & "b"\x1f!']
ENGLISH = ["cat", "catfish", "bobcat", "Café", "bat", "club", "<img src=x onerror=alert(1)>"]
ENGLISH += ["@sum", "../../y", "ice cream", "house", "tree"]
# Each word's concepts. "رمز" has two senses.
ARABIC = {"قطة": [0], "سمكة": [1], "وشق": [2], "مقهى": [3], "رمز": [4, 5], "بَيْت": [10]}
ARABIC |= {word: [6 + n] for n, word in enumerate(ODD)}
JAPANESE = {"猫": [0], "ナマズ": [1], "家": [10]}
CREDITS = {
    "en": Credit("javascript:alert(1)", "CC0", "<b>Synthetic English art</b>"),
    "ar": Credit("https://user:secret@example.org/art", "CC BY 4.0", "Synthetic Arabic art"),
}


def painting(concept, style):
    """Mostly the concept's colour, with a band of the next whose width the style sets."""
    image = Image.new("RGB", (64, 64), COLOURS[concept])
    image.paste(COLOURS[concept + 1], (0, 0, 64, 4 + style))
    image.save(encoded := io.BytesIO(), "PNG")
    return encoded.getvalue()


class Paintings(Source):
    def __init__(self, words, styles, credit=None):
        self.words, self.styles, self.credit = words, styles, credit or Credit()

    def records(self, run):
        for word, concepts in self.words.items():
            for concept, style in product(concepts, self.styles):
                origin = f"/private/folder/{concept}-{style}.png"
                yield Record(word, origin, painting(concept, style), credit=self.credit)


def _few_bins(self, pixels):
    bins = ((image.reshape(-1, 3) // 64) @ (16, 4, 1) for image in pixels)
    return unit_rows([np.bincount(each, minlength=64) for each in bins])


class ColourNames:
    """A synthetic model with a text tower, which knows the colours of a few things."""

    name = "colour-names"
    THINGS = ("cat", None, None, "hammer", None, None, "carrot", None, None, "house")

    def embed(self, images):
        return _few_bins(self, map(np.asarray, images))

    def embed_text(self, texts):
        noise = np.random.default_rng(0).normal(size=(4099, 64))
        vectors = noise[[zlib.crc32(text.encode()) % len(noise) for text in texts]]
        for concept, thing in enumerate(self.THINGS):
            if (prompt := f"a photo of a {thing}.") in texts:
                picture = Image.open(io.BytesIO(painting(concept, 0)))
                vectors[list(texts).index(prompt)] = self.embed([picture])[0]
        return vectors


@cache
def _built(folder):
    path = folder / "gallery"
    english = {word: [n] for n, word in enumerate(ENGLISH)}
    with Index(path) as index:
        index.ingest(Paintings(english, (0, 3, 6), CREDITS["en"]), "en", model="colour")
        index.ingest(Paintings(ARABIC, (1, 4, 7), CREDITS["ar"]), "ar")
        index.ingest(Paintings(JAPANESE, (2, 5)), "ja")
    return path


@pytest.fixture(scope="module")
def opened_gallery(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ColourEmbedder, "dimension", 64)
        patch.setattr(ColourEmbedder, "embed", _few_bins)
        with Index(_built(tmp_path_factory.getbasetemp())) as index:
            yield index


@pytest.fixture
def gallery(opened_gallery):
    """Reviews and further languages are cleared after each test."""
    yield opened_gallery
    for review in opened_gallery.reviews():
        opened_gallery.undo_review(review.id)
    for each in opened_gallery.languages():
        if each.lang not in ("en", "ar", "ja"):
            opened_gallery.remove_language(each.lang)


@pytest.fixture
def blank(tmp_path, monkeypatch):
    """No index yet. It takes `ColourNames` for whatever model is asked for, and notes that."""
    with Index(tmp_path / "blank", model=ColourNames()) as index:
        ingest, index.models_asked = index.ingest, []

        def without_download(source, lang, model=None, **options):
            index.models_asked += [model] if model else []
            return ingest(source, lang, **options)

        monkeypatch.setattr(index, "ingest", without_download)
        yield index


@contextmanager
def serving(index, token=None, names=(), port=0):
    """The real server on a free loopback port, in a thread."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = listening(index, Access("127.0.0.1", token, names), "127.0.0.1", port)

    def wait_for(step):
        return asyncio.run_coroutine_threadsafe(step, loop).result()

    try:
        yield Client(wait_for(server.__aenter__()))
    finally:
        wait_for(server.__aexit__(None, None, None))
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


class Client:
    """It sends paths and headers exactly as given."""

    def __init__(self, url):
        self.url, self.host = url.rstrip("/"), url.split("/")[2]

    def send(self, method, path, query=None, body=None, headers=None):
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content-Type": "application/json"} | (headers or {})
        connection = HTTPConnection(self.host, timeout=120)
        try:
            target = f"{path}?{urlencode(query)}" if query else path
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            response.body = response.read()
        finally:
            connection.close()
        if response.headers.get_content_type() == "application/json":
            response.json = json.loads(response.body)
        return response

    def get(self, name, query=None):
        response = self.send("GET", f"/api/{name}", query)
        assert response.status == 200, response.body
        return response.json


class Described:
    """Calls that must succeed, agree with the OpenAPI description, and show nothing `hidden`."""

    def __init__(self, client, hidden=()):
        self.client, self.hidden, self.called = client, hidden, set()
        self.description = client.get("openapi.json")

    def call(self, method, name, query=None, body=None, **in_path):
        response = self.client.send(method, f"/api/{name}".format(**in_path), query, body)
        assert response.status == 200, response.body
        assert not any(secret.encode() in response.body for secret in self.hidden)
        operation = self.description["paths"][f"/api/{name}"][method.lower()]
        self.called.add(operation["operationId"])
        assert set(query or ()) <= {each["name"] for each in operation.get("parameters", ())}
        if not hasattr(response, "json"):
            return response.body
        for value, part in (
            (body, operation.get("requestBody")),
            (response.json, operation["responses"]["200"]),
        ):
            if isinstance(value, dict | list):
                schema = part["content"]["application/json"]["schema"]
                jsonschema.validate(value, schema | {"components": self.description["components"]})
        return response.json

    def uncalled(self, group):
        """Of a class of endpoints."""
        paths = self.description["paths"].values()
        operations = {each["operationId"] for path in paths for each in path.values()}
        return (operations & vars(group).keys()) - self.called


@contextmanager
def held(index, verb):
    """Calls of `verb` wait until the block ends. It is given an event that the first one sets."""
    entered, released, real = threading.Event(), threading.Event(), getattr(index, verb)
    was_own = verb in vars(index)

    def waiting(*arguments, **options):
        options.get("progress", lambda *_: None)("Calibrating", 3, 64)
        entered.set()
        released.wait(120)
        return real(*arguments, **options)

    setattr(index, verb, waiting)
    try:
        yield entered
    finally:
        setattr(index, verb, real) if was_own else delattr(index, verb)
        released.set()
