"""A report as one self-contained page."""

from base64 import b64encode
from dataclasses import dataclass
from importlib import resources

from jinja2 import Environment, StrictUndefined

from engine.evaluation.protocol import Breakdown, Metric
from engine.evaluation.results import Evaluation, Report, WordResult
from engine.evaluation.subsets import sides
from engine.evaluation.tables import models_line, tables
from engine.export.plots import plot
from engine.files.write_rows import Format, check_format
from engine.lookup.credits import public_origin
from engine.lookup.evidence import matches, stored_images
from engine.methods.registry import GLOSS
from engine.pack.language import Language
from engine.reader import Reader
from engine.results.lookups import Match, StoredImage
from engine.store.pictures import Pictures
from index_config.languages import named
from index_config.layout import File
from index_config.outputs import check_output, writing

CASES, MATCHES_SHOWN = 4, 4


@dataclass(frozen=True)
class _Case:
    result: WordResult
    # The gold word's matches, then those of the predicted word if it is another.
    matches: dict[str, tuple[Match, ...]]
    # The word's own pictures, which stand alone beside a gloss.
    images: tuple[StoredImage, ...]


def write_html(
    report: Report, path: File, metric: Metric, reader: Reader, pictures: Pictures
) -> None:
    def thumbnail(image: StoredImage) -> str | None:
        data = pictures.thumbnail(bytes.fromhex(image.content_hash))
        return _embedded(data, "image/jpeg") if data else None

    check_format(path, Format.HTML)
    check_output(path, report.inputs)
    first = report.evaluations[0]
    figures = {"accuracy": plot(report, metric)}
    figures |= {kind: plot(report, metric, Breakdown(kind)) for kind in first.breakdowns}
    source = resources.files(__package__).joinpath("report.html").read_text("utf-8")
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    environment.filters |= {"named": named, "public_origin": public_origin}
    page = environment.from_string(source).render(
        report=report,
        first=first,
        tables=list(tables(report, metric)),
        figures={name: _embedded(svg, "image/svg+xml") for name, svg in figures.items()},
        cases={
            each.source: _cases(each, reader)
            for each in report.evaluations
            if each.system == first.system
        },
        thumbnail=thumbnail,
        models=models_line(report),
    )
    with writing(path, report.inputs) as scratch:
        scratch.write_bytes(page.encode(errors="xmlcharrefreplace"))


def _cases(evaluation: Evaluation, reader: Reader) -> dict[str, list[_Case]]:
    ranked = [each for each in evaluation.word_results if each.found and each.predicted]
    ranked.sort(key=lambda each: (-each.mrr, -(each.score or 0)))
    best = [each for each in ranked if each.top1][:CASES]
    worst = [each for each in ranked[::-1] if not each.top1][:CASES]
    foreign, native = reader.language(evaluation.source), reader.pictured(evaluation.target)
    with sides(foreign, native, evaluation.protocol) as (source, target):

        def evidence(word: str, other: str) -> tuple[Match, ...]:
            if evaluation.method == GLOSS.name or not isinstance(target, Language):
                return ()
            return matches(source, word, target, other)[:MATCHES_SHOWN]

        def case(result: WordResult) -> _Case:
            others = filter(None, (result.found, result.predicted))
            pairs = {other: evidence(result.word, other) for other in others}
            return _Case(result, pairs, stored_images(source, result.word)[:MATCHES_SHOWN])

        return {"Best": list(map(case, best)), "Worst": list(map(case, worst))}


def _embedded(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"
