import os
import secrets
import shutil
import signal

# Idle BLAS threads spin, which starves the other workers. This must come before NumPy.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import numpy as np
import pytest
from filelock import FileLock
from hypothesis import settings

from engine import Index
from index_config.place import ServerPlace
from tests.support import add, clustered_words
from tests.support.server import Server

# A background job inherits SIGINT as ignored, and would hand that on to the commands under test.
signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path / "index") as opened:
        yield opened


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    from tests.support.tiny_model import write_tiny_model

    return write_tiny_model(tmp_path_factory.mktemp("model"))


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A synthetic index too large to rescore whole: its path, and its words' vectors."""
    random = np.random.default_rng(0)
    english = clustered_words("en", [1000, 1, 333, *random.integers(1, 16, 4500)], 160, seed=1)
    foreign = clustered_words("id", [1, 1000, 65, *random.integers(1, 40, 40)], 160, seed=2)
    # Workers build it once, and each takes a copy, since only one process can hold Qdrant.
    own = tmp_path_factory.getbasetemp()
    built = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "corpus"
    with FileLock(f"{built}.lock"), Index(built) as opened:
        if not built.exists():
            add(opened, "en", english)
            add(opened, "id", foreign)
    return shutil.copytree(built, own / "own-corpus"), english, foreign


@pytest.fixture
def direct(monkeypatch, tmp_path):
    """No proxy comes between a test and its loopback servers, and no cache outlives it."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PICTOLEX_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def server(direct):
    with Server() as running:
        yield running


@pytest.fixture
def stand_in(direct):
    from tests.support.qdrant_stand_in import StandIn

    with StandIn() as running:
        yield running


@pytest.fixture
def server_url(request, direct):
    """A new index's URL: on the real server at QDRANT_URL, or else on the stand-in."""
    from engine.backends.server.connection import Connection

    if not (real := os.environ.get("QDRANT_URL")):
        yield f"{request.getfixturevalue('stand_in').url}/test"
        return
    place = ServerPlace.parse(f"{real.rstrip('/')}/test-{secrets.token_hex(8)}")
    yield str(place)
    for code in (None, "en", "fr", "id"):
        name = place.collection(code)
        Connection(place).call(lambda client, name=name: client.delete_collection(name))
