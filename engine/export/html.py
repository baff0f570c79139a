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
from engine.lookup.evidence import matches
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
    languages = reader.language(evaluation.source), reader.language(evaluation.target)
    with sides(*languages, evaluation.protocol) as (source, target):

        def case(result: WordResult) -> _Case:
            others = (word for word in (result.found, result.predicted) if word)
            pairs = {other: matches(source, result.word, target, other) for other in others}
            return _Case(result, {other: found[:MATCHES_SHOWN] for other, found in pairs.items()})

        return {"Best": list(map(case, best)), "Worst": list(map(case, worst))}


def _embedded(data: bytes, media_type: str) -> str:
    return f"data:{media_type};base64,{b64encode(data).decode()}"
