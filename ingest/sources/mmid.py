"""MMID's packages: images, page text, metadata and CNN features."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from fnmatch import fnmatch
from pathlib import Path

from engine.api.arguments import with_checked_options
from index_config.errors import InputError, ModelError
from index_config.models import is_open_clip, resolve_model
from index_config.variants import any_marks
from index_config.words import folded
from ingest.archives import (
    SEPARATORS,
    ArchiveError,
    archive_errors,
    members,
    origin_of,
    reading,
    require_places,
)
from ingest.identity import Identity
from ingest.mmid.features import (
    FEATURES_MODEL,
    INDEX_ENDING,
    MOST_INDEX_BYTES,
    Features,
    is_feature_file,
)
from ingest.mmid.images import image_records
from ingest.mmid.pages import Pages
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.run import Run

_ROLES = {"*warc*": "text", "*.jsonl*": "metadata", f"*{INDEX_ENDING}": "paths", "*.tsv": "unused"}


@with_checked_options
class Mmid(Source):
    """Archives, their URLs, or unpacked folders. Text packages, metadata files and path indexes
    are known by their names. If `words` is given, only those are read, in any case."""

    def __init__(
        self,
        *places: str | os.PathLike[str],
        words: Collection[str] | None = None,
        options: Options | None = None,
    ) -> None:
        self._places, self.options = [os.fspath(place) for place in places], options or Options()
        self._words = None if words is None else set(words)
        self._wanted: dict[str, set[str]] = {}
        self._features = False
        # Side files may come and go.
        self.identity = Identity.of("mmid", *self._with_role("package"))

    def __str__(self) -> str:
        return ", ".join(self._places) + ("" if self._words is None else ", for those words,")

    def choose_model(self, run: Run, asked: str | None) -> str:
        require_places(self._places)
        if not (packages := self._with_role("package")):
            raise InputError("Give an image package or a CNN package as well as its side files.")
        self._features = _holds_features(packages[0], run)
        if self._features and asked and is_open_clip(resolve_model(asked)):
            raise ModelError(f'{packages[0]} holds AlexNet features, not vectors of "{asked}".')
        return asked or FEATURES_MODEL if self._features else super().choose_model(run, asked)

    def survey(self, run: Run, model: str) -> None:
        """A stream cannot be counted ahead."""

    def reads_word(self, word: str, language: str) -> bool:
        """It reads every spelling that an evaluation would match."""
        if self._words is None:
            return True
        if language not in self._wanted:
            self._wanted[language] = {key for each in self._words for key in _keys(each, language)}
        return not self._wanted[language].isdisjoint(_keys(word, language))

    def records(self, run: Run) -> Iterator[Record]:
        def wanted(word: str) -> bool:
            return word in run.shard and self.reads_word(word, run.language)

        features = Features(run.language.partition("-")[0] == "en", wanted)

        def read_paths(place: str) -> None:
            with reading(place, run) as stream:
                features.read_index(SEPARATORS.split(place)[-1], stream.read(MOST_INDEX_BYTES))

        with closing(Pages(run)) as pages:
            readers: dict[str, Callable[[str], None]] = {
                "text": pages.read_text,
                "metadata": pages.read_metadata,
                "paths": read_paths,
            }
            for role in (*readers, "package"):
                for place in self._with_role(role):
                    try:
                        with archive_errors():
                            if role in readers:
                                readers[role](place)
                            elif self._features:
                                yield from features.records(members(place, run))
                            else:
                                yield from image_records(members(place, run), wanted, pages)
                    except ArchiveError as error:
                        yield Record("", origin_of(place), Unusable(str(error), incomplete=True))

    def _with_role(self, role: str) -> list[str]:
        def role_of(place: str) -> str:
            name = Path(place).name.lower()
            return next(
                (found for pattern, found in _ROLES.items() if fnmatch(name, pattern)), "package"
            )

        return [place for place in self._places if role_of(place) == role]


def _keys(word: str, language: str) -> tuple[str, str]:
    return folded(word), any_marks(word, language)


def _holds_features(place: str, run: Run) -> bool:
    """Decided by the first file that belongs to one kind of package only."""
    try:
        with closing(members(place, run)) as files:
            for member in files:
                if is_feature_file(member) or "-features" in member.path.parent.name.lower():
                    return True
                if member.path.name == "word.txt" or member.path.suffix.lower() in (".jpg", ".png"):
                    break
    except ArchiveError:
        pass  # Reading it for its records will report this.
    return False
