"""The endpoints that start a dictionary and add words to it, and their messages."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from cli.web import messages as m
from cli.web.changes import Change, Changing, change
from cli.web.endpoints import MAX_FILES, endpoint
from cli.web.staging import Staging
from engine import Index
from engine.entries.text import one_line
from engine.progress import Progress
from index_config.errors import UnknownLanguageError
from index_config.languages import language_name, possible_languages
from ingest.names import SortedFiles, sort_files
from ingest.sources.uploads import AddedWord, NewWord, Upload, Uploads
from ingest.starting import EmptyIndex
from ingest.summary import Skip

MOST_FOLDER_FILES = 10_000
FileName = Annotated[str, Field(min_length=1, max_length=4096)]
LanguageName = Annotated[str, Field(min_length=1, max_length=64)]


class OfName(m.Ask):
    name: LanguageName


class NameLanguage(Change, OfName):
    lang: m.Lang | None = Field(None, description="Left out for a language that has no code.")
    model: Literal["accurate", "default"] = Field("accurate", description="For a new index.")


class Sent(m.Ask):
    name: FileName
    content_hash: m.Hash = Field(description="What `uploads` answered.")


class AddPictures(Change, m.OfLanguage):
    pictures: list[Sent] = Field([], max_length=MAX_FILES)


class AddWord(AddPictures):
    word: m.Word
    sense: m.SenseId | None = Field(None, description="Default: the word's first.")
    new_sense: bool = False
    part_of_speech: m.Typed = ""
    gloss: m.Typed = Field("", description="A translation, which `reviewer` accepts.")
    target: m.Lang = "en"
    reviewer: m.Typed = ""


class OfFiles(m.OfLanguage):
    names: list[FileName] = Field(max_length=MOST_FOLDER_FILES)


@dataclass(frozen=True)
class NamedLanguage:
    lang: str
    name: str


@dataclass(frozen=True)
class Uploaded:
    content_hash: str


@dataclass(frozen=True)
class AddedFiles:
    added: int
    already_indexed: int
    skips: tuple[Skip, ...]


class Adding(Changing):
    def __init__(self, index: Index, progress: Progress) -> None:
        super().__init__(index, progress)
        self._staging = Staging()

    def close(self) -> None:
        self._staging.close()

    @endpoint("GET", "language-choices")
    def language_choices(self, ask: OfName) -> list[NamedLanguage]:
        """The languages that a name or a code may stand for."""
        codes = possible_languages(ask.name.strip())
        return [NamedLanguage(code, language_name(code)) for code in codes]

    @change("languages")
    def name_language(self, ask: NameLanguage) -> NamedLanguage:
        """Name a language, new or not. If there is no index it makes one, and loads the model."""
        name = one_line(ask.name, "a language's name")
        self.index.ingest(EmptyIndex(), ask.lang or "en", model=ask.model, progress=self.progress)
        return NamedLanguage(self.index.name_language(name, ask.lang), name)

    @endpoint("POST", "uploads")
    def upload(self, ask: m.Ask, upload: bytes) -> Uploaded:
        """Hold a picture, whose bytes are the body, for `entries` or `folders` to add."""
        return Uploaded(self._staging.put(upload))

    @change("entries")
    def add_word(self, ask: AddWord) -> AddedWord:
        """Add a word, a sense or more pictures. If a picture cannot be read, nothing is added."""
        gloss = one_line(ask.gloss, "a translation", optional=True)
        reviewer = one_line(ask.reviewer, "a reviewer's name", optional=True)
        target = self.index.language_code(ask.target)
        details = ask.model_dump(include={"sense", "new_sense", "part_of_speech", "request_id"})
        with self._taking(ask.pictures) as pictures:
            word = NewWord(ask.word, pictures, **details)
            added = self.index.ingest(word, ask.lang, progress=self.progress)
        if gloss:
            self.index.accept(
                added.word, gloss, added.lang, target, sense=added.sense, reviewer=reviewer
            )
        return added

    @endpoint("POST", "folders/words")
    def sort_files(self, ask: OfFiles) -> SortedFiles:
        """The words that a folder's files are named for, and the files that would be left out."""
        known: list[str] = []
        with suppress(UnknownLanguageError):
            known = self.index.words(ask.lang)
        return sort_files(ask.names, set(known))

    @change("folders")
    def add_files(self, ask: AddPictures) -> AddedFiles:
        """Add pictures that are named for their words, as `cù (2).jpg` or `cù/1.jpg`."""
        with self._taking(ask.pictures) as pictures:
            summary = self.index.ingest(Uploads(pictures), ask.lang, progress=self.progress)
        return AddedFiles(summary.added, summary.already_indexed, summary.skips)

    @contextmanager
    def _taking(self, sent: Sequence[Sent]) -> Iterator[list[Upload]]:
        """After a failure the files stay, so that another try need not send them again."""
        self.index.language_names()  # Only `languages` may make the index, since it asks the model.
        keys = [each.content_hash.lower() for each in sent]
        yield [
            Upload(each.name, self._staging.get(key)) for each, key in zip(sent, keys, strict=True)
        ]
        self._staging.drop(keys)
