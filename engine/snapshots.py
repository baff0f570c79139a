"""A reader's view of an index: what each language last published, opened on demand."""

import threading

from engine.home import Home
from engine.progress import Progress, silent
from engine.search.calibration import scoring_for
from engine.search.kept import Kept
from engine.search.options import Method
from engine.search.scoring import Scoring
from engine.search.searcher import Searcher
from engine.store.base import Searchable
from engine.vocabulary import Vocabulary
from engine.write.writer import Writer
from index_config.documents import calibration_name
from index_config.errors import UnknownLanguageError
from index_config.languages import language_code


class Snapshots:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._vocabularies: dict[str, Vocabulary] = {}
        self._packed: dict[str, Vocabulary] = {}
        self._collections: dict[str, Searchable] = {}
        self._calibrated: dict[tuple[str, str], tuple[tuple[str, str], Scoring]] = {}
        self._calibrating, self._opening = threading.Lock(), threading.RLock()

    def language(self, name: str) -> Vocabulary:
        """The language with this code or name, which must be indexed."""
        if name not in self._vocabularies:
            self._home.manifest()
        code = name if name in self._vocabularies else self.code(name)
        if vocabulary := self._current(code):
            return vocabulary
        if self._home.is_unfinished(code):
            raise UnknownLanguageError(
                f"The first ingest of {code} has not finished. Wait for it, or run it again."
            )
        self._home.manifest()
        others = ", ".join(self._home.language_codes()) or "no languages"
        raise UnknownLanguageError(f"The index has no {code} words. It has {others}.")

    def packed(self, name: str, progress: Progress = silent) -> Vocabulary:
        """As `language`, with a pack to scan. A server's is downloaded, and cached."""
        listed = self.language(name)
        code, held = listed.language, self._packed.get(listed.language)
        if held is None or held.pack.content != listed.pack.content:
            pack = self._home.pack(code, listed.pack, progress)
            held = self._packed[code] = listed if pack is listed.pack else Vocabulary(code, pack)
        return held

    def languages(self) -> list[Vocabulary]:
        self._home.manifest()
        return [found for code in self._home.language_codes() if (found := self._current(code))]

    def code(self, name: str) -> str:
        return language_code(name, self._home.language_codes())

    def searcher(self, target: Vocabulary, min_concreteness: float | None = None) -> Searcher:
        pack, code = target.pack, target.language
        with self._opening:
            if code not in self._collections:
                self._collections[code] = self._home.searchable(code, pack.dimension)
            collection = self._collections[code]
        return Searcher(target, collection, pack.candidates(min_concreteness), min_concreteness)

    def scoring(
        self, method: Method, source: Vocabulary, searcher: Searcher, progress: Progress
    ) -> Scoring:
        # Statistics are kept only for whole languages, not for an evaluation's subsets of them.
        whole = all(
            (current := self._vocabularies.get(side.language))
            and current.pack.content == side.pack.content
            for side in (source, searcher.target)
        )
        if method != Method.CALIBRATED or not whole:
            return scoring_for(method, source.pack, searcher, Kept(), progress)
        pair = source.language, searcher.target.language
        stamps = source.pack.stamp, searcher.pack.stamp
        if (held := self._calibrated.get(pair)) and held[0] == stamps:
            return held[1]
        # Threads that ask together wait for one fit.
        with self._calibrating:
            if (held := self._calibrated.get(pair)) is None or held[0] != stamps:
                kept = Kept(self._home.statistics, calibration_name(*pair))
                held = stamps, scoring_for(method, source.pack, searcher, kept, progress)
                self._calibrated[pair] = held
            return held[1]

    def close(self) -> None:
        while self._collections:
            self._collections.popitem()[1].close()
        for held in (self._vocabularies, self._packed, self._calibrated):
            held.clear()
        self._home.close()

    def _current(self, code: str) -> Vocabulary | None:
        held = self._vocabularies.get(code)
        catalogue = self._home.catalogue(code, held.pack if held else None)
        if held and held.pack is catalogue:
            return held
        with self._opening:
            if (latest := self._vocabularies.get(code)) is not held:
                return latest
            if collection := self._collections.pop(code, None):
                collection.close()
            self._packed.pop(code, None)
            if catalogue is None and self._has_lost_its_pack(code):
                with self._home.write_lock():
                    Writer(self._home, silent).repair(code)
                catalogue = self._home.catalogue(code)
            if catalogue is None:
                self._vocabularies.pop(code, None)
                return None
            self._vocabularies[code] = vocabulary = Vocabulary(code, catalogue)
            return vocabulary

    def _has_lost_its_pack(self, code: str) -> bool:
        paths = self._home.layout.language(code)
        return paths.collection.exists() and not paths.journal.exists()
