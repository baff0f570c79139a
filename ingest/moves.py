"""Knowing a source again after it has been moved or given a name."""

import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

from engine.store.ledger import NO_IMAGE, Ledger, Page, packed, unpacked
from ingest.identity import Identity

WORDS_SAMPLED = 64


def unconfirmed(former: str) -> str:
    """Why the run that infers a move removes nothing."""
    return (
        f"this is taken for the source that was at {former}, which may only be out of reach. "
        "If it has moved here, run this again"
    )


@dataclass(frozen=True)
class Heir:
    """A source, the packed claims that its run has `given`, and the words that the run `covers`."""

    ledger: Ledger
    identity: Identity
    given: Mapping[str, bytearray]
    covers: Callable[[str], bool]

    def take_over(
        self, others: Iterable[Ledger], pages: Mapping[str, Page]
    ) -> tuple[dict[str, Page], str | None]:
        """Those of its `pages` that gain the claims of its former selves, and its former path."""
        inherited: dict[str, Page] = {}
        moved_from = None
        # Two sources that have stood side by side stay two.
        is_new = not any(map(self.covers, pages))
        for former in others:
            if not (former.name == self.identity.name or (is_new and self._was(former))):
                continue
            everything = former.read()
            theirs = {word: page for word, page in everything.items() if self.covers(word)}
            for word, page in theirs.items():
                own = inherited.get(word) or pages.get(word, Page())
                inherited[word] = Page(data=packed(sorted(page.claims | own.claims)))
            self.ledger.add_roots(former.roots)
            self.ledger.register()
            self.ledger.write(inherited)
            former.write(dict.fromkeys(theirs, Page()))
            if len(theirs) == len(everything):
                former.drop()
            if former.paths != self.ledger.paths:
                moved_from = former.paths[0]
        return inherited, moved_from

    def _was(self, former: Ledger) -> bool:
        """Whether it is of this kind, its path is gone, and most of its pictures were given now."""
        same_kind = former.name.partition(" ")[0] == self.identity.name.partition(" ")[0]
        if not (same_kind and former.paths) or os.path.lexists(former.paths[0]):
            return False
        sample = list(islice(self.given, 0, None, 1 + len(self.given) // WORDS_SAMPLED))
        return self._share_given(former.read(sample)) > 0 and self._share_given(former.read()) > 0.5

    def _share_given(self, pages: Mapping[str, Page]) -> float:
        had = given = 0
        for word in filter(self.covers, pages):
            images = {claim.image for claim in pages[word].claims} - {NO_IMAGE}
            had += len(images)
            given += len(images & {claim.image for claim in unpacked(self.given.get(word, b""))})
        return given / max(had, 1)
