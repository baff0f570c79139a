"""A book's title, language name, authors, alphabet and paper, which the index keeps."""

from collections.abc import Mapping

from engine.entries.books import BookRecords
from engine.entries.text import one_line
from engine.options import choose
from engine.results.lexicon import BookSettings, Paper
from engine.store.language_names import read_names
from engine.store.records import Records


class Settings:
    """A title belongs to a pair of languages, and the rest to the source.

    The language's name is not the book's alone, so it is read here and written elsewhere.
    """

    def __init__(self, records: Records, source: str, target: str) -> None:
        self._records, self._source = records, source
        self._stored = BookRecords(records, source, "settings")
        self._keys = {name: name for name in ("authors", "alphabet", "paper")}
        self._keys["title"] = f"title/{target}"

    def read(self) -> BookSettings:
        stored = self._stored.read()
        given = {name: stored[key] for name, key in self._keys.items() if key in stored}
        return BookSettings(language_name=read_names(self._records).get(self._source, ""), **given)

    def checked(self, given: Mapping[str, str | None]) -> dict[str, str]:
        """Those that are not None, as they are stored."""
        return {name: self._clean(name, each) for name, each in given.items() if each is not None}

    def write(self, checked: Mapping[str, str]) -> None:
        self._stored.write({self._keys[name]: each for name, each in checked.items()})

    def _clean(self, name: str, typed: str) -> str:
        if name == "paper":
            return choose(Paper, typed.strip().lower() or Paper.A4).value
        text = one_line(" ".join(typed.split()), f"a book's {name}", optional=True)
        if name == "alphabet":
            from engine.export.alphabet import Alphabet

            return " ".join(Alphabet(self._source, text).letters)
        return text
