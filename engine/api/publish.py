"""The verbs that make a dictionary."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TypedDict, Unpack

from engine.api.review import Reviews
from engine.embed.provenance import export_metadata
from engine.export import lexicon
from engine.export.book import Article, Book, illustrate, write_book
from engine.export.lift import PICTURES
from engine.files.write_rows import (
    ILLUSTRATED_FORMATS,
    Format,
    check_format,
    format_of,
)
from engine.methods.confidence import RIVALS
from engine.methods.registry import AnyMethod
from engine.options import Search, choose
from engine.progress import Progress, silent
from engine.results.lexicon import LexiconEntry, LexiconSummary, ReviewUse
from index_config.errors import InputError
from index_config.layout import File
from index_config.outputs import check_output, check_picture_folder

ENTRIES_A_WORD = 5


class LexiconOptions(TypedDict, total=False):
    """What `publish` hands on to `lexicon`."""

    min_confidence: float
    most_concrete: float
    reviews: str
    method: AnyMethod | None
    search: str
    min_concreteness: float | None
    progress: Progress


class Publish(Reviews):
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
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[LexiconEntry]:
        """Every word's best `k` translations. Other options are those of `translate_many`.

        Accepted ones come first and rejected ones are left out, unless `reviews` is "ignore".
        """
        words = lexicon.headwords(self._reader.language(source), most_concrete)
        use = choose(ReviewUse, reviews)
        judged = {} if use == ReviewUse.IGNORE else self._standings(source, target)
        if use == ReviewUse.ONLY:
            words = [word for word in words if word in judged and judged[word].accepted]
        translate = partial(
            self.translate_many,
            source=source,
            target=target,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
            progress=progress,
        )
        plain = translate((word for word in words if word not in judged), k=k)
        # A reviewed word needs more candidates, to take the places of those that were rejected.
        depth = max(k, RIVALS) + max((len(each.rejected) for each in judged.values()), default=0)
        deep = translate((word for word in words if word in judged), k=depth)
        lookups = (next(deep if word in judged else plain) for word in words)
        filled = 0 if use == ReviewUse.ONLY else k
        return lexicon.entries(lookups, judged, len(words), filled, min_confidence, progress)

    def publish(
        self,
        path: File,
        source: str,
        target: str = "en",
        *,
        form: str | None = None,
        k: int | None = None,
        **lexicon_options: Unpack[LexiconOptions],
    ) -> LexiconSummary:
        """Write the lexicon in the format that `form` or the file's ending names.

        Formats with pictures are for readers, so there `k` is 1 unless it is given.
        """
        file = check_output(path)
        form = choose(Format, form) if form else format_of(path)
        check_format(path, form)
        if form == Format.LIFT:
            check_picture_folder(file.with_name(PICTURES))
        if k is None:
            k = 1 if form in ILLUSTRATED_FORMATS else ENTRIES_A_WORD
        if lexicon_options.get("reviews") == ReviewUse.ONLY:
            self._require_accepted(source, target)
        entries = self.lexicon(source, target, k=k, **lexicon_options)
        if form not in ILLUSTRATED_FORMATS:
            return lexicon.write_lexicon(entries, path, form)
        heed = lexicon_options.get("reviews") != ReviewUse.IGNORE
        codes = self.language_code(source), self.language_code(target)
        articles = tuple(self._articles(entries, *codes, heed))
        return write_book(Book(*codes, articles), path, form)

    def export_reviews(self, path: File, source: str, target: str = "en") -> int:
        """Write the accepted pairs as a .tsv or .csv dictionary, and return how many there were."""
        pairs = self._require_accepted(source, target)
        lexicon.write_pairs(pairs, path)
        return len(pairs)

    def export_vectors(self, lang: str, path: File) -> int:
        """Write a language's vectors as Parquet, and return how many there were."""
        from engine.export.vectors import export_vectors

        pack = self._reader.language(lang).catalogue
        return export_vectors(pack, export_metadata(self._manifest(), self._documents), path)

    def _require_accepted(self, source: str, target: str) -> tuple[tuple[str, str], ...]:
        if not (pairs := self.reviewed_dictionary(source, target).pairs):
            pair = " to ".join(map(self.language_code, (source, target)))
            raise InputError(f"No translation from {pair} has been accepted yet.")
        return pairs

    def _articles(
        self, entries: Iterable[LexiconEntry], source: str, target: str, heed_reviews: bool
    ) -> Iterator[Article]:
        foreign, native = map(self._reader.language, (source, target))
        judged = self._standings(source, None) if heed_reviews else {}
        credit = partial(self._picture, source)
        return illustrate(entries, foreign, native, judged, self._pictures.thumbnail, credit)
