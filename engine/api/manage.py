"""The verbs that fill, inspect, copy and empty an index."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Protocol, TypeVar

from engine.api.core import Core
from engine.api.lists import Lists
from engine.api.naming import Naming
from engine.embed.own import Model
from engine.lookup.headwords import headwords
from engine.lookup.health import Health
from engine.options import choose
from engine.progress import Progress, silent
from engine.results.index import Check, IndexInfo
from engine.results.items import Item, Removal, Status
from engine.write import removal
from engine.write.checking import check
from engine.write.copying import Copied, copy
from engine.write.pending import with_pending
from engine.write.word_lists import read_own, remove_listed
from engine.write.writer import Writer
from index_config.errors import InputError, UnknownLanguageError
from index_config.layout import File
from index_config.words import spelling, storable

Summary = TypeVar("Summary", covariant=True)


class Feed(Protocol[Summary]):
    """Something that can be ingested, such as the sources in the `ingest` package."""

    def feed(self, writer: Writer, language: str, model: str | None) -> Summary: ...


class Manage(Lists, Naming):
    def ingest(
        self,
        source: Feed[Summary],
        lang: str,
        *,
        model: str | Model | None = None,
        progress: Progress = silent,
    ) -> Summary:
        """Add a source's images to a language.

        `model` is a name or your own embedder, and defaults to the index's own.

        >>> from ingest import Folder
        >>> summary = index.ingest(Folder("pictolex-samples/photos"), "gd")
        >>> summary.added, summary.words
        (24, 12)
        """
        if not hasattr(source, "feed"):
            raise InputError(f"Give a source, such as `ingest.Folder(path)`, not {source!r:.60}.")
        code = self._reader.code(lang)
        with self._writing(progress) as writer:
            removal.finish_interrupted(writer)
            return source.feed(writer, code, self._asked_model(model))

    def copy(self, destination: File, *, progress: Progress = silent) -> tuple[Copied, ...]:
        """Add everything to the index in a folder or at a URL, making it if need be."""
        languages = self._reader.languages()
        if not os.fspath(destination).strip():
            raise InputError("Name the folder or the URL to copy to.")
        with Core(destination) as other:
            if os.path.realpath(other.place) == os.path.realpath(self.place):
                raise InputError(f"{self.place} cannot be copied to itself.")
            with other._writing(progress) as writer:
                removal.finish_interrupted(writer)
                return copy(self._backend, languages, writer)

    def check(self, *, accept_loss: bool = False, progress: Progress = silent) -> Check:
        """Prove every part of the index, and restore what is damaged from a sound copy.

        A side file that has no copy is left as it is, unless `accept_loss` says to keep what can
        still be read of it and go on. What is left of removed pictures is erased.
        """
        findings = self._backend.prepare_check()
        with self._writing(progress) as writer:
            return check(writer, accept_loss, findings)

    def info(self) -> IndexInfo:
        manifest, languages = self._manifest(), self._reader.languages()
        health = Health(languages)
        return IndexInfo(
            path=self.place,
            format_version=manifest.format_version,
            model=manifest.model,
            dimension=manifest.dimension,
            concreteness_source=manifest.concreteness,
            languages={each.code: health.language(each.catalogue) for each in languages},
            unfinished=tuple(filter(self._backend.is_unfinished, self._backend.language_codes())),
            word_lists=self.word_lists(),
        )

    def items(
        self, lang: str, status: str | None = None, word: str | None = None
    ) -> Iterator[Item]:
        """What became of each item that was ingested into a language, in the order first seen."""
        self._manifest()
        code, wanted = self._reader.code(lang), status and choose(Status, status)
        items = self._items.each(code, word and storable(spelling(word)))
        for item in with_pending(items, self._backend.catalogue(code)):
            if not wanted or item.status == wanted:
                yield item

    def remove_image(
        self, image: File, lang: str | None = None, word: str | None = None
    ) -> tuple[Removal, ...]:
        """Remove an image, given by file, origin or content hash, from one word or from all."""
        reader, name = self._reader, os.fspath(image)

        def plan() -> list[removal.Plan]:
            languages = [reader.language(lang)] if lang else reader.languages()
            return removal.plan_image(languages, name, word)

        return self._remove(("image", name, lang, word), plan)

    def remove_pictures(self, lang: str, pairs: Iterable[tuple[str, str]]) -> Removal:
        """Remove (word, content hash) pairs. Any that are not indexed are passed over."""
        chosen = sorted(pairs)
        return self._remove(
            ("pictures", lang, chosen),
            lambda: removal.plan_pictures(self._reader.language(lang), chosen),
        )[0]

    def remove_words(self, words: Iterable[str], lang: str) -> Removal:
        """Remove words, spelt exactly as indexed. If one is unknown, none is removed.

        Their senses and decisions return if they are ingested again: `remove_entry` erases those.
        """
        chosen = [words] if isinstance(words, str) else list(words)
        listed, indexed = self._listed_words(lang)
        only_listed = {spelling(word) for word in chosen} & listed - indexed
        others = [word for word in chosen if spelling(word) not in only_listed]

        def plan() -> list[removal.Plan]:
            entries = headwords(self._reader, lang)
            catalogue = entries.language.catalogue if entries.language else None
            return removal.plan_words(
                entries.code, catalogue, set(map(entries.find_exactly, others))
            )

        done = Removal(self.language_code(lang), 0, 0)
        if others or not only_listed:
            done = self._remove(("words", lang, chosen), plan)[0]
        return self._unlist(done, listed.intersection(map(spelling, chosen)), len(only_listed))

    def remove_language(self, lang: str) -> Removal:
        def plan() -> list[removal.Plan]:
            entries = headwords(self._reader, lang)
            images = entries.language.catalogue.images if entries.language else 0
            return [removal.Plan(Removal(entries.code, len(entries), images), True, named=True)]

        listed, indexed = self._listed_words(lang)
        done = Removal(self.language_code(lang), 0, 0)
        if indexed or not listed:
            done = self._remove(("language", lang), plan)[0]
        return self._unlist(done, listed, len(listed - indexed))

    def _listed_words(self, lang: str) -> tuple[set[str], set[str]]:
        """The words of a language's lists and, if there are any, its entries."""
        self._manifest()
        if not (own := read_own(self._documents, self.language_code(lang))):
            return set(), set()
        try:
            return own.words, set(headwords(self._reader, lang).words)
        except UnknownLanguageError:
            return own.words, set()

    def _unlist(self, done: Removal, words: set[str], uncounted: int) -> Removal:
        if words:
            with self._writing():
                remove_listed(self._documents, done.lang, words)
        return replace(done, words=done.words + uncounted)

    def _remove(
        self, request: Sequence[object], plan: Callable[[], Sequence[removal.Plan]]
    ) -> tuple[Removal, ...]:
        self._manifest()
        with self._writing() as writer:
            return removal.remove(writer, request, plan)
