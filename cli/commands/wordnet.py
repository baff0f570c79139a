from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from cli import options
from cli.output import say, say_json, say_table, warn
from engine.files.rows import DEFAULT_ENCODING
from engine.files.write_rows import TABLE_FORMATS, format_of, write_rows
from engine.wordnet import Tally, Wordnet, read_counts, read_synsets

LABEL_COLUMNS = {"synset": str, "level": int, "ancestor": str, "lemmas": str, "person": bool}
app = typer.Typer(help="Label ImageNet's synsets in another language.", no_args_is_help=True)

Lexicons = Annotated[
    list[Path],
    typer.Option(
        "--wordnet", metavar="TAB", help="An Open Multilingual Wordnet file, or words.txt."
    ),
]
MoreLexicons = Annotated[
    list[Path] | None, typer.Argument(metavar="[TAB]...", help="More such files, to merge.")
]
HierarchyFile = Annotated[
    Path, typer.Option(metavar="IS_A", help="wordnet.is_a.txt, or a WordNet 3.0 folder.")
]
Synsets = Annotated[Path, typer.Option(metavar="FILE", help="An id such as n02084071 a line.")]
Counts = Annotated[Path | None, typer.Option(metavar="FILE", help="Each synset's image count.")]
MaxLevel = Annotated[int | None, typer.Option(metavar="N", help="Go at most N hypernyms up.")]
# Every command takes --index, so that a script can pass it to all.
Unused = Annotated[str | None, typer.Option("--index", hidden=True)]


@app.command()
def coverage(
    lexicons: Lexicons,
    hierarchy: HierarchyFile,
    synsets: Synsets,
    more: MoreLexicons = None,
    counts: Counts = None,
    max_level: MaxLevel = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: Unused = None,
    as_json: options.AsJson = False,
) -> None:
    """Count the synsets and images that have a label, directly or from a hypernym."""
    wanted = read_synsets(synsets, encoding)
    images = read_counts(counts, encoding) if counts else None
    wordnet = Wordnet([*lexicons, *(more or ())], hierarchy, encoding)
    levels = wordnet.coverage(wanted, images, max_level)
    if as_json:
        for each in levels:
            say_json({"level": each.level} | asdict(each))
        return
    headings = ("level", "synsets", "cumulative", *(("images", "cumulative") if counts else ()))
    say(f"Labelled, of {len(wanted):,} synsets. Level 0 is a direct match.")
    say_table(headings, [_cells(each.level, each) for each in levels])
    say("Without the person subtree")
    say_table(headings, [_cells(each.level, each.without_person) for each in levels])


@app.command()
def labels(
    lexicons: Lexicons,
    hierarchy: HierarchyFile,
    synsets: Synsets,
    more: MoreLexicons = None,
    counts: Annotated[Path | None, typer.Option(hidden=True)] = None,
    max_level: MaxLevel = None,
    every: Annotated[
        bool, typer.Option("--all", help="Every matched ancestor, and not just the nearest.")
    ] = False,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help=".tsv, .csv, .jsonl or .parquet."),
    ] = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    place: Unused = None,
    as_json: options.AsJson = False,
) -> None:
    """List each synset's lemmas, with the level and the ancestor that they come from."""
    form = output and format_of(output, TABLE_FORMATS)
    wordnet = Wordnet([*lexicons, *(more or ())], hierarchy, encoding)
    found = wordnet.labels(read_synsets(synsets, encoding), max_level, every)
    rows = [
        (each.synset, each.level, each.ancestor, "; ".join(each.lemmas), each.person)
        for each in found
    ]
    if output and form:
        write_rows(output, form, LABEL_COLUMNS, rows)
        warn(f"Wrote {output}.")
    if as_json:
        for each in found:
            say_json(vars(each))
    elif not output:
        # Lemmas come last and unpadded, since they may be long or run from right to left.
        say("synset     level  ancestor   person  lemmas")
        for synset, level, ancestor, lemmas, person in rows:
            cells = f"{'-' if level is None else level:>5}  {ancestor or '-':9}"
            say(f"{synset}  {cells}  {'yes' if person else 'no':6}  {lemmas}".rstrip())


def _cells(level: int, tally: Tally) -> list[str]:
    counts = tally.synsets, tally.synsets_cumulative, tally.images, tally.images_cumulative
    return [f"{count:,}" for count in (level, *counts) if count is not None]
