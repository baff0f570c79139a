from __future__ import annotations

from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cli import options
from cli.output import counted, say, say_json, say_table
from cli.progress import progress_bars
from engine.files.dictionary import read_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.search.options import Candidates, Method, Search

if TYPE_CHECKING:
    from engine.evaluation.evaluate import Evaluation


def evaluate(
    dictionary: Annotated[Path, typer.Argument(help="A word, then its translations, on each row.")],
    source: options.From,
    target: options.To = "en",
    method: options.MethodChoice = Method.AVGMAX,
    search: options.SearchChoice = Search.SCAN,
    candidates: Annotated[
        Candidates, typer.Option(help="Rank the dictionary's target words, or every indexed word.")
    ] = Candidates.DICTIONARY,
    swap: Annotated[bool, typer.Option("--swap", help="The target language comes first.")] = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Measure translation accuracy against a gold dictionary."""
    with options.open_index(place) as index, progress_bars() as progress:
        languages = index.language_code(source), index.language_code(target)
        gold = read_dictionary(dictionary, languages, swap=swap, encoding=encoding)
        result = index.eval(
            gold,
            source,
            target,
            method=method,
            search=search,
            candidates=candidates,
            progress=progress,
        )
    if as_json:
        say_json(asdict(result))
    else:
        _show(result)


def _show(result: Evaluation) -> None:
    protocol = result.protocol
    say(
        f"{protocol.source} to {protocol.target}: evaluated {result.evaluated:,} of "
        f"{counted(result.words, 'word')} (coverage {result.coverage:.1%})"
    )
    figures = (result.mrr, result.top1, result.top5, result.top10, result.top20)
    say_table(
        ("method", "MRR", "top-1", "top-5", "top-10", "top-20"),
        [(result.method, *(f"{figure:.3f}" for figure in figures))],
    )
    say()
    say(
        f"{result.shared_image_pairs:,} of {counted(result.gold_pairs, 'gold pair')} share an "
        "identical image" + (", which inflates accuracy." if result.shared_image_pairs else ".")
    )
    for cause, count in Counter(row.cause for row in result.skipped_rows).items():
        first = next(row.line for row in result.skipped_rows if row.cause == cause)
        say(f"Skipped {counted(count, 'row')}: {cause} (first at line {first}).")
    say("Protocol")
    say(
        f"  candidates   {protocol.candidate_count:,} ({protocol.candidates}), by {protocol.search}"
    )
    say(f"  words        {protocol.matching}")
    say(f"  spelt alike  {counted(result.alike_pairs, 'pair')} {protocol.alike_pairs}")
    say(f"  gold         {protocol.gold}")
    say(f"  ties         {protocol.ties}")
