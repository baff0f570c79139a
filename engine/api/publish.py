"""The verbs that make a dictionary."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import TypedDict, Unpack

from engine.api.naming import Naming
from engine.api.review import Reviews
from engine.api.translate import IN_BULK, WORDS_PER_BATCH
from engine.embed.provenance import export_metadata
from engine.export import lexicon
from engine.export.book import Book, articles, book_language, by_sense, write_book
from engine.export.identities import Identities
from engine.export.illustrations import Plates, illustrate
from engine.export.lexicon import Meaning
from engine.export.lift import PICTURES
from engine.export.settings import Settings
from engine.files.write_rows import (
    ILLUSTRATED_FORMATS,
    Format,
    check_format,
    format_of,
)
from engine.kernels.threads import overlapped
from engine.lookup.headwords import board, headwords
from engine.methods.confidence import RIVALS
from engine.methods.registry import AnyMethod
from engine.options import check_limits, choose
from engine.progress import Progress, silent
from engine.results.lexicon import BookSettings, LexiconEntry, LexiconSummary, ReviewUse
from engine.results.lookups import Lookup
from engine.store import language_names
from index_config.errors import InputError, UnknownLanguageError
from index_config.languages import named
from index_config.layout import File
from index_config.outputs import check_output, check_picture_folder

ENTRIES_A_WORD = 5


class LexiconOptions(TypedDict, total=False):
    """What `publish` hands on to `lexicon`."""

    min_confidence: float
    most_concrete: float
    reviews: str
    method: AnyMethod | None
    search: str | None
    min_concreteness: float | None
    glosses: bool | None
    progress: Progress


class Publish(Reviews, Naming):
    def lexicon(
        self,
        source: str,
        target: str = "en",
        *,
        k: int = ENTRIES_A_WORD,
        min_confidence: float = 0,
        most_concrete: float = 1,
        reviews: str = ReviewUse.OVERRIDE,
        method: AnyMethod | None = None,
        search: str | None = None,
        min_concreteness: float | None = None,
        glosses: bool | None = None,
        progress: Progress = silent,
    ) -> Iterator[LexiconEntry]:
        """Each sense's best `k` translations. Other options are those of `translate_many`.

        Accepted ones come first, and rejected or disputed ones are left out, unless `reviews` is
        "ignore". A sense without pictures has only those that were accepted.

        >>> best = {each.word: each.translation for each in index.lexicon("fr", k=1)}
        >>> best["chien"]
        'dog'
        """
        check_limits(k, min_concreteness)
        if not 0 <= min_confidence <= 1:
            raise InputError(f"Confidence runs from 0 to 1, so {min_confidence} is no minimum.")
        use = choose(ReviewUse, reviews)
        if glosses is None and method is not None:
            glosses = False
        meanings = self._meanings(source, target, most_concrete, use)

        def ranked(some: Sequence[Meaning], depth: int) -> Iterator[Lookup | None]:
            if not any(each.sense.pictures for each in some):
                return repeat(None)
            translator = self._translator(
                source,
                target,
                depth,
                method,
                search,
                min_concreteness,
                progress,
                len(meanings),
                glosses=glosses,
            )
            parts = ((each.word, each.sense.pictures) for each in some)
            if search is not None and search not in IN_BULK:
                return translator.parts(parts)
            return overlapped(partial(translator.parts, batch=WORDS_PER_BATCH), parts)

        # A reviewed sense needs more candidates, to take the places of those that were rejected.
        depth = max(k, RIVALS) + max((len(each.judged) for each in meanings), default=0)
        plain: Iterator[Lookup | None] = repeat(None)
        deep = plain
        if use != ReviewUse.ONLY or method or self._pictured(target):
            try:
                plain = ranked([each for each in meanings if not each.judged], k)
                deep = ranked([each for each in meanings if each.judged], depth)
            except UnknownLanguageError:
                # Nothing can guess at this language, but people may have translated into it.
                if method or not any(each.standing.accepted for each in meanings):
                    raise

        def entries() -> Iterator[LexiconEntry]:
            filled = 0 if use == ReviewUse.ONLY else k
            for done, each in enumerate(meanings, start=1):
                lookup = next(deep if each.judged else plain)
                progress("Translating", done, len(meanings))
                yield from lexicon.entries(each, lookup, filled, min_confidence)

        return entries()

    def publish(
        self,
        path: File,
        source: str,
        target: str = "en",
        *,
        form: str | None = None,
        k: int | None = None,
        doubtful: bool | None = None,
        title: str | None = None,
        language_name: str | None = None,
        authors: str | None = None,
        alphabet: str | None = None,
        paper: str | None = None,
        **lexicon_options: Unpack[LexiconOptions],
    ) -> LexiconSummary:
        """Write the lexicon in the format that `form` or the file's ending names.

        Formats with pictures are for readers. There `k` is 1 unless it is given, and doubtful
        guesses are left out, unless `doubtful` or a `min_confidence` lets them in, marked.
        The options from `title` to `paper` are kept, as by `set_book_settings`.

        >>> index.publish("french.csv", "fr", k=2).entries
        400
        """
        file = self._output(path)
        form = choose(Format, form) if form else format_of(path)
        check_format(path, form)
        if form == Format.LIFT:
            check_picture_folder(file.with_name(PICTURES))
        for_readers = form in ILLUSTRATED_FORMATS
        if k is None:
            k = 1 if for_readers else ENTRIES_A_WORD
        if doubtful is None:
            doubtful = not for_readers or bool(lexicon_options.get("min_confidence"))
        if lexicon_options.get("reviews") == ReviewUse.ONLY:
            self._require_accepted(source, target)
        entries, sieve = self.lexicon(source, target, k=k, **lexicon_options), lexicon.Sieve()
        self.set_book_settings(
            source,
            target,
            title=title,
            language_name=language_name,
            authors=authors,
            alphabet=alphabet,
            paper=paper,
        )
        entries = entries if doubtful else sieve.sure(entries)
        if not for_readers:
            summary = lexicon.write_lexicon(entries, path, form)
        elif senses := by_sense(entries):
            summary = write_book(self._book(senses, source, target, lexicon_options), path, form)
        elif sieve.guesses:
            raise InputError(
                "Every guess is doubtful, so there is no dictionary to write. "
                "Accept some translations in review, or print the guesses with `doubtful`."
            )
        else:
            raise InputError("No translation qualifies, so there is no dictionary to write.")
        return replace(summary, doubtful_left_out=sieve.guesses, words_left_out=sieve.words)

    def book_settings(self, source: str, target: str = "en") -> BookSettings:
        """What the formats for readers will use."""
        self._manifest()
        return Settings(self._records, *map(self.language_code, (source, target))).read()

    def set_book_settings(
        self,
        source: str,
        target: str = "en",
        *,
        title: str | None = None,
        language_name: str | None = None,
        authors: str | None = None,
        alphabet: str | None = None,
        paper: str | None = None,
    ) -> BookSettings:
        """Keep those that are given, and return them all. An empty text restores the default.

        `alphabet` is the source's letters in order, as "a b ɓ ch d". `paper` is "a4" or "letter".
        `language_name` is the one that `name_language` gives.
        """
        before, code = self.book_settings(source, target), self.language_code(source)
        settings = Settings(self._records, code, self.language_code(target))
        given = {"title": title, "authors": authors, "alphabet": alphabet, "paper": paper}
        checked = settings.checked(given)
        if language_name is not None and language_name.strip() != before.language_name:
            if language_name.strip():
                self.name_language(language_name, code)
            else:
                self._records.delete(language_names.TOPIC, [code])
        settings.write(checked)
        return settings.read()

    def export_reviews(self, path: File, source: str, target: str = "en") -> int:
        """Write the accepted pairs as a .tsv or .csv dictionary, and return how many there were."""
        accepted = self._require_accepted(source, target)
        self._output(path)
        lexicon.write_accepted(accepted, path)
        return len(accepted)

    def export_vectors(self, lang: str, path: File) -> int:
        """Write a language's vectors as Parquet, and return how many there were."""
        from engine.export.vectors import export_vectors

        pack = self._reader.language(lang).catalogue
        self._output(path)
        return export_vectors(pack, export_metadata(self._manifest(), self._documents), path)

    def _meanings(
        self, source: str, target: str, most_concrete: float, use: ReviewUse
    ) -> list[Meaning]:
        """Every format is written from these, so all hold the same words."""
        entries, code = headwords(self._reader, source), self.language_code(target)
        judged = (
            {} if use == ReviewUse.IGNORE else board(self._reader, entries.code).standings(code)
        )
        found = lexicon.meanings(entries, most_concrete, judged)
        return [each for each in found if each.standing.accepted or use != ReviewUse.ONLY]

    def _output(self, path: File) -> Path:
        with self._ingested:
            return check_output(path)

    def _require_accepted(self, source: str, target: str) -> list[LexiconEntry]:
        if not (meanings := self._meanings(source, target, 1, ReviewUse.ONLY)):
            pair = " to ".join(named(self.language_code(each)) for each in (source, target))
            raise InputError(f"No translation from {pair} has been accepted yet.")
        return [entry for each in meanings for entry in lexicon.entries(each, None, 0, 0)]

    def _book(
        self,
        senses: Sequence[tuple[LexiconEntry, ...]],
        source: str,
        target: str,
        options: LexiconOptions,
    ) -> Book:
        from engine.lookup.originals import Originals

        source, target = map(self.language_code, (source, target))
        settings = self.book_settings(source, target)
        ours = book_language(source, settings)
        theirs = book_language(target, self.book_settings(target, source))
        pictures = list(
            illustrate(
                (entries[0] for entries in senses),
                self._pictured(source),
                self._pictured(target),
                {} if options.get("reviews") == ReviewUse.IGNORE else self._standings(source, None),
                self._pictures.thumbnail,
                partial(self._picture, source),
            )
        )
        count = sum(each is not None for each in pictures)
        plates = Plates(count, Originals(self._reader).of, options.get("progress", silent))
        ids = Identities(self._records, source, target)
        return Book(ours, theirs, settings, articles(senses, pictures, ours.alphabet), plates, ids)
