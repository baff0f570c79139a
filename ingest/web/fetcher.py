"""The client for ordinary threads: its event loop runs in a thread of its own."""

import asyncio
import io
import threading
from collections.abc import AsyncGenerator, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from ingest.options import Options
from ingest.record import Url
from ingest.web.client import ATTEMPTS, Allowance, Client
from ingest.web.errors import FetchError
from ingest.web.messages import Reply, Request

Result = TypeVar("Result")


class Fetcher:
    def __init__(self, options: Options) -> None:
        self._options, self._closed, self._lock = options, False, threading.Lock()
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

        async def start() -> Client:
            return Client(options)

        self._client = self.wait(start())

    def get(self, request: Request) -> Reply:
        """Raises `FetchError`. Any number of threads may call it at once."""
        return self.wait(self._client.get(request))

    def stream(self, address: str) -> io.BufferedReader:
        """A download of any length that the user asked for. Reading it raises `FetchError`."""
        return io.BufferedReader(_Download(self, self._chunks(address)), 1 << 20)

    def wait(self, work: Coroutine[Any, Any, Result]) -> Result:
        with self._lock:
            if self._closed:
                work.close()
                raise FetchError("interrupted", retryable=True)
            future = asyncio.run_coroutine_threadsafe(work, self._loop)
        return future.result()

    def close(self) -> None:
        """Cancels whatever is in flight, which frees the threads that wait for it."""

        async def stop() -> None:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            await self._loop.shutdown_asyncgens()
            await self._client.close()

        with self._lock:
            self._closed = True
        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _chunks(self, address: str) -> AsyncGenerator[bytes]:
        """A dropped connection is taken up where it broke off, if the server allows."""
        request = Request(Url(address, trusted=True), most_bytes=0, crawling=False)
        headers, received, failures = {"Accept-Encoding": "identity"}, 0, 0
        while True:
            try:
                async with self._client.response(
                    request, Allowance(self._options.timeout), headers
                ) as response:
                    if received and response.status != 206:
                        raise FetchError("connection lost, and the server cannot resume")
                    if version := response.headers.get("ETag") or response.headers.get(
                        "Last-Modified"
                    ):
                        headers["If-Range"] = version
                    async for chunk in response.content.iter_any():
                        received, failures = received + len(chunk), 0
                        yield chunk
                    return
            except FetchError as error:
                failures += 1
                if not (error.passing or (received and error.retryable)) or failures == ATTEMPTS:
                    raise
            headers["Range"] = f"bytes={received}-"
            await asyncio.sleep(failures - 0.5)


class _Download(io.RawIOBase):
    def __init__(self, fetcher: Fetcher, chunks: AsyncGenerator[bytes]) -> None:
        self._fetcher, self._chunks, self._rest = fetcher, chunks, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        async def following() -> bytes:
            return await anext(self._chunks, b"")

        self._rest = self._rest or memoryview(self._fetcher.wait(following()))
        count = min(len(buffer), len(self._rest))
        buffer[:count], self._rest = self._rest[:count], self._rest[count:]
        return count

    def close(self) -> None:
        # After Ctrl-C the loop may still be reading, or gone. Closing the fetcher covers both.
        with suppress(FetchError, RuntimeError):
            self._fetcher.wait(self._chunks.aclose())
        super().close()
