"""The `engine` command: its subcommands, and how failures reach the user."""

import gc
import io
import sys
from typing import Annotated

import typer

from cli.commands import (
    check,
    concreteness,
    copy,
    demo,
    evaluate,
    export,
    imagenet,
    info,
    ingest,
    lexicon,
    remove,
    rerank,
    reverse,
    review,
    samples,
    serve,
    status,
    translate,
    vocabulary,
    wordnet,
    words,
)
from cli.flags import refuse_repeats, with_flags
from cli.interrupt import bound_interruption
from cli.output import say, warn
from cli.overwrites import GuardedGroup
from index_config.errors import PictolexError

app = typer.Typer(
    cls=GuardedGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("demo")(demo.demo)
app.command("samples")(samples.samples)
app.command("translate")(translate.translate)
app.command("reverse")(reverse.reverse)
app.command("eval")(evaluate.evaluate)
app.command("lexicon")(lexicon.lexicon)
app.command("info")(info.info)
app.command("check")(check.check)
app.command("copy")(copy.copy)
app.command("status")(status.status)
app.command("serve")(serve.serve)
app.command("vocabulary")(vocabulary.vocabulary)
ingest.app.command("words")(words.words)
ingest.app.command("imagenet")(imagenet.imagenet)
app.add_typer(review.app, name="review")
app.add_typer(wordnet.app, name="wordnet")
app.add_typer(ingest.app, name="ingest")
app.add_typer(concreteness.app, name="concreteness")
app.add_typer(rerank.app, name="rerank")
app.add_typer(remove.app, name="remove")
app.add_typer(export.app, name="export")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        say(f"pictolex {version('pictolex')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Pictolex translates words through pictures. Start with `engine demo`."""


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Numba's start-up makes many objects and little garbage.
    gc.set_threshold(200_000)
    bound_interruption()
    command = typer.main.get_command(app)
    try:
        refuse_repeats(command, sys.argv[1:])
        command(prog_name="engine")
    except PictolexError as error:
        warn(f"Error: {with_flags(str(error), command)}")
        sys.exit(1)
    except OSError as error:
        place = f": {error.filename}" if error.filename else ""
        warn(f"Error: {error.strerror or error}{place}.")
        sys.exit(1)
    finally:
        # This spares a slow collection at exit. Triton would report what is left as leaked.
        if "triton" not in sys.modules:
            gc.freeze()
