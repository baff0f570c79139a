"""The demo: index the pack's drawings, translate a few words, and measure accuracy."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from engine import Index
from engine.evaluation.results import Evaluation
from engine.progress import Progress, silent
from engine.results.lookups import Lookup
from index_config.errors import UnknownLanguageError
from index_config.place import ServerPlace, is_url
from ingest.demo.pack import ALWAYS_SAMPLED, DemoPack
from ingest.sources.demo import Demo

LANGUAGES = ("id", "fr", "es", "de", "sw", "ja")


@dataclass(frozen=True)
class DemoRun:
    """`dictionary` is a file of the first language's gold pairs, for trying `engine eval`.

    `glosses` translate the words of `lookups` again, without the English pictures. There are none
    if the model has no text tower.
    """

    concepts: int
    lookups: tuple[Lookup, ...]
    evaluations: tuple[Evaluation, ...]
    dictionary: str
    glosses: tuple[Lookup, ...] = ()


def run_demo(
    index: Index,
    languages: Sequence[str] = LANGUAGES,
    *,
    full: bool = False,
    model: str | None = None,
    progress: Progress = silent,
) -> DemoRun:
    pack = DemoPack()
    codes = [code for code in dict.fromkeys(map(index.language_code, languages)) if code != "en"]
    if not codes or not set(codes) <= set(pack.languages):
        others = ", ".join(code for code in pack.languages if code != "en")
        raise UnknownLanguageError(f"The demo translates into English from these only: {others}.")

    concepts = pack.concepts(full)
    sources = {code: Demo(pack, concepts, code) for code in ("en", *codes)}
    for code, source in sources.items():
        index.ingest(source, code, model=model, progress=progress)

    examples = [
        (code, pack.name(concept, code)) for code, concept in zip(codes, cycle(ALWAYS_SAMPLED))
    ]
    gold = {code: sources[code].dictionary("en") for code in codes}
    folder = ServerPlace.parse(index.place).cache() if is_url(index.place) else Path(index.place)
    file = folder / f"dictionary-{codes[0]}.tsv"
    file.write_text("".join(f"{word}\t{other}\n" for word, other in gold[codes[0]].pairs), "utf-8")
    asked = [(word or gold[code].pairs[0][0], code) for code, word in examples]

    def translated(method: str) -> tuple[Lookup, ...]:
        return tuple(
            index.translate(word, code, k=3, method=method, glosses=False, progress=progress)
            for word, code in asked
        )

    return DemoRun(
        concepts=len(concepts),
        lookups=translated("calibrated"),
        evaluations=index.report(gold).evaluations,
        dictionary=str(file),
        glosses=translated("gloss") if "gloss" in index.methods(codes[0]) else (),
    )
