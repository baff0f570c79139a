from pathlib import Path
from typing import Annotated

import typer

import ingest
from cli import options
from cli.commands.ingesting import PICTURES, WEB, ingesting
from cli.output import warn
from engine.files.dictionary import read_dictionary
from engine.files.rows import DEFAULT_ENCODING
from engine.files.word_list import read_word_list
from engine.lookup.credits import web_link
from index_config.errors import InputError
from index_config.languages import language_code
from ingest.options import Options, Service

app = typer.Typer(help="Add words and their images to an index.", no_args_is_help=True)

Stall = Annotated[float, typer.Option(metavar="SECONDS", help="How long a download may stall.")]
WordColumn = Annotated[
    str | None, typer.Option(metavar="NAME", help="Where the words are, if not under `word`.")
]


@app.command()
@ingesting(*PICTURES)
def folder(
    chosen: Options,
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", help="Holds DIR/<word>/<images> or DIR/<word>.jpg. It may be a zip."
        ),
    ],
    encoding: Annotated[
        str, typer.Option(help="Of the names in a zip, such as cp437 for one from Explorer.")
    ] = DEFAULT_ENCODING,
) -> "ingest.Source":
    """A folder or a zip with a subfolder for each word, or with images named for their words."""
    return ingest.Folder(folder, chosen, encoding=encoding)


@app.command()
@ingesting(*WEB)
def table(
    chosen: Options,
    file: Annotated[
        Path,
        typer.Argument(
            help="Columns word and image, or Headword, Sense, Gloss, Part of speech, Photo."
        ),
    ],
    encoding: options.Encoding = DEFAULT_ENCODING,
    word_column: WordColumn = None,
    image_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Where the images are, if not under `image`.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(
            "--column",
            metavar="ROLE=HEADING",
            help="A column's role: word, sense, gloss, gloss:LANGUAGE, pos, photo or ignore.",
        ),
    ] = None,
    photos: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the photographs are, if not by FILE.")
    ] = None,
    target: Annotated[
        str, typer.Option("--to", metavar="L", help="The language of the glosses.")
    ] = "en",
) -> "ingest.Source":
    """A TSV, CSV, workbook, JSON Lines or Parquet file, or a Hugging Face data set's folder."""
    roles: dict[str, list[str]] = {}
    for each in columns or ():
        role, _, heading = each.partition("=")
        if not (role.strip() and heading.strip()):
            raise InputError(
                f'--column takes a role and a heading, as in word=Facal, not "{each}".'
            )
        roles.setdefault(role.strip(), []).append(heading)
    return ingest.Table(
        file,
        encoding,
        chosen,
        word_column=word_column,
        image_column=image_column,
        columns=roles,
        photos=photos,
        target=target,
    )


@app.command()
@ingesting(*WEB)
def search(
    chosen: Options,
    file: Annotated[Path, typer.Argument(metavar="WORDLIST", help="One word a line, or a table.")],
    provider: Annotated[Service, typer.Option(help="Where to search.")] = Service.WIKIMEDIA,
    endpoint: Annotated[
        str | None,
        typer.Option(metavar="URL", help="A SearXNG instance, or another wiki's api.php."),
    ] = None,
    encoding: options.Encoding = DEFAULT_ENCODING,
) -> "ingest.Source":
    """A word list, by image search: 20 images a word by default."""
    source = ingest.Search(read_word_list(file, encoding), provider, endpoint, chosen)
    source.identity = ingest.Identity.of(f"search {provider} {web_link(endpoint or '')}", file)
    if not chosen.contact and not endpoint:
        warn(
            "Wikimedia may limit or refuse clients that give no contact: add yours with --contact."
        )
    return source


@app.command()
@ingesting(*PICTURES, "language_filter", "timeout", "allow_private")
def mmid(
    chosen: Options,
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
    encoding: options.Encoding = DEFAULT_ENCODING,
    timeout: Stall = 60,
) -> "ingest.Source":
    """MMID's image or CNN packages, streamed, with their page text."""
    wanted = None
    if words:
        column = int(language_code(lang).partition("-")[0] == "en")
        wanted = {
            pair[column] for pair in read_dictionary(words, swap=swap, encoding=encoding).pairs
        }
    return ingest.Mmid(*archives, words=wanted, options=chosen)


@app.command()
@ingesting(*PICTURES, "language_filter", "timeout", "allow_private")
def webdataset(
    chosen: Options,
    tars: Annotated[
        list[str], typer.Argument(metavar="TAR...", help="Tars, their URLs, or folders of them.")
    ],
    word_column: WordColumn = None,
    timeout: Stall = 60,
) -> "ingest.Source":
    """WebDataset tars, as img2dataset writes them. A picture's word is its caption."""
    return ingest.WebDataset(*tars, word_column=word_column, options=chosen)


@app.command()
@ingesting()
def vectors(
    chosen: Options,
    file: Annotated[Path, typer.Argument(help="Parquet, with the columns word and vector.")],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="The model that made them: any label. Exports name theirs."
        ),
    ] = None,
) -> "ingest.Source":
    """Image vectors that were computed elsewhere."""
    return ingest.Vectors(file, chosen)
