"""Options that several commands share, and the index they name."""

from typing import TYPE_CHECKING, Annotated

import typer

from engine.methods.registry import BUILT_IN
from engine.options import Search
from index_config.layout import DEFAULT_INDEX, INDEX_VARIABLE
from index_config.models import MODEL_CHOICES

if TYPE_CHECKING:
    from engine import Index

IndexPlace = Annotated[
    str | None,
    typer.Option(
        "--index",
        metavar="PATH|URL",
        help=f"A folder or a Qdrant URL. Default: ${INDEX_VARIABLE}, or ./{DEFAULT_INDEX}.",
    ),
]
AsJson = Annotated[bool, typer.Option("--json", help="Write JSON Lines to stdout.")]
Lang = Annotated[
    str, typer.Option("--lang", metavar="L", help="A BCP 47 code or a name: id, ind, Indonesian.")
]
AnyLang = Annotated[
    str | None, typer.Option("--lang", metavar="L", help="One language. Default: all of them.")
]
From = Annotated[str, typer.Option("--from", metavar="L", help="The language to translate from.")]
To = Annotated[str, typer.Option("--to", metavar="L", help="The language to translate into.")]
Count = Annotated[int, typer.Option("-k", help="How many words to show for a language.")]
MinConcreteness = Annotated[
    float | None, typer.Option(help="Only offer words at least this concrete, from 1 to 5.")
]
SearchChoice = Annotated[
    Search, typer.Option(help="Ask Qdrant, scan the pack or use a GPU. auto scans small languages.")
]
MethodChoice = Annotated[
    str | None,
    typer.Option(
        metavar="M",
        help=f"How words are scored: {', '.join(BUILT_IN)}. Default: the best that is ready.",
    ),
]
Model = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help=f"{MODEL_CHOICES}. Default: the index's own.",
    ),
]
Swap = Annotated[bool, typer.Option("--swap", help="The target language comes first.")]
Encoding = Annotated[str, typer.Option(help="The file's text encoding, such as latin-1.")]


def open_index(place: str | None) -> "Index":
    # Imported here so that `--help` does not wait for the engine.
    from engine import Index

    return Index(place)
