from pathlib import Path
from typing import Annotated

import typer

import ingest
from cli import options
from cli.commands.ingest import MaxImages, RetryFailed, Shard, run_ingest
from cli.commands.wordnet import HierarchyFile, Lexicons, MoreLexicons
from engine.files.rows import DEFAULT_ENCODING
from engine.wordnet import Wordnet
from ingest.options import Options


def imagenet(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A folder or tar of synsets' folders or tars.")
    ],
    lang: options.Lang,
    lexicons: Lexicons,
    hierarchy: HierarchyFile,
    more: MoreLexicons = None,
    max_level: Annotated[
        int, typer.Option(metavar="N", help="Let a synset take a hypernym's words, N steps up.")
    ] = 0,
    people: Annotated[
        bool, typer.Option("--include-person", help="Keep the person subtree, and its biases.")
    ] = False,
    model: options.Model = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
    max_images: MaxImages = None,
    retry_failed: RetryFailed = False,
    shard: Shard = Options.shard,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """ImageNet's pictures, under a wordnet's words for their synsets."""
    wordnet = Wordnet([*lexicons, *(more or ())], hierarchy, encoding)
    chosen = Options(max_images, retry_failed=retry_failed, shard=shard)
    source = ingest.ImageNet(folder, wordnet, max_level=max_level, people=people, options=chosen)
    run_ingest(source, lang, model, place, as_json)
