import io
import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from cli import options
from cli.fields import fields_of
from cli.output import counted, figure, say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.files.text import stated_encoding
from engine.options import Search
from engine.results.lookups import Explanation, Lookup
from index_config.errors import InputError, UnknownWordError
from index_config.languages import language_name

MATCHES_SHOWN = 2


def translate(
    words: Annotated[
        list[str], typer.Argument(metavar="WORD...", help="Words, or - for one a line on stdin.")
    ],
    source: options.From,
    target: options.To = "en",
    k: options.Count = 10,
    method: options.MethodChoice = None,
    search: options.SearchChoice = Search.AUTO,
    min_concreteness: options.MinConcreteness = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show which picture matched which, sense by sense.")
    ] = False,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Translate words by their pictures."""
    unknown = False
    with options.open_index(place) as index:
        with progress_bars() as progress:
            results = index.translate_many(
                _with_stdin(words),
                source,
                target,
                k=k,
                method=method,
                search=search,
                min_concreteness=min_concreteness,
                progress=progress,
            )
        for result in results:
            if isinstance(result, UnknownWordError):
                unknown = True
                warn(f"Error: {result}")
                if as_json:
                    say_json(_unknown_fields(result, index.language_code(target)))
            elif as_json:
                say_json(fields_of(result) | (fields_of(index.explain(result)) if explain else {}))
            else:
                _show(result)
                if explain:
                    _show_evidence(result, index.explain(result))
    raise typer.Exit(int(unknown))


def _show(lookup: Lookup) -> None:
    pair = f"{language_name(lookup.source)} to {language_name(lookup.target)}"
    if lookup.matched:
        say(
            f"{' + '.join(lookup.matched)} ({lookup.source}): {counted(lookup.images, 'image')}, "
            f"concreteness {figure(lookup.concreteness)} of 5 ({lookup.concreteness_source}). "
            f"{pair}, by {lookup.method}."
        )
    else:
        say(f"{lookup.word} ({lookup.source}): no images, so by text alone. {pair}.")
    scores = {lookup.method: "score", "avgmax": "avgmax"}
    rows = [
        (
            each.word,
            *(figure(getattr(each, name), 4) for name in scores.values()),
            figure(each.confidence),
            figure(each.concreteness),
            "doubtful" if each.doubtful else "",
        )
        for each in lookup.translations
    ]
    if rows:
        say_table((lookup.target, *scores, "confidence", "concreteness", ""), rows)
        if lookup.translations[0].doubtful:
            say("  Even the best guess is doubtful. The right word may be none of these.")
    else:
        say(f"  No {lookup.target} word is that concrete.")
    say()


def _show_evidence(lookup: Lookup, explanation: Explanation) -> None:
    pictured = [each for each in explanation.evidence if each.senses]
    for at, sense in enumerate(explanation.senses if pictured else ()):
        name = f"Sense {at + 1}" if sense.coherent else "Like no others"
        say(f"{name}: {counted(len(sense.images), 'image')}")
        rows = [
            (
                "" if line else f"{each.translation} ({figure(each.senses[at].avgmax, 4)})",
                _ending(match.image.origin),
                _ending(match.nearest.origin),
                figure(match.cosine, 4),
            )
            for each in sorted(pictured, key=lambda each: -each.senses[at].avgmax)
            for line, match in enumerate(each.senses[at].matches[:MATCHES_SHOWN])
        ]
        headings = f"{lookup.target} (avgmax)", f"{lookup.source} picture", "nearest picture"
        say_table((*headings, "cosine"), rows, text_columns=3)
        say()


def _ending(origin: str) -> str:
    """Enough of a path or an address to tell it by. `--json` has the whole."""
    return "/".join(origin.split("/")[-2:])


def _unknown_fields(error: UnknownWordError, target: str) -> dict[str, object]:
    return {
        "word": error.word,
        "from": error.language,
        "to": target,
        "concreteness": None,
        "translations": [],
        "error": str(error),
        "suggestions": error.suggestions,
    }


def _with_stdin(words: list[str]) -> Iterator[str]:
    for word in words:
        if word != "-":
            yield word
            continue
        try:
            with open(sys.stdin.fileno(), "rb", closefd=False) as raw:
                lines = io.TextIOWrapper(raw, stated_encoding(raw) or "utf-8-sig")
                yield from filter(None, map(str.strip, lines))
        except UnicodeError:
            raise InputError("The words on stdin are not UTF-8 text.") from None
