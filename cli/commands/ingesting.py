"""What every `engine ingest` command shares: its options, running it, and its summary."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

import ingest
from cli import options
from cli.output import counted, say, say_json, warn
from cli.progress import progress_bars
from index_config.errors import InputError
from index_config.languages import named
from ingest.options import Options

if TYPE_CHECKING:
    from ingest.summary import SheetSummary

SKIPS_SHOWN, CAUSES_SHOWN, WORDS_SHOWN = 3, 12, 5
PICTURES = ("max_images", "retry_failed")
WEB = (
    *PICTURES,
    "language_filter",
    "concurrency",
    "per_host",
    "timeout",
    "allow_private",
    "contact",
)


def _flag(kind: object, text: str, *names: str, **settings: Any) -> object:
    return Annotated[kind, typer.Option(*names, help=text, **settings)]


_FLAGS = {
    "max_images": _flag(int | None, "Keep a word's N best-ranked images.", metavar="N"),
    "language_filter": _flag(bool, "Drop images from pages in other languages."),
    "retry_failed": _flag(bool, "Try only the failures, even lasting ones.", "--retry-failed"),
    "concurrency": _flag(int, "Downloads at once."),
    "per_host": _flag(int, "Downloads at once from one host."),
    "timeout": _flag(float, "For each download, retries included.", metavar="SECONDS"),
    "allow_private": _flag(
        bool, "Let redirects and search results reach private hosts.", "--allow-private"
    ),
    "contact": _flag(
        str, "Your e-mail address or URL, for the User-Agent.", envvar="PICTOLEX_CONTACT"
    ),
    "shard": _flag(str, "Take only the Kth of N shares of the words.", metavar="K/N"),
    "sync": _flag(bool, "Remove the images and words that have left this source.", "--sync"),
    "source_name": _flag(
        str, "Know the source again by this name, and not by its path.", metavar="NAME"
    ),
}
_SHARED = {
    "lang": (options.Lang, inspect.Parameter.empty),
    "model": (options.Model, None),
    "place": (options.IndexPlace, None),
    "as_json": (options.AsJson, False),
}


def ingesting(*offered: str) -> Callable[[Callable[..., ingest.Source]], Callable[..., None]]:
    """Make a command of a function that builds a source from its parameter `chosen`.

    The command also takes the `offered` fields of `Options`, and what every ingest takes. A
    function that declares one of those itself is given it too.
    """
    fields = (*offered, "sync", "source_name", "shard")
    common = {name: (_FLAGS[name], getattr(Options, name)) for name in fields} | _SHARED

    def decorate(build: Callable[..., ingest.Source]) -> Callable[..., None]:
        own = {
            name: (each.annotation, each.default)
            for name, each in inspect.signature(build).parameters.items()
            if name != "chosen"
        }

        def command(**given: Any) -> None:
            chosen = Options(**{name: given[name] for name in fields})
            source = build(chosen=chosen, **{name: given[name] for name in own})
            _run(source, *(given[name] for name in _SHARED))

        every = {"lang": _SHARED["lang"]} | own | {n: e for n, e in common.items() if n not in own}
        parameters = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, annotation=hint, default=usual)
            for name, (hint, usual) in every.items()
        ]
        vars(command)["__signature__"] = inspect.Signature(parameters)
        command.__name__, command.__doc__ = build.__name__, build.__doc__
        return command

    return decorate


def _run(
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
    if summary.unsynced:
        warn(f"--sync removed nothing, because {summary.unsynced}.")
    for part in summary.unread:
        kept = " What was read is kept." if summary.added or summary.already_indexed else ""
        warn(f"Error: could not read all of {part.origin}: {part.cause}.{kept}")
    if summary.unread:
        raise typer.Exit(1)
    if summary.records and not (summary.added or summary.already_indexed or summary.sheet):
        raise InputError(
            f"Nothing could be ingested. The commonest cause: {next(iter(summary.skipped))}."
        )


def _show(summary: ingest.IngestSummary) -> None:
    device = f" on {summary.device}" if summary.device else ""
    say(
        f"{named(summary.lang)}: added {counted(summary.added, 'image')} "
        f"in {summary.seconds:.1f} s ({summary.embedded:,} embedded{device}); "
        f"{summary.already_indexed:,} already indexed; {sum(summary.skipped.values()):,} skipped"
    )
    if summary.sheet:
        _show_sheet(summary.sheet)
    elif summary.words:
        say(f"The source has {_some(summary.words, summary.first_words)}.")
    for cause, count in list(summary.skipped.items())[:CAUSES_SHOWN]:
        say(f"  {cause}: {count:,}")
        for skip in [skip for skip in summary.skips if skip.cause == cause][:SKIPS_SHOWN]:
            say(f"    {skip.word}: {skip.origin}" if skip.word else f"    {skip.origin}")
    if summary.unused_columns:
        say(f"Columns not used: {', '.join(summary.unused_columns)}. --column gives one a role.")
    _show_edits(summary)
    if summary.unfiltered:
        if not summary.sheet:
            say(f"Not filtered by language: {summary.unfiltered}.")
    else:
        share = summary.pages_kept / summary.pages_judged
        judged = counted(summary.pages_judged, "image")
        say(f"The language filter kept {summary.pages_kept:,} of {judged} ({share:.0%}).")
    if summary.retryable:
        say(f"Running this again retries {counted(summary.retryable, 'failure')}.")
    if summary.skipped and (summary.added or summary.already_indexed):
        say(f"`engine status --lang {summary.lang}` lists every item.")
    if summary.advised_model:
        say(
            f"A collection this small is worth a new index with `--model {summary.advised_model}`, "
            "which makes fewer errors and takes several times as long."
        )


def _show_sheet(sheet: SheetSummary) -> None:
    bare = f"; {sheet.without_pictures:,} of the words without a photograph"
    senses, words = counted(sheet.senses, "sense"), counted(sheet.words, "word")
    say(f"The sheet has {senses} of {words}{bare * bool(sheet.without_pictures)}.")
    for code, count in sheet.glosses.items():
        say(f"Glosses in {named(code)}, which count as accepted translations: {count:,}.")
    if sheet.glosses_withdrawn or sheet.glosses_added not in (0, sum(sheet.glosses.values())):
        say(f"New glosses: {sheet.glosses_added:,}. Withdrawn: {sheet.glosses_withdrawn:,}.")
    if left := sheet.left_words:
        fate = "Removed what it gave to" if sheet.synced else "Kept until this is run with --sync:"
        say(f"{fate} {_some(len(left), left)} that left the sheet.")


def _show_edits(summary: ingest.IngestSummary) -> None:
    if summary.renamed:
        pairs = [f"{old} as {new}" for old, new in summary.renamed.items()]
        say(f"Renamed in the index, and filed so: {_some(len(pairs), pairs)}.")
    if summary.moved_from:
        say(f"This is the source that was at {summary.moved_from}.")
    if summary.replaced:
        say(f"Replaced {counted(summary.replaced, 'image')} that had changed.")
    if summary.updated:
        say(f"Updated the origin, rank or credit of {counted(summary.updated, 'image')}.")
    if summary.left:
        what, words = counted(summary.left, "image"), summary.left_words
        what += f" and {_some(len(words), words)}" if words else ""
        say(
            f"Removed {what} that left the source:"
            if summary.removed
            else f"No longer in the source: {what}."
        )
        for each in summary.departures[:SKIPS_SHOWN]:
            say(f"    {each.word}: {each.origin}")
        if not summary.removed and not summary.unsynced:
            say("The index keeps what has left until this is run with --sync.")
    if spared := summary.spared_words:
        say(f"--sync passed over {_some(len(spared), spared)} with an item that was not read.")
    if summary.unclaimed:
        say(
            f"Kept {counted(summary.unclaimed, 'image')} of no recorded source. "
            "`engine remove` takes out any that should go."
        )


def _some(count: int, words: Sequence[str]) -> str:
    more = ", ..." if count > WORDS_SHOWN else ""
    return f"{counted(count, 'word')} ({', '.join(f'{w:.40}' for w in words[:WORDS_SHOWN])}{more})"
