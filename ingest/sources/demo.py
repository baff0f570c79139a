"""The drawings that ship with the package, as a source and as a gold dictionary."""

from collections.abc import Iterator, Sequence

from engine.files.dictionary import Dictionary
from ingest.demo.pack import DemoPack, credit
from ingest.pipeline import Source
from ingest.record import Record
from ingest.run import Run


class Demo(Source):
    def __init__(self, pack: DemoPack, concepts: Sequence[str], language: str) -> None:
        self._pack, self._language = pack, language
        self._names = {
            concept: name for concept in concepts if (name := pack.name(concept, language))
        }

    def __str__(self) -> str:
        return f"The demo pack in {self._language}"

    def records(self, run: Run) -> Iterator[Record]:
        for concept, name in self._names.items():
            for origin, data in self._pack.pictures(concept, self._language):
                yield Record(name, origin, data, credit=credit(origin))

    def dictionary(self, target: str) -> Dictionary:
        pairs = ((name, self._pack.name(concept, target)) for concept, name in self._names.items())
        return Dictionary(tuple((name, other) for name, other in pairs if other))
