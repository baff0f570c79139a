"""Finding hubs: each source word shares one vote among its best candidates, which pay for them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints, least
from engine.kernels.threads import overlapped
from engine.methods.calibrated.query import CalibratedQuery, Calibration
from engine.options import Search
from engine.pack.catalogue import Catalogue
from engine.progress import Progress
from engine.search.searcher import Searcher

VOTED_CANDIDATES, FREE_VOTES = 32, 0.05
# A voter costs about its images times those of a usual target word.
FEWEST_VOTERS, MOST_VOTERS, MOST_IMAGE_PAIRS = 64, 20_000, 2e7
# A candidate this many temperatures behind the best gets so little that its estimate will do.
EXACT_TEMPERATURES = 4


@dataclass(frozen=True)
class Ballots:
    """A row for each voter: the target's slots that it votes for, and each one's share."""

    voters: Ints
    slots: Ints
    shares: Floats

    @classmethod
    def blank(cls, source: Catalogue, target: Catalogue) -> "Ballots":
        words = source.shuffled
        affordable = source.sizes[words].cumsum().searchsorted(MOST_IMAGE_PAIRS / target.mean_size)
        voters = words[: np.clip(affordable, FEWEST_VOTERS, MOST_VOTERS)]
        shape = len(voters), VOTED_CANDIDATES
        return cls(voters, np.zeros(shape, np.int64), np.zeros(shape, np.float32))

    def cast(
        self,
        rows: Ints,
        source: Catalogue,
        searcher: Searcher,
        calibration: Calibration,
        progress: Progress,
    ) -> None:
        """Fill in these rows."""
        target, temperature = searcher.catalogue, calibration.temperature
        unbiased = replace(calibration, penalties=np.zeros(len(target.live), np.float32))
        searcher = replace(
            searcher, candidates=target.candidates(), min_concreteness=None, leaders_only=True
        )

        def voted(voters: list[int]) -> Iterator[tuple[Ints, Floats]]:
            queries = (CalibratedQuery(target, unbiased, source.vectors(each)) for each in voters)
            for shortlist in searcher.shortlists(queries, Search.SCAN, VOTED_CANDIDATES):
                scores = shortlist.rescorer.shifted()
                close = np.count_nonzero(scores >= scores.max() - EXACT_TEMPERATURES * temperature)
                scores = shortlist.rescorer.refined(min(int(close), VOTED_CANDIDATES))
                slots, likeness = shortlist.rescorer.slots, (scores - scores.max()) / temperature
                yield slots, np.exp(likeness, dtype=np.float32)

        for done, (slots, weights) in enumerate(overlapped(voted, self.voters[rows].tolist())):
            # Words that tie for the last place are all left out, so that no order decides.
            leaders = least(-weights, VOTED_CANDIDATES + 1)
            if len(leaders) > VOTED_CANDIDATES:
                leaders = leaders[weights[leaders] > weights[leaders].min()]
            row, count = rows[done], len(leaders)
            self.shares[row] = 0
            self.slots[row, :count] = slots[leaders]
            self.shares[row, :count] = weights[leaders] / weights[leaders].sum(dtype=np.float64)
            progress("Calibrating", done + 1, len(rows))

    def penalties(self, target: Catalogue, temperature: float) -> Floats:
        votes = np.bincount(self.slots.ravel(), self.shares.ravel(), len(target.live))
        return (temperature * np.log1p(votes / FREE_VOTES)).astype(np.float32)
