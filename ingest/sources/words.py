"""A list of words that have no pictures, to be offered as glosses."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from engine.embed.english import English, is_english, preset_of
from engine.files.rows import DEFAULT_ENCODING
from engine.files.word_list import read_glossed_words
from engine.glosses import reads_any_language
from engine.write.word_lists import Files, Listing, Meanings, read_own, store
from engine.write.writer import Writer
from index_config.errors import InputError
from index_config.languages import named
from index_config.layout import File
from index_config.models import DEFAULT_MODEL, resolve_model
from index_config.schema import content_hash, file_origin
from index_config.words import spelling, word_fault
from ingest.starting import start_index

WORDS_NAMED = 3
_ARTICLE = re.compile(r"^(?:an?|the) +(?=\S)", re.IGNORECASE)


@dataclass(frozen=True)
class WordsSummary:
    """Of the list's `words`, `glossed` have an English gloss. The next three compare it with its
    last ingest, and `listed` counts the words of all the language's lists."""

    lang: str
    words: int
    glossed: int
    added: int
    changed: int
    removed: int
    listed: int


@dataclass(frozen=True)
class Words:
    """`words` is a file, some words, or a dict from each word to its English gloss.

    A list that is ingested again replaces what it gave before. It is known by its path, or by
    `name` if it has one.
    """

    words: File | Iterable[str] | Mapping[str, str | None]
    encoding: str = DEFAULT_ENCODING
    name: str | None = None

    def feed(self, writer: Writer, language: str, model: str | None) -> WordsSummary:
        given = self._read(language)
        if model:
            writer.use_model(resolve_model(model))
        if manifest := writer.manifest:
            _require_readable(given, language, preset_of(manifest) or manifest.model)
        else:
            _require_readable(given, language, resolve_model(model or DEFAULT_MODEL))
            start_index(writer, model)
        documents, english = writer.backend.documents, English(writer.backend, writer.text_encoder)

        def embed(texts: list[str]) -> Meanings:
            names, encoder = english.names(writer.progress), english.encoder()
            return Meanings.embedded(texts, encoder, names, writer.progress)

        rows = sorted({(word, _ARTICLE.sub("", gloss) or word) for word, gloss in given})
        own, origin = read_own(documents, language), self._origin(rows)
        files = dict(own.files if own else {})
        before = files.pop(origin, None) or files.pop(_former_place(files, origin, rows), [])
        files[origin] = rows
        if not own or files != own.files:
            store(documents, language, files, own.meanings if own else None, embed)
        now, then = _words(rows), _words(before)
        return WordsSummary(
            lang=language,
            words=len(now),
            glossed=len({word for word, gloss in given if gloss}),
            added=len(now - then),
            changed=len(_words(set(rows) ^ set(before)) & now & then),
            removed=len(then - now),
            listed=len(set().union(*map(_words, files.values()))),
        )

    def _read(self, language: str) -> list[tuple[str, str]]:
        """Each word with each of its glosses, or with empty text."""
        given = self.words
        if isinstance(given, str | os.PathLike):
            pairs = read_glossed_words(given, language, self.encoding)
        else:
            entries = given.items() if isinstance(given, Mapping) else ((w, "") for w in given)
            pairs = [(word, gloss or "") for word, gloss in entries]
        if not all(isinstance(text, str) for pair in pairs for text in pair):
            raise InputError("`words` is a file, some words, or a dict of words and their glosses.")
        pairs = [
            (spelling(word), meaning)
            for word, gloss in pairs
            if word.strip()
            for meaning in list(filter(None, map(spelling, gloss.split(";")))) or [""]
        ]
        for text in (text for pair in pairs for text in pair if text):
            if fault := word_fault(text):
                raise InputError(f"The list cannot be used: {fault}, in {text!r:.40}.")
        if not pairs:
            raise InputError("The list has no words.")
        glossed = {word for word, gloss in pairs if gloss}
        return [(word, gloss) for word, gloss in pairs if gloss or word not in glossed]

    def _origin(self, rows: Sequence[Listing]) -> str:
        if self.name:
            return spelling(self.name)
        if isinstance(self.words, str | os.PathLike):
            return file_origin(Path(self.words))
        return f"list {content_hash(repr(rows).encode()).hex():.8}"


def _require_readable(given: Sequence[tuple[str, str]], language: str, model: str) -> None:
    bare = list(dict.fromkeys(word for word, gloss in given if not gloss))
    if bare and not is_english(language) and not reads_any_language(model):
        some = ", ".join(f'"{word:.40}"' for word in bare[:WORDS_NAMED])
        more = f" and {len(bare) - WORDS_NAMED:,} more" * (len(bare) > WORDS_NAMED)
        raise InputError(
            f"The default model reads only English, so a {named(language)} word needs an English "
            f'gloss, and there is none for {some}{more}. Give them in a column headed "gloss", or '
            "use an index of `model` accurate, which reads the larger languages."
        )


def _former_place(files: Files, origin: str, rows: Sequence[Listing]) -> str:
    """A file that is gone, and had mostly these words, is this one before it was moved."""
    if Path(origin).is_absolute():
        now = _words(rows)
        for other, own in files.items():
            is_gone = Path(other).is_absolute() and not os.path.lexists(other)
            if is_gone and 2 * len(now & _words(own)) > len(_words(own)):
                return other
    return ""


def _words(rows: Iterable[Listing]) -> set[str]:
    return {word for word, _ in rows}
