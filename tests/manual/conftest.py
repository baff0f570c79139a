import pytest

from tests.manual.pages import follow


@pytest.fixture(scope="session")
def readme(tmp_path_factory):
    """Where the README was followed: it has the demo's index, the samples and their glosses."""
    return follow("README.md", tmp_path_factory.mktemp("readme"))
