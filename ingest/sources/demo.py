"""The drawings that ship with the package, as a source and as a gold dictionary."""

from collections.abc import Iterator, Sequence

from engine.files.dictionary import Dictionary
from ingest.demo.pack import DemoPack
from ingest.pipeline import Source
from ingest.record import Credit, Record
from ingest.run import Run

# By art style. ingest/demo/CREDITS.md has them in full.
CREDITS = {
    "noto": Credit(
        "https://github.com/googlefonts/noto-emoji",
        "OFL 1.1 and Apache 2.0",
        "Noto Color Emoji by Google Inc. and Arjen Nienhuis",
    ),
    "openmoji": Credit("https://openmoji.org/", "CC BY-SA 4.0", "OpenMoji"),
    "noto-v1": Credit(
        "https://github.com/googlefonts/noto-emoji", "Apache 2.0", "Noto Emoji 1 by Google Inc."
    ),
    "twemoji": Credit(
        "https://github.com/jdecked/twemoji",
        "CC BY 4.0",
        "Twemoji by Twitter, Inc and other contributors",
    ),
    "fluent3d": Credit(
        "https://github.com/microsoft/fluentui-emoji",
        "MIT",
        "Fluent Emoji by Microsoft Corporation",
    ),
    "emojione": Credit(
        "https://www.emojione.com",
        "CC BY 4.0",
        "EmojiOne 2 by Ranks.com and the Emojitwo community",
    ),
}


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
                style = origin.removeprefix("demo:").partition("/")[0]
                yield Record(name, origin, data, credit=CREDITS[style])

    def dictionary(self, target: str) -> Dictionary:
        pairs = ((name, self._pack.name(concept, target)) for concept, name in self._names.items())
        return Dictionary(tuple((name, other) for name, other in pairs if other))
