"""The stage from pixels to vectors: in batches, each image once."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from engine.arrays import Halves, to_halves
from engine.write.writer import Writer
from ingest.intake import Decoded, Intake, Outcome, Undecoded
from ingest.record import Embedded

MOST_WAITING = 4096
# Far more than can be embedded while one image waits its turn.
RECENT_IMAGES = 16_384


class Embedding:
    """The model is loaded for the first image that the index has not seen, if there is one."""

    def __init__(self, writer: Writer, intake: Intake, model: str) -> None:
        self._writer, self._intake, self._model = writer, intake, model
        self._recent: OrderedDict[bytes, None] = OrderedDict()
        self.embedded = 0

    def run(self, outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
        """The outcomes in order, each with an image that is `Embedded` or `Unusable`."""
        waiting: list[Outcome] = []
        batch: dict[bytes, Decoded] = {}
        for outcome in outcomes:
            image = outcome.image
            if isinstance(image, Undecoded):
                self._intake.embedder = self._intake.embedder or self._writer.load_model(
                    self._model
                )
                image = self._intake.decode(image.content_hash, image.data)
            if isinstance(image, Decoded):
                # It may have been embedded while it waited its turn.
                key = image.content_hash
                stored = self._intake.stored(key) if key in self._recent else None
                image = stored or batch.setdefault(key, image)
            waiting.append(outcome if image is outcome.image else replace(outcome, image=image))
            full = self._intake.embedder and len(batch) >= self._intake.embedder.batch_size
            if not batch or full or len(waiting) == MOST_WAITING:
                yield from self._settle(waiting, batch)
                waiting, batch = [], {}
        yield from self._settle(waiting, batch)

    def _settle(self, waiting: list[Outcome], batch: dict[bytes, Decoded]) -> list[Outcome]:
        if not batch or not self._intake.embedder:
            return waiting
        embedded = self._intake.embedder.embed([image.pixels for image in batch.values()])
        vectors: dict[bytes, Halves] = dict(zip(batch, to_halves(embedded), strict=True))
        self._writer.create(self._model, embedded.shape[1])
        self._writer.pictures.add((key, vectors[key], batch[key].thumbnail) for key in batch)
        self.embedded += len(batch)
        self._recent.update(dict.fromkeys(batch))
        while len(self._recent) > RECENT_IMAGES:
            self._recent.popitem(last=False)
        return [
            replace(each, image=Embedded(each.image.content_hash, vectors[each.image.content_hash]))
            if isinstance(each.image, Decoded)
            else each
            for each in waiting
        ]
