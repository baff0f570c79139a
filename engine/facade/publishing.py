"""The verbs that make a dictionary."""

from collections.abc import Iterator
from typing import Any

from engine.export import lexicon
from engine.facade.browsing import Browsing
from engine.progress import Progress, silent
from engine.results import (
    LexiconEntry,
)


class Publishing(Browsing):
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
