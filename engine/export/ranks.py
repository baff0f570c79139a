"""Each evaluated word's rank, as a table."""

from engine.evaluation.protocol import Metric
from engine.evaluation.results import Report
from engine.files.write_rows import TABLE_FORMATS, format_of, write_rows
from index_config.layout import File

_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("from", "method", "word", "gold", "found"), str),
    **{"rank": float, "rank_is_estimate": bool, "predicted": str, "score": float},
    **{"images": int, "concreteness": float, "pos": str},
    **dict.fromkeys(map(str, Metric), float),
    **dict.fromkeys(("model", "system"), str),
}


def write_ranks(report: Report, path: File) -> None:
    records = (
        vars(each) | vars(word) | {"from": each.source, "gold": " | ".join(word.gold)}
        for each in report.evaluations
        for word in each.word_results
    )
    rows = ([record[name] for name in _COLUMNS] for record in records)
    write_rows(path, format_of(path, TABLE_FORMATS), _COLUMNS, rows, report.inputs)
