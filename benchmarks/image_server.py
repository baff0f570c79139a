"""A loopback server of images, with added latency: `/N.jpg` is a different file for each N."""

import asyncio
import socket
import sys
from pathlib import Path

from aiohttp import web

HOSTS, LATENCY_SECONDS = [f"127.0.0.{number}" for number in range(1, 17)], 0.05


def numbered(images: list[bytes], number: int) -> bytes:
    """Bytes after a JPEG's end change its hash and nothing else."""
    return images[number % len(images)] + str(number).encode()


def free_port() -> int:
    with socket.create_server((HOSTS[0], 0)) as probe:
        return probe.getsockname()[1]


def serve(folder: Path, port: int) -> None:
    images = [file.read_bytes() for file in sorted(folder.iterdir())]

    async def image(request: web.Request) -> web.Response:
        await asyncio.sleep(LATENCY_SECONDS)
        return web.Response(
            body=numbered(images, int(request.match_info["number"])), content_type="image/jpeg"
        )

    application = web.Application()
    application.router.add_get(r"/{number:\d+}.jpg", image)
    web.run_app(application, host=HOSTS, port=port, backlog=1024, access_log=None)


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]))
