import pytest

from engine.glosses import shipped_names


@pytest.fixture(scope="session")
def english():
    return shipped_names("default")
