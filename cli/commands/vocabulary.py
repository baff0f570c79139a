from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.commands.wordnet import Unused
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from engine.files.rows import DEFAULT_ENCODING
from engine.objects.defaults import BY_PATTERNS, LEAST_COUNT
from index_config.outputs import check_ending


def vocabulary(
    corpus: Annotated[
        list[Path], typer.Argument(metavar="CORPUS...", help="Text files: plain, .gz, .bz2 or .xz.")
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="A word list, or .tsv for scores too."),
    ] = None,
    patterns: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One a line, as in: a picture of a|an *")
    ] = None,
    seeds: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Words for objects, one a line.")
    ] = None,
    by_patterns: Annotated[
        int, typer.Option(metavar="N", help="How many words to take from the patterns.")
    ] = BY_PATTERNS,
    by_similarity: Annotated[
        int | None,
        typer.Option(
            metavar="N", help="How many like the seeds. Default: a tenth of all, up to 20,000."
        ),
    ] = None,
    min_count: Annotated[
        int, typer.Option(metavar="N", help="Leave out words that are rarer than this.")
    ] = LEAST_COUNT,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: Unused = None,
    as_json: options.AsJson = False,
) -> None:
    """List a corpus's words for physical objects, for `engine ingest search`."""
    from engine.objects.listing import LIST_ENDINGS, object_words, write_words

    if output:
        check_ending(output, *LIST_ENDINGS)
    with progress_bars() as progress:
        found = object_words(
            corpus,
            patterns=patterns,
            seeds=seeds,
            by_patterns=by_patterns,
            by_similarity=by_similarity,
            min_count=min_count,
            encoding=encoding,
            progress=progress,
        )
    if output:
        write_words(found, output)
    for each in found.words:
        if as_json:
            say_json(asdict(each))
        elif not output:
            say(each.word)
    fitting = sum(each.pattern_score is not None for each in found.words)
    warn(
        f"Chose {len(found.words):,} of {counted(len(found.candidates), 'word')} in "
        f"{counted(found.tokens, 'token')}: {fitting:,} by patterns, and the rest by similarity to "
        f"{counted(len(found.seeds), 'seed')}.{f' Wrote {output}.' if output else ''}"
    )
