import pytest

from engine import Index


@pytest.fixture
def remote(server_url):
    with Index(server_url) as opened:
        yield opened


@pytest.fixture(params=["index", "remote"])
def either(request):
    """An index on each back end."""
    return request.getfixturevalue(request.param)
