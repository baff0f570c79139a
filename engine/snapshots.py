"""A reader's view of an index: the latest published pack of each language, opened on demand."""

import threading

from engine.pack.pack import open_pack
from engine.progress import Progress, silent
from engine.search.calibration import scoring_for
from engine.search.options import Method
from engine.search.scoring import Scoring
from engine.search.searcher import Searcher
from engine.store.lease import Lease
from engine.vocabulary import Vocabulary
from index_config.errors import UnknownLanguageError
from index_config.languages import language_code
from index_config.layout import Layout
from index_config.manifest import read_manifest


class Snapshots:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._vocabularies: dict[str, Vocabulary] = {}
        self._leases: dict[str, Lease] = {}
        self._calibrated: dict[tuple[str, str], tuple[tuple[str, str], Scoring]] = {}
        self._calibrating = threading.Lock()

    def language(self, name: str) -> Vocabulary:
        """The language with this code or name, which must be indexed."""
        if name not in self._vocabularies:
            read_manifest(self._layout)
        code = name if name in self._vocabularies else self.code(name)
        if vocabulary := self._current(code):
            return vocabulary
        if self._layout.language(code).journal.exists():
            raise UnknownLanguageError(
                f"The first ingest of {code} has not finished. Wait for it, or run it again."
            )
        read_manifest(self._layout)
        others = ", ".join(self._layout.language_codes()) or "no languages"
        raise UnknownLanguageError(f"The index has no {code} words. It has {others}.")

    def packed(self, name: str) -> Vocabulary:
        """As `language`, with a pack that can be scanned."""
        return self.language(name)

    def languages(self) -> list[Vocabulary]:
        read_manifest(self._layout)
        return [found for code in self._layout.language_codes() if (found := self._current(code))]

    def code(self, name: str) -> str:
        return language_code(name, self._layout.language_codes())

    def searcher(self, target: Vocabulary, min_concreteness: float | None = None) -> Searcher:
        pack, code = target.pack, target.language
        lease = self._leases.setdefault(code, Lease(self._layout.language(code), pack.dimension))
        return Searcher(target, lease, pack.candidates(min_concreteness), min_concreteness)

    def scoring(
        self, method: Method, source: Vocabulary, searcher: Searcher, progress: Progress
    ) -> Scoring:
        # Statistics are kept only for whole languages, not for an evaluation's subsets of them.
        whole = all(
            self._vocabularies.get(side.language) is side for side in (source, searcher.target)
        )
        if method != Method.CALIBRATED or not whole:
            return scoring_for(method, source.pack, searcher, None, progress)
        pair = source.language, searcher.target.language
        stamps = source.pack.stamp, searcher.pack.stamp
        # Threads that ask together wait for one fit.
        with self._calibrating:
            if pair not in self._calibrated or self._calibrated[pair][0] != stamps:
                file = self._layout.language(pair[1]).calibration(pair[0])
                self._calibrated[pair] = (
                    stamps,
                    scoring_for(method, source.pack, searcher, file, progress),
                )
            return self._calibrated[pair][1]

    def close(self) -> None:
        while self._leases:
            self._leases.popitem()[1].release()
        self._vocabularies.clear()
        self._calibrated.clear()

    def _current(self, code: str) -> Vocabulary | None:
        paths, held = self._layout.language(code), self._vocabularies.get(code)
        pack = open_pack(paths.pack, held.pack if held else None)
        if held and held.pack is pack:
            return held
        if lease := self._leases.pop(code, None):
            lease.release()
        if pack is None and paths.collection.exists() and not paths.journal.exists():
            from engine.write.writer import writing

            with writing(self._layout, silent) as writer:
                writer.repair(code)
            pack = open_pack(paths.pack)
        if pack is None:
            self._vocabularies.pop(code, None)
            return None
        self._vocabularies[code] = vocabulary = Vocabulary(code, pack)
        return vocabulary
