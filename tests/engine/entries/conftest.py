from tests.support.dictionary import empty, english  # noqa: F401
