from pathlib import Path
from typing import Annotated

import typer

import ingest
from cli import options
from cli.commands.ingesting import PICTURES, ingesting
from cli.commands.wordnet import HierarchyFile, Lexicons, MoreLexicons
from engine.files.rows import DEFAULT_ENCODING
from engine.wordnet import Wordnet
from ingest.options import Options


@ingesting(*PICTURES)
def imagenet(
    chosen: Options,
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder or tar of synsets' folders or tars.")
    ],
    lexicons: Lexicons,
    hierarchy: HierarchyFile,
    more: MoreLexicons = None,
    max_level: Annotated[
        int, typer.Option(metavar="N", help="Let a synset take a hypernym's words, N steps up.")
    ] = 0,
    people: Annotated[
        bool, typer.Option("--include-person", help="Keep the person subtree, and its biases.")
    ] = False,
    encoding: options.Encoding = DEFAULT_ENCODING,
) -> "ingest.Source":
    """ImageNet's pictures, under a wordnet's words for their synsets."""
    wordnet = Wordnet([*lexicons, *(more or ())], hierarchy, encoding)
    return ingest.ImageNet(folder, wordnet, max_level=max_level, people=people, options=chosen)
