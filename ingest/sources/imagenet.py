"""ImageNet's pictures, under the words that a wordnet has for their synsets."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from engine.api.arguments import with_checked_options
from engine.results.items import Status
from engine.wordnet.synsets import WNID
from engine.wordnet.wordnet import Wordnet, check_level
from index_config.layout import Layout
from index_config.schema import file_origin
from index_config.words import unmarked
from ingest.archives import (
    ARCHIVE_ENDINGS,
    SEPARATORS,
    ArchiveError,
    archive_errors,
    members,
    require_places,
)
from ingest.identity import Identity
from ingest.litter import is_litter
from ingest.options import Options
from ingest.pipeline import Source
from ingest.record import Record, Unusable
from ingest.run import Run

_OWN = re.compile(rf"{WNID}(?![0-9])")


@dataclass(frozen=True)
class _Named:
    level: int
    words: list[str]


@with_checked_options
class ImageNet(Source):
    """A folder or a tar that holds a folder or a tar for each synset, such as n02084071.

    A synset without words of its own may take those of its nearest ancestor within `max_level`.
    The origins of its pictures then end in `#level=N`.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        wordnet: Wordnet,
        *,
        max_level: int = 0,
        people: bool = False,
        options: Options | None = None,
    ) -> None:
        check_level(max_level)
        self._path, self._wordnet, self.options = Path(path), wordnet, options or Options()
        self._max_level, self._people = max_level, people
        self._verdict = cache(self._judge)
        # The same pictures under another wordnet's words are another source.
        own, lexicons = Identity.of("imagenet", path), tuple(map(file_origin, wordnet.paths))
        self.identity = Identity(" ".join([own.name, *lexicons]), own.paths + lexicons, own.roots)

    def __str__(self) -> str:
        return str(self._path)

    def survey(self, run: Run, model: str) -> int | None:
        require_places([str(self._path)])
        self._wordnet.require_language(run.language)
        streams = any(part.name.endswith(ARCHIVE_ENDINGS) for part in _parts(self._path))
        return None if streams else super().survey(run, model)

    def records(self, run: Run) -> Iterator[Record]:
        # A pass for each level ranks a word's own pictures before those of its descendants.
        levels, skipped = {0}, set()
        while levels:
            level = min(levels)
            for origin, member in self._files(run, level):
                verdict: _Named | Unusable
                if isinstance(member, Unusable):
                    synset, verdict = "", member
                elif synset := _synset_of(origin):
                    verdict = self._verdict(synset)
                else:
                    verdict = Unusable("not in a synset's folder or tar")
                if isinstance(verdict, Unusable):
                    if (synset or origin) not in skipped:
                        skipped.add(synset or origin)
                        yield Record(synset, origin, verdict)
                elif verdict.level > level:
                    levels.add(verdict.level)
                elif verdict.level == level and isinstance(member, Path | bytes):
                    marked = f"{origin}#level={level}" if level else origin
                    yield from (Record(word, marked, member) for word in verdict.words)
            levels.remove(level)

    def must_have_given(self, word: str, origin: str) -> bool:
        """One that is still there, even in a tar, may have come with another wordnet."""
        return super().must_have_given(word, origin.partition("#")[0])

    def _files(self, run: Run, level: int) -> Iterator[tuple[str, Path | bytes | Unusable | None]]:
        """Origins and contents. What has a synset that is not of this level is left unread."""

        def wanted(origin: str) -> bool:
            verdict = self._verdict(synset) if (synset := _synset_of(origin)) else None
            return isinstance(verdict, _Named) and verdict.level == level

        for part in _parts(self._path):
            origin = file_origin(part)
            if _OWN.match(part.name) and not wanted(origin):
                yield origin, None
            elif part.is_dir() or part == self._path or part.name.endswith(ARCHIVE_ENDINGS):
                try:
                    with archive_errors():
                        for member in members(str(part), run):
                            yield member.origin, member.image() if wanted(member.origin) else None
                except ArchiveError as error:
                    yield origin, Unusable(str(error), incomplete=True)
            else:
                yield origin, part

    def _judge(self, synset: str) -> _Named | Unusable:
        label = self._wordnet.label(synset, self._max_level)
        if label.person and not self._people:
            return Unusable("synset in the person subtree", Status.OVER_LIMIT)
        if label.level is None:
            return Unusable(f"synset with no word up to level {self._max_level}", Status.OVER_LIMIT)
        # Merged lexicons have the same word with and without its diacritics.
        spellings: dict[str, str] = {}
        for lemma in label.lemmas:
            spellings.setdefault(unmarked(lemma, ""), lemma)
        return _Named(label.level, list(spellings.values()))


def _parts(path: Path) -> Iterator[Path]:
    """Files, and the folders of single synsets."""
    if not path.is_dir() or _OWN.match(path.name):
        yield path
        return
    for entry in sorted(path.iterdir()):
        # A linked folder could lead in a circle, but subsets are often links to synsets' folders.
        circular = entry.is_symlink() and entry.is_dir() and not _OWN.match(entry.name)
        if not is_litter(entry.name) and not circular and not Layout(entry).write_lock.exists():
            yield from _parts(entry)


def _synset_of(origin: str) -> str:
    """The innermost folder or tar that is named for one, or else the start of the file's name."""
    *holders, name = SEPARATORS.split(origin)
    found = filter(None, map(_OWN.match, (*reversed(holders), name)))
    return next((each[0] for each in found), "")
