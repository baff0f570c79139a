from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import ingest
from cli import options
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from engine.files.dictionary import read_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.files.word_list import read_word_list
from index_config.errors import InputError
from index_config.languages import language_code
from ingest.options import Options, Service

SKIPS_SHOWN, CAUSES_SHOWN = 3, 12
app = typer.Typer(help="Add words and their images to an index.", no_args_is_help=True)

MaxImages = Annotated[
    int | None, typer.Option(metavar="N", help="Keep a word's N best-ranked images.")
]
Filter = Annotated[
    bool,
    typer.Option(
        "--language-filter/--no-language-filter", help="Drop images from pages in other languages."
    ),
]
RetryFailed = Annotated[
    bool, typer.Option("--retry-failed", help="Try only the failures, even lasting ones.")
]
Concurrency = Annotated[int, typer.Option(help="Downloads at once.")]
PerHost = Annotated[int, typer.Option(help="Downloads at once from one host.")]
Timeout = Annotated[
    float, typer.Option(metavar="SECONDS", help="For each download, retries included.")
]
AllowPrivate = Annotated[
    bool,
    typer.Option("--allow-private", help="Let redirects and search results reach private hosts."),
]
Shard = Annotated[
    str, typer.Option(metavar="K/N", help="Take only the Kth of N shares of the words.")
]
Contact = Annotated[
    str,
    typer.Option(envvar="PICTOLEX_CONTACT", help="Your e-mail address or URL, for the User-Agent."),
]


@app.command()
def folder(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Holds DIR/<word>/<images>.")],
    lang: options.Lang,
    model: options.Model = None,
    max_images: MaxImages = None,
    retry_failed: RetryFailed = False,
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """A folder with a subfolder of images for each word."""
    run_ingest(
        ingest.Folder(folder, Options(max_images, retry_failed=retry_failed, shard=shard)),
        lang,
        model,
        place,
        as_json,
    )


@app.command()
def table(
    file: Annotated[
        Path, typer.Argument(help="Columns word and image: a URL, or a path from FILE.")
    ],
    lang: options.Lang,
    model: options.Model = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    max_images: MaxImages = None,
    language_filter: Filter = True,
    retry_failed: RetryFailed = False,
    concurrency: Concurrency = Options.concurrency,
    per_host: PerHost = Options.per_host,
    timeout: Timeout = Options.timeout,
    allow_private: AllowPrivate = False,
    contact: Contact = "",
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """A TSV, CSV or workbook of words and image files or URLs."""
    chosen = Options(
        max_images,
        language_filter,
        retry_failed,
        concurrency,
        per_host,
        timeout,
        allow_private,
        contact,
        shard,
    )
    run_ingest(ingest.Table(file, encoding, chosen), lang, model, place, as_json)


@app.command()
def search(
    file: Annotated[Path, typer.Argument(metavar="WORDLIST", help="One word a line, or a table.")],
    lang: options.Lang,
    provider: Annotated[Service, typer.Option(help="Where to search.")] = Service.WIKIMEDIA,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A SearXNG instance, or another wiki's api.php."),
    ] = None,
    model: options.Model = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    max_images: MaxImages = None,
    language_filter: Filter = True,
    retry_failed: RetryFailed = False,
    concurrency: Concurrency = Options.concurrency,
    per_host: PerHost = Options.per_host,
    timeout: Timeout = Options.timeout,
    allow_private: AllowPrivate = False,
    contact: Contact = "",
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """A word list, by image search: 20 images a word by default."""
    chosen = Options(
        max_images,
        language_filter,
        retry_failed,
        concurrency,
        per_host,
        timeout,
        allow_private,
        contact,
        shard,
    )
    source = ingest.Search(read_word_list(file, encoding), provider, endpoint, chosen)
    if not contact and not endpoint:
        warn(
            "Wikimedia may limit or refuse clients that give no contact: add yours with --contact."
        )
    run_ingest(source, lang, model, place, as_json)


@app.command()
def mmid(
    archives: Annotated[
        list[str],
        typer.Argument(
            metavar="ARCHIVE...", help="Packages, their URLs or folders, with any side files."
        ),
    ],
    lang: options.Lang,
    words: Annotated[
        Path | None, typer.Option(metavar="DICTIONARY", help="Read only this dictionary's words.")
    ] = None,
    swap: Annotated[bool, typer.Option("--swap", help="The dictionary has English first.")] = False,
    model: options.Model = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    max_images: MaxImages = None,
    language_filter: Filter = True,
    retry_failed: RetryFailed = False,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="How long a download may stall.")
    ] = 60,
    allow_private: AllowPrivate = False,
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """MMID's image or CNN packages, streamed, with their page text."""
    wanted = None
    if words:
        column = int(language_code(lang).partition("-")[0] == "en")
        wanted = {
            pair[column] for pair in read_dictionary(words, swap=swap, encoding=encoding).pairs
        }
    chosen = Options(
        max_images,
        language_filter,
        retry_failed,
        timeout=timeout,
        allow_private=allow_private,
        shard=shard,
    )
    run_ingest(ingest.Mmid(*archives, words=wanted, options=chosen), lang, model, place, as_json)


@app.command()
def vectors(
    file: Annotated[Path, typer.Argument(help="Parquet, with the columns word and vector.")],
    lang: options.Lang,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The model that made them: any label. Exports name theirs."
        ),
    ] = None,
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Image vectors that were computed elsewhere."""
    run_ingest(ingest.Vectors(file, Options(shard=shard)), lang, model, place, as_json)


def run_ingest(
    source: ingest.Source, lang: str, model: str | None, place: str | None, as_json: bool
) -> None:
    try:
        with options.open_index(place) as index, progress_bars() as progress:
            summary = index.ingest(source, lang, model=model, progress=progress)
    except KeyboardInterrupt:
        warn("Interrupted. Run the same command again to finish: no image is embedded twice.")
        raise typer.Exit(130) from None
    if as_json:
        say_json(asdict(summary))
    elif summary.records or not summary.unread:
        _show(summary)
    for part in summary.unread:
        kept = " What was read is kept." if summary.added or summary.already_indexed else ""
        warn(f"Error: could not read all of {part.origin}: {part.cause}.{kept}")
    if summary.unread:
        raise typer.Exit(1)
    if summary.records and not summary.added and not summary.already_indexed:
        raise InputError(
            f"Nothing could be ingested. The commonest cause: {next(iter(summary.skipped))}."
        )


def _show(summary: ingest.IngestSummary) -> None:
    device = f" on {summary.device}" if summary.device else ""
    say(
        f"{summary.lang}: added {counted(summary.added, 'image')} in {summary.seconds:.1f} s "
        f"({summary.embedded:,} embedded{device}); {summary.already_indexed:,} already indexed; "
        f"{sum(summary.skipped.values()):,} skipped"
    )
    for cause, count in list(summary.skipped.items())[:CAUSES_SHOWN]:
        say(f"  {cause}: {count:,}")
        for skip in [skip for skip in summary.skips if skip.cause == cause][:SKIPS_SHOWN]:
            say(f"    {skip.word}: {skip.origin}" if skip.word else f"    {skip.origin}")
    if summary.unfiltered:
        say(f"Not filtered by language: {summary.unfiltered}.")
    else:
        share = summary.pages_kept / summary.pages_judged
        judged = counted(summary.pages_judged, "image")
        say(f"The language filter kept {summary.pages_kept:,} of {judged} ({share:.0%}).")
    if summary.retryable:
        say(f"Running this again retries {counted(summary.retryable, 'failure')}.")
    if summary.skipped and (summary.added or summary.already_indexed):
        say(f"`engine status --lang {summary.lang}` lists every item.")
