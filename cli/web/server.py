"""Listening for the app."""

import asyncio
import logging
import os
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress

from aiohttp import web

from cli.web.access import Access
from cli.web.app import App
from engine import Index
from index_config.errors import InputError
from index_config.words import MAX_WORD_CHARACTERS

# The longest word fits in an address, where a character takes up to twelve bytes.
LONGEST_LINE = 16 * MAX_WORD_CHARACTERS


@asynccontextmanager
async def listening(index: Index, access: Access, host: str, port: int) -> AsyncIterator[str]:
    """Serve for as long as the block runs. It is given the page's address."""
    runner = web.AppRunner(
        App(index, access).application(),
        access_log=None,
        # The app reports its own failures. What is left is clients that do not speak HTTP.
        logger=logging.Logger(__name__, logging.CRITICAL),
        handler_cancellation=True,
        auto_decompress=False,
        max_line_size=LONGEST_LINE,
        max_field_size=LONGEST_LINE,
        shutdown_timeout=2,
    )
    await runner.setup()
    try:
        try:
            await web.TCPSite(runner, host, port).start()
        except OSError as error:
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise InputError(
                f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host."
            ) from None
        address, port = runner.addresses[0][:2]
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address, address)
        yield f"http://[{shown}]:{port}/" if ":" in shown else f"http://{shown}:{port}/"
    finally:
        await runner.cleanup()


def run(index: Index, access: Access, host: str, port: int, ready: Callable[[str], None]) -> None:
    """Serve until Ctrl-C or SIGTERM."""

    async def main() -> None:
        stop = asyncio.Event()
        with suppress(NotImplementedError):
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
        async with listening(index, access, host, port) as address:
            ready(address)
            await stop.wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(main())
