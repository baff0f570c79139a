"""The facade: every verb of the `engine` command, for Python."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from engine import evidence, lookup
from engine.concreteness.trained import Features
from engine.embed import Embedder, load_embedder
from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.protocol import Protocol as EvaluationProtocol
from engine.evaluation.results import Evaluation, Report
from engine.evaluation.study import Study
from engine.export import lexicon
from engine.files.dictionary import Dictionary, as_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.health import Health
from engine.progress import Progress, silent
from engine.rerank.models import Combination
from engine.rerank.rankers import Rankers
from engine.results import (
    CombinationTraining,
    ConcretenessTraining,
    Entry,
    IndexInfo,
    Item,
    LexiconEntry,
    Lookup,
    Match,
    Removal,
    RerankTraining,
    ReverseLookup,
    Status,
    StoredImage,
    WordHealth,
)
from engine.search.options import IMAGE_METHODS, Method, Search, check_limits, choose
from engine.snapshots import Snapshots
from engine.store.items import Items
from engine.store.pictures import Pictures
from engine.store.sentences import Sentences
from engine.write import removal
from engine.write.writer import Writer, writing
from index_config.documents import FolderDocuments
from index_config.errors import InputError, UnknownWordError
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE, Layout
from index_config.manifest import Manifest, read_manifest, vector_space
from index_config.words import folded, spelling, storable

if TYPE_CHECKING:
    from engine.rerank.trainer import Trainer

File = str | os.PathLike[str]
Summary = TypeVar("Summary", covariant=True)


class Feed(Protocol[Summary]):
    """Something that can be ingested, such as the sources in the `ingest` package."""

    def feed(self, writer: Writer, language: str, model: str | None) -> Summary: ...


class Index:
    """An index in a folder. Nothing is opened until it is needed, and only `ingest` creates one.

    It can be shared between threads, and sees other processes' writes as they are published.
    """

    def __init__(self, path: File | None = None) -> None:
        place = os.fspath(path or os.environ.get(INDEX_VARIABLE) or DEFAULT_INDEX)
        if re.match(r"https?://", place):
            raise InputError("An index on a Qdrant server is not supported yet: give a folder.")
        self._layout = Layout(Path(place).expanduser().absolute())
        self.place = str(self._layout.root)
        self._documents = FolderDocuments(self._layout.root)
        self._snapshots = Snapshots(self._layout)
        self._rankers = Rankers(self._snapshots, self._documents, lambda at: Index(at)._snapshots)
        self._embedders: dict[str, Embedder] = {}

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

    def translate(
        self,
        word: str,
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: str = Method.CALIBRATED,
        search: str = Search.NEIGHBOURS,
        min_concreteness: float | None = None,
    ) -> Lookup:
        """The `k` words of `target` whose pictures best match those of `word`."""
        (result,) = self.translate_many(
            [word],
            source,
            target,
            k=k,
            method=method,
            search=search,
            min_concreteness=min_concreteness,
        )
        if isinstance(result, UnknownWordError):
            raise result
        return result

    def translate_many(
        self,
        words: Iterable[str],
        source: str,
        target: str = "en",
        *,
        k: int = 10,
        method: str = Method.CALIBRATED,
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
        progress: Progress = silent,
    ) -> Iterator[Lookup | UnknownWordError]:
        """As `translate`, in bulk and in order. An unknown word's error is yielded, not raised."""
        check_limits(k, min_concreteness)
        foreign, native = map(self._snapshots.language, (source, target))
        searcher = self._snapshots.searcher(native, min_concreteness)
        method, search = choose(Method, method), choose(Search, search)
        ranker = self._rankers.ranker(method, foreign, searcher, search, progress)
        rated_by = self._manifest().concreteness
        return lookup.translate(words, foreign, native, ranker, method, k, rated_by)

    def reverse(
        self,
        image: File | bytes,
        lang: str | None = None,
        *,
        k: int = 10,
        search: str = Search.SCAN,
        min_concreteness: float | None = None,
    ) -> ReverseLookup:
        """The `k` words, of one language or of each, that have a picture most like this one."""
        check_limits(k, min_concreteness)
        languages = [self._snapshots.language(lang)] if lang else self._snapshots.languages()
        searchers = [self._snapshots.searcher(each, min_concreteness) for each in languages]
        with closing(Pictures(self._layout.pictures)) as pictures:
            model = self._manifest().model
            embedder, is_loaded = partial(self._embedder, model), model in self._embedders
            return lookup.reverse(
                image, pictures, embedder, is_loaded, searchers, choose(Search, search), k
            )

    def eval(
        self,
        dictionary: File | Dictionary,
        source: str,
        target: str = "en",
        *,
        method: str = Method.CALIBRATED,
        progress: Progress = silent,
        **protocol: Any,
    ) -> Evaluation:
        """Accuracy against a gold dictionary. `protocol` takes the fields of `Protocol`."""
        report = self.report(
            {source: dictionary}, target, methods=[method], progress=progress, **protocol
        )
        return report.evaluations[0]

    def report(
        self,
        dictionaries: Mapping[str, File | Dictionary],
        target: str = "en",
        *,
        methods: Sequence[str] = (Method.CALIBRATED, Method.AVGMAX),
        by: Iterable[str] = (),
        groups: Mapping[str, Collection[str]] | None = None,
        tags: Mapping[str, str] | None = None,
        progress: Progress = silent,
        **protocol: Any,
    ) -> Report:
        """As `eval`, for each language's dictionary and each method, with breakdowns and means."""
        study = Study(
            self._rankers,
            self._snapshots.language(target),
            [choose(Method, method) for method in dict.fromkeys(methods)],
            EvaluationProtocol(**protocol),
            {choose(Breakdown, kind) for kind in by},
            {folded(word): tag for word, tag in (tags or {}).items()},
            progress,
        )
        return study.report(dictionaries, groups or {}, self._manifest())

    def write_html(self, report: Report, path: File, metric: str = Metric.TOP10) -> None:
        """Write a report as one page, with plots of `metric` and this index's pictures."""
        from engine.export.html import write_html

        with closing(Pictures(self._layout.pictures)) as pictures:
            write_html(report, Path(path), choose(Metric, metric), self._snapshots, pictures)

    def page_sentences(self, lang: str) -> Iterator[tuple[str, str]]:
        """Sentences kept from `page_text`, each with the word it contains: for `majority_tags`."""
        code = self._snapshots.language(lang).language
        with closing(Sentences(self._layout.language(code).sentences)) as sentences:
            yield from sentences.passages()

    def lexicon(
        self,
        source: str,
        target: str = "en",
        *,
        k: int = 5,
        min_confidence: float = 0,
        most_concrete: float = 1,
        progress: Progress = silent,
        **lookup_options: Any,
    ) -> Iterator[LexiconEntry]:
        """Every word's best `k` translations. Other options are those of `translate_many`."""
        words = lexicon.headwords(self._snapshots.language(source), most_concrete)
        lookups = self.translate_many(
            words, source, target, k=k, progress=progress, **lookup_options
        )
        return lexicon.entries(lookups, len(words), min_confidence, progress)

    def train_concreteness(
        self,
        ratings: File,
        lang: str = "en",
        *,
        word_vectors: File | None = None,
        features: str = Features.IMAGES,
        encoding: str = DEFAULT_ENCODING,
        progress: Progress = silent,
    ) -> ConcretenessTraining:
        """Learn concreteness from human ratings of `lang`, and rate every language with it."""
        from engine.write.rerating import train_concreteness

        files = Path(ratings), Path(word_vectors) if word_vectors else None
        with self._changing(progress) as writer:
            rated = self._snapshots.language(lang)
            return train_concreteness(writer, rated, *files, choose(Features, features), encoding)

    def train_reranker(
        self,
        dictionary: File | Dictionary,
        source: str,
        target: str = "en",
        *,
        source_vectors: File | None = None,
        target_vectors: File | None = None,
        scores: File | None = None,
        encoding: str = DEFAULT_ENCODING,
        progress: Progress = silent,
    ) -> RerankTraining:
        """Train the `reranked` method, on both languages' word vectors or on a table of scores."""
        files = [Path(file) for file in (source_vectors, target_vectors, scores) if file]
        if len(files) != (1 if scores else 2):
            raise InputError("Give --source-vectors and --target-vectors, or else --scores.")
        trainer = self._trainer(source, target, progress)
        pair = trainer.source.language, trainer.target.language
        return trainer.reranker(as_dictionary(dictionary, pair), files, encoding)

    def combine(
        self,
        source: str,
        target: str = "en",
        *,
        dictionary: File | Dictionary | None = None,
        weights: Sequence[float] | None = None,
        indexes: Sequence[File] = (),
        image_method: str = Method.CALIBRATED,
        progress: Progress = silent,
    ) -> CombinationTraining:
        """Set the `combined` method's weights: for images, edit distance and each of `indexes`.

        Without `weights`, they are learnt from `dictionary`.
        """
        if weights is None and dictionary is None:
            raise InputError("Give --weights, or a dictionary to learn them from.")
        if image_method not in IMAGE_METHODS:
            raise InputError(f"The image method is {' or '.join(IMAGE_METHODS)}.")
        places = [Index(each).place for each in indexes]
        given = [1.0] * (2 + len(places)) if weights is None else list(weights)
        model = Combination(given, places, str(image_method))
        trainer = self._trainer(source, target, progress)
        pair = trainer.source.language, trainer.target.language
        gold = None if dictionary is None else as_dictionary(dictionary, pair)
        return trainer.combination(model, gold, learn=weights is None)

    def methods(self, source: str, target: str = "en") -> list[str]:
        """Those that are ready for this pair of languages."""
        return list(map(str, self._rankers.available(*map(self.language_code, (source, target)))))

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

    def health(self, lang: str) -> list[WordHealth]:
        return Health(self._snapshots.languages()).words(self._snapshots.language(lang).pack)

    def items(
        self, lang: str, status: str | None = None, word: str | None = None
    ) -> Iterator[Item]:
        """What became of each item that was ingested into a language, in the order first seen."""
        self._manifest()
        chosen = status and choose(Status, status).value, word and storable(spelling(word))
        with closing(Items(self._layout.items)) as items:
            yield from items.each(self._snapshots.code(lang), *chosen)

    def language_code(self, name: str) -> str:
        """The BCP 47 code for a language's code or name, whether or not it is indexed."""
        return self._snapshots.code(name)

    def words(self, lang: str) -> list[str]:
        return sorted(self._snapshots.language(lang).pack.slots)

    def entries(self, word: str, lang: str) -> tuple[Entry, ...]:
        """The concreteness and the images of each indexed spelling that `word` matches."""
        return evidence.entries(word, self._snapshots.language(lang), self._manifest().concreteness)

    def matches(
        self, word: str, translation: str, source: str, target: str = "en"
    ) -> tuple[Match, ...]:
        """Each image of `word` with its nearest image of `translation`. Their mean is AvgMax."""
        foreign, native = map(self._snapshots.language, (source, target))
        return evidence.matches(foreign, word, native, translation)

    def thumbnail(self, image: StoredImage) -> bytes | None:
        """A small JPEG, or None for an image that came as a vector."""
        with closing(Pictures(self._layout.pictures)) as pictures:
            return pictures.thumbnail(bytes.fromhex(image.content_hash))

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

    def remove_words(self, words: Iterable[str], lang: str) -> Removal:
        """Remove words, spelt exactly as indexed. If one is unknown, none is removed."""
        with self._changing() as writer:
            return removal.remove_words(writer, self._snapshots.language(lang), words)

    def remove_language(self, lang: str) -> Removal:
        with self._changing() as writer:
            return removal.remove_language(writer, self._snapshots.language(lang))

    def close(self) -> None:
        """Let go of collections, packs and the model. The next call opens what it needs again."""
        self._snapshots.close()
        self._rankers.close()
        self._embedders.clear()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _trainer(self, source: str, target: str, progress: Progress) -> Trainer:
        from engine.rerank.trainer import Trainer

        foreign, native = map(self._snapshots.language, (source, target))
        return Trainer(self._rankers, self._documents, foreign, native, progress)

    def _manifest(self) -> Manifest:
        return read_manifest(self._layout)

    def _embedder(self, model: str) -> Embedder:
        if model not in self._embedders:
            self._embedders[model] = load_embedder(model, self._documents)
        return self._embedders[model]

    @contextmanager
    def _changing(self, progress: Progress = silent) -> Iterator[Writer]:
        self._manifest()
        with writing(self._layout, progress, self._embedder) as writer:
            # What to change is read from the packs, so they must be up to date.
            for code in self._layout.language_codes():
                writer.repair(code)
            yield writer
