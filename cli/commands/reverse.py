from dataclasses import asdict
from typing import Annotated

import typer

from cli import options
from cli.commands.translate import confidence
from cli.output import say, say_json, say_table, warn
from cli.progress import progress_bars
from engine.options import Search
from engine.results.lookups import ReverseLookup
from index_config.errors import UnreadableImageError


def reverse(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE...", help="Image files.")],
    lang: options.AnyLang = None,
    k: options.Count = 10,
    search: options.SearchChoice = Search.SCAN,
    min_concreteness: options.MinConcreteness = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Find the words for a picture."""
    unreadable = False
    with options.open_index(place) as index:
        for image in images:
            try:
                with progress_bars() as progress:
                    found = index.reverse(
                        image,
                        lang,
                        k=k,
                        search=search,
                        min_concreteness=min_concreteness,
                        progress=progress,
                    )
            except UnreadableImageError as error:
                unreadable = True
                warn(f"Error: {image}: {error}.")
                if as_json:
                    say_json({"image": image, "words": [], "error": str(error)})
                continue
            if as_json:
                say_json(asdict(found))
            else:
                _show(found)
    raise typer.Exit(int(unreadable))


def _show(found: ReverseLookup) -> None:
    say(found.image)
    rows = [
        (each.lang, each.word, f"{each.score:.4f}", f"{each.concreteness:.2f}")
        for each in sorted(found.words, key=lambda each: each.lang)
        if not each.gloss
    ]
    glosses = [
        (
            each.lang,
            each.word,
            confidence(each.confidence or 0),
            "doubtful" if each.doubtful else "",
        )
        for each in (*found.words, *found.glosses)
        if each.gloss
    ]
    if rows:
        say_table(("lang", "word", "cosine", "concreteness"), rows, text_columns=2)
    if glosses:
        say_table(("lang", "gloss", "confidence", ""), glosses, text_columns=2)
    if not rows and not glosses:
        say("  No word qualifies.")
    say()
