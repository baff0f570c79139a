import io
import sys
from collections.abc import Iterator, Sequence
from typing import Annotated, TypedDict

import typer

from cli import options
from cli.fields import fields_of
from cli.output import counted, figure, say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.files.text import stated_encoding
from engine.options import Search
from engine.results.entries import SenseLookup, WordSense
from engine.results.lookups import DOUBTFUL_BELOW, Explanation, Lookup, Translation
from index_config.errors import InputError, UnknownWordError
from index_config.languages import language_name

MATCHES_SHOWN, BRIEFLY_SHOWN, PICTURES_NAMED = 2, 3, 4


class _Choices(TypedDict):
    k: int
    method: str | None
    search: Search
    min_concreteness: float | None
    glosses: bool | None
    split: bool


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
    glosses: Annotated[
        bool | None,
        typer.Option(
            "--glosses/--no-glosses",
            help="Offer glosses beside a doubtful answer. Default: if they are at hand.",
        ),
    ] = None,
    split: Annotated[
        bool | None,
        typer.Option(
            "--split/--no-split",
            help="Translate each thing that the pictures show. With --json, only if asked.",
        ),
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Translate words by their pictures."""
    failed = False
    chosen: _Choices = {
        "k": k,
        "method": method,
        "search": search,
        "min_concreteness": min_concreteness,
        "glosses": glosses,
        "split": (explain or not as_json) if split is None else split,
    }
    with options.open_index(place) as index:

        def show(lookup: Lookup, sense: WordSense | None = None) -> None:
            found = index.explain(lookup, sense=sense.id if sense else None) if explain else None
            if as_json:
                named = {"sense": fields_of(sense)} if sense else {}
                say_json(fields_of(lookup) | named | (fields_of(found) if found else {}))
                return
            _show(lookup, sense)
            if found:
                _show_evidence(lookup, found)

        def show_senses(senses: Sequence[SenseLookup]) -> None:
            for each in senses:
                if each.lookup:
                    show(each.lookup, each.sense)
                elif as_json:
                    say_json(_bare_fields(each.word, *codes) | {"sense": fields_of(each.sense)})
                else:
                    say(f"{each.word}, {_name(each.sense)}: no picture to translate from.")
                    say()

        with progress_bars() as progress:
            typed = _with_stdin(words) if "-" in words else words
            results = index.translate_many(typed, source, target, progress=progress, **chosen)
        codes = index.language_code(source), index.language_code(target)
        with_senses = index.words_with_senses(source)
        for result in results:
            if isinstance(result, UnknownWordError):
                failed = True
                try:
                    show_senses(index.translate_senses(result.word, *codes, **chosen))
                except UnknownWordError as error:
                    warn(f"Error: {error}")
                    if as_json:
                        why = {"error": str(error), "suggestions": error.suggestions}
                        say_json(_bare_fields(error.word, *codes) | why)
            elif with_senses.isdisjoint(result.matched):
                show(result)
            else:
                show_senses(index.translate_senses(result.word, *codes, **chosen))
    raise typer.Exit(int(failed))


def confidence(value: float) -> str:
    """A doubtful one is never rounded up to the bar."""
    return figure(min(value, DOUBTFUL_BELOW - 0.01) if value < DOUBTFUL_BELOW else value)


def _name(sense: WordSense) -> str:
    about = ", ".join(filter(None, (sense.label, sense.part_of_speech)))
    return f"sense {sense.number} ({about})" if about else f"sense {sense.number}"


def _show(lookup: Lookup, sense: WordSense | None) -> None:
    pair = f"{language_name(lookup.source)} to {language_name(lookup.target)}"
    if lookup.matched:
        name = f"{' + '.join(lookup.matched)} ({lookup.source})"
        say(
            f"{f'{name}, {_name(sense)}' if sense else name}: {counted(lookup.images, 'image')}, "
            f"concreteness {figure(lookup.concreteness)} of 5 ({lookup.concreteness_source}). "
            f"{pair}, by {lookup.method}."
        )
    else:
        say(f"{lookup.word} ({lookup.source}): no images, so by text alone. {pair}.")
    is_glossed = any(each.gloss for each in lookup.translations)
    scores = {lookup.method: "score"} | ({} if is_glossed else {"avgmax": "avgmax"})
    rows = [
        (
            each.word,
            *(figure(getattr(each, name), 4) for name in scores.values()),
            confidence(each.confidence),
            figure(each.concreteness),
            "doubtful" if each.doubtful else "",
        )
        for each in lookup.translations
    ]
    if rows:
        say_table((lookup.target, *scores, "confidence", "concreteness", ""), rows)
    else:
        say(f"  No {lookup.target} word is that concrete.")
    if lookup.glosses:
        say(f"  No pictured word fits well. Glosses: {_briefly(lookup.glosses)}")
    if lookup.found_senses:
        say(f"  The pictures show {len(lookup.found_senses)} different things:")
    elif lookup.offered and lookup.offered[0].doubtful:
        say("  Even the best guess is doubtful. The right word may be none of these.")
    for number, each in enumerate(lookup.found_senses, start=1):
        offered = _briefly(each.offered, mark_glosses=not is_glossed)
        say(f"    Sense {number}, {counted(len(each.rows), 'image')}: {offered or 'no word'}")
    say()


def _briefly(translations: Sequence[Translation], mark_glosses: bool = False) -> str:
    def described(each: Translation) -> str:
        marks = "gloss" * (each.gloss and mark_glosses), "doubtful" * each.doubtful
        return f"{each.word} ({', '.join(filter(None, (confidence(each.confidence), *marks)))})"

    return ", ".join(map(described, translations[:BRIEFLY_SHOWN]))


def _show_evidence(lookup: Lookup, explanation: Explanation) -> None:
    pictured = [each for each in explanation.evidence if each.senses]
    is_split = sum(each.coherent for each in explanation.senses) > 1
    for at, sense in enumerate(explanation.senses):
        name = f"Sense {at + 1}" if is_split else "The word's pictures"
        say(
            f"{name if sense.coherent else 'Like no others'}: {counted(len(sense.images), 'image')}"
        )
        if not pictured:
            names = [_ending(each.origin) for each in sense.images[:PICTURES_NAMED]]
            say(f"  {', '.join(names)}{', ...' * (len(sense.images) > PICTURES_NAMED)}")
            say()
            continue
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


def _bare_fields(word: str, source: str, target: str) -> dict[str, object]:
    return {"word": word, "from": source, "to": target, "concreteness": None, "translations": []}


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
