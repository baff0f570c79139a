"""A reader's view of an index: what each language last published, opened on demand."""

import threading
from collections.abc import Callable
from typing import TypeVar

from engine.backends.base import Backend
from engine.backends.open import open_backend
from engine.embed import TextEncoder
from engine.embed.english import English
from engine.embed.loaded import Models
from engine.memo import Memo
from engine.pack.language import Language
from engine.progress import Progress, silent
from engine.search.searcher import Searcher
from engine.store.points import Searchable
from engine.write.writer import Writer
from index_config.errors import UnknownLanguageError
from index_config.languages import language_code, named

Parsed = TypeVar("Parsed")


class Reader:
    def __init__(
        self, backend: Backend, text_encoder: Callable[[], TextEncoder | None] | None = None
    ) -> None:
        self.backend = backend
        self.english = English(
            backend,
            text_encoder or (lambda: Models(backend).text_encoder(backend.manifest().model)),
        )
        self._languages: dict[str, Language] = {}
        self._packed: dict[str, Language] = {}
        self._collections: dict[str, Searchable] = {}
        self._others: dict[str, Reader] = {}
        self._opening = threading.RLock()
        # What methods derive from the index, such as calibrations and loaded models.
        self.derived = Memo()

    def language(self, name: str) -> Language:
        """The language with this code or name, which must be indexed."""
        if name not in self._languages:
            self.backend.manifest()
        code = self.code(name)
        if language := self._current(code):
            return language
        if self.backend.is_unfinished(code):
            raise UnknownLanguageError(
                f"The first ingest of {named(code)} has not finished. Wait for it, or run it again."
            )
        self.backend.manifest()
        others = ", ".join(map(named, self.backend.language_codes())) or "no languages"
        raise UnknownLanguageError(f"The index has no {named(code)} words. It has {others}.")

    def pictured(self, code: str) -> Language | None:
        """None if the language has no pictures."""
        if code not in self._languages:
            self.backend.manifest()
        return self._current(code)

    def packed(self, name: str, progress: Progress = silent) -> Language:
        """As `language`, with a pack to scan. A server's is downloaded, and cached."""
        listed = self.language(name)
        code, held = listed.code, self._packed.get(listed.code)
        if held is None or held.catalogue.content != listed.catalogue.content:
            pack = self.backend.pack(code, listed.catalogue, progress)
            held = self._packed[code] = listed if pack is listed.catalogue else Language(code, pack)
        return held

    def languages(self) -> list[Language]:
        self.backend.manifest()
        return [found for code in self.backend.language_codes() if (found := self._current(code))]

    def code(self, name: str) -> str:
        return (
            name if name in self._languages else language_code(name, self.backend.language_codes())
        )

    def searcher(self, target: Language, min_concreteness: float | None = None) -> Searcher:
        pack, code = target.catalogue, target.code
        with self._opening:
            if code not in self._collections:
                self._collections[code] = self.backend.searchable(code, pack.dimension)
            collection = self._collections[code]
        return Searcher(target, collection, pack.candidates(min_concreteness), min_concreteness)

    def is_whole(self, language: Language) -> bool:
        """Whether it has every image that was published, unlike an evaluation's subset."""
        current = self._languages.get(language.code)
        return current is not None and current.catalogue.content == language.catalogue.content

    def document(self, name: str, parse: Callable[[bytes], Parsed]) -> Parsed | None:
        """A stored model, if there is one. It is parsed again only when it has changed."""
        documents = self.backend.documents
        if (version := documents.version(name)) is None:
            return None
        return self.derived.get(name, lambda: parse(documents.read(name) or b""), version)

    def other(self, place: str) -> "Reader":
        """Another index, which stays open as long as this one."""
        with self._opening:
            if place not in self._others:
                self._others[place] = Reader(open_backend(place))
            return self._others[place]

    def close(self) -> None:
        while self._collections:
            self._collections.popitem()[1].close()
        while self._others:
            self._others.popitem()[1].close()
        for held in (self._languages, self._packed, self.derived):
            held.clear()
        self.english.close()
        self.backend.close()

    def _current(self, code: str) -> Language | None:
        held = self._languages.get(code)
        catalogue = self.backend.catalogue(code, held.catalogue if held else None)
        if held and held.catalogue is catalogue:
            return held
        with self._opening:
            if (latest := self._languages.get(code)) is not held:
                return latest
            if collection := self._collections.pop(code, None):
                collection.close()
            self._packed.pop(code, None)
            if catalogue is None and self.backend.has_lost_its_pack(code):
                with self.backend.write_lock():
                    Writer(self.backend, silent).repair(code)
                catalogue = self.backend.catalogue(code)
            if catalogue is None:
                self._languages.pop(code, None)
                return None
            self._languages[code] = language = Language(code, catalogue)
            return language
