"""The verbs that fill, inspect, copy and empty an index."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Protocol, TypeVar

from engine.facade.core import Core, File
from engine.health import Health
from engine.progress import Progress, silent
from engine.results import (
    IndexInfo,
    Item,
    Removal,
    Status,
)
from engine.search.options import choose
from engine.store.items import Items
from engine.write import removal
from engine.write.writer import Writer, writing
from index_config.manifest import vector_space
from index_config.words import spelling, storable

Summary = TypeVar("Summary", covariant=True)


class Feed(Protocol[Summary]):
    """Something that can be ingested, such as the sources in the `ingest` package."""

    def feed(self, writer: Writer, language: str, model: str | None) -> Summary: ...


class Keeping(Core):
    def ingest(
        self,
        source: Feed[Summary],
        lang: str,
        *,
        model: str | None = None,
        progress: Progress = silent,
    ) -> Summary:
        """Add a source's images to a language. `model` defaults to the index's own."""
        code = self._snapshots.code(lang)
        with writing(self._layout, progress, self._embedder) as writer:
            return source.feed(writer, code, model)

    def info(self) -> IndexInfo:
        manifest, languages = self._manifest(), self._snapshots.languages()
        health = Health(languages)
        return IndexInfo(
            path=str(self._layout.root),
            format_version=manifest.format_version,
            model=manifest.model,
            dimension=manifest.dimension,
            concreteness_source=manifest.concreteness,
            languages={each.language: health.language(each.pack) for each in languages},
            unfinished=tuple(self._layout.unfinished_languages()),
        )

    def items(
        self, lang: str, status: str | None = None, word: str | None = None
    ) -> Iterator[Item]:
        """What became of each item that was ingested into a language, in the order first seen."""
        self._manifest()
        chosen = status and choose(Status, status).value, word and storable(spelling(word))
        with closing(Items(self._layout.items)) as items:
            yield from items.each(self._snapshots.code(lang), *chosen)

    def export_vectors(self, lang: str, path: File) -> int:
        """Write a language's vectors as Parquet, and return how many there were."""
        from engine.export.vectors import export_vectors

        pack = self._snapshots.language(lang).pack
        return export_vectors(pack, vector_space(self._manifest(), self._documents), Path(path))

    def remove_image(
        self, image: File, lang: str | None = None, word: str | None = None
    ) -> tuple[Removal, ...]:
        """Remove an image, given by file, origin or content hash, from one word or from all."""
        with self._changing() as writer:
            languages = [self._snapshots.language(lang)] if lang else self._snapshots.languages()
            return removal.remove_image(writer, languages, os.fspath(image), word)

    def remove_pictures(self, lang: str, pairs: Iterable[tuple[str, str]]) -> Removal:
        """Remove (word, content hash) pairs. Any that are not indexed are passed over."""
        with self._changing() as writer:
            return removal.remove_pictures(writer, self._snapshots.language(lang), pairs)

    def remove_words(self, words: Iterable[str], lang: str) -> Removal:
        """Remove words, spelt exactly as indexed. If one is unknown, none is removed."""
        with self._changing() as writer:
            return removal.remove_words(writer, self._snapshots.language(lang), words)

    def remove_language(self, lang: str) -> Removal:
        with self._changing() as writer:
            return removal.remove_language(writer, self._snapshots.language(lang))
