from typing import Annotated

import typer

from cli import options
from cli.output import say, say_json, warn


class _Nothing:
    def feed(self, writer: object, language: str, model: str | None) -> None:
        pass


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    token: Annotated[
        str | None,
        typer.Option(
            envvar="PICTOLEX_TOKEN",
            show_envvar=False,
            help="What visitors must give. Prefer $PICTOLEX_TOKEN, which other users cannot see.",
        ),
    ] = None,
    names: Annotated[
        list[str] | None,
        typer.Option("--allow-host", metavar="NAME", help="A name it is reached by. Repeatable."),
    ] = None,
    place: options.IndexPlace = None,
    as_json: options.AsJson = False,
) -> None:
    """Add words, look up, browse, review and publish in a web page, with a JSON API."""
    from cli.web.access import Access

    access = Access(host, token, names or ())

    from cli.web.server import run
    from engine import Index
    from index_config.errors import MissingIndexError

    def ready(address: str) -> None:
        if as_json:
            say_json({"url": address})
            return
        say(f"Pictolex is at {address}  Stop it with Ctrl-C.")
        if access.needs_token:
            say("It asks for the token. Its traffic is not encrypted.")

    with Index(place, long_lived=True) as index:
        try:
            # A damaged or unreachable index is refused now, and not on the page.
            index.languages()
        except MissingIndexError:
            # The lock refuses a place that cannot hold an index, and leaves no trace.
            index.ingest(_Nothing(), "en")
            warn(f"There is no index at {index.place} yet. The page will start one there.")
        run(index, access, host, port, ready)
