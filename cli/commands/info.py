from dataclasses import asdict

from cli import options
from cli.output import say, say_json, say_table


def info(place: options.IndexPlace = None, as_json: options.AsJson = False) -> None:
    """Show an index's model and languages."""
    with options.open_index(place) as index:
        found = index.info()
    if as_json:
        say_json(asdict(found))
        return
    say(f"Index         {found.path} (format {found.format_version})")
    say(f"Model         {found.model} ({found.dimension} dimensions)")
    say(f"Concreteness  {found.concreteness_source}, from 1 to 5")
    say()
    rows = [(code, f"{each.words:,}", f"{each.images:,}") for code, each in found.languages.items()]
    say_table(("language", "words", "images"), rows)
    for code in found.unfinished:
        say(f"A write to {code} is running or was interrupted. Running it again finishes it.")
