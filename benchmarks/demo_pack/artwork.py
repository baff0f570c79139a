"""Draws an emoji in each upstream art style, for building the demo pack."""

import importlib
import io
import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from PIL import Image, ImageDraw, ImageFont

# Larger than any stored picture, so that scaling down smooths the edges.
SVG_SIDE = 256
# The one size at which the font holds bitmaps.
NOTO_FONT_SIZE = 109


@dataclass(frozen=True)
class Emoji:
    character: str
    english_name: str

    @property
    def code(self) -> str:
        return f"{ord(self.character):04x}"

    @property
    def icon_name(self) -> str:
        """The English name as Iconify spells it."""
        return "-".join(re.findall("[a-z0-9]+", self.english_name.lower().replace("’", "")))


class Style(Protocol):
    def draw(self, emoji: Emoji) -> Image.Image | None:
        """The drawing in RGBA, or None if this style lacks it."""


@dataclass(frozen=True)
class FileStyle:
    """A folder of SVG or bitmap files named by code point."""

    folder: Path
    suffix: str

    def draw(self, emoji: Emoji) -> Image.Image | None:
        for stem in (emoji.code, emoji.code.upper(), f"{emoji.code}-fe0f"):
            path = self.folder / f"{stem}{self.suffix}"
            if path.exists():
                content = path.read_bytes()
                return _rasterise(content.decode()) if self.suffix == ".svg" else _decode(content)
        return None


class FontStyle:
    """Noto's colour bitmap font."""

    def __init__(self, path: Path) -> None:
        # The basic layout is in every build of Pillow, and single code points need no shaping.
        self._font = ImageFont.truetype(path, NOTO_FONT_SIZE, layout_engine=ImageFont.Layout.BASIC)

    def draw(self, emoji: Emoji) -> Image.Image | None:
        _, _, width, height = self._font.getbbox(emoji.character, mode="RGBA")
        # Soft edges blend with the canvas's colour, even where it is transparent.
        canvas = Image.new("RGBA", (int(width), int(height)), (255, 255, 255, 0))
        ImageDraw.Draw(canvas).text((0, 0), emoji.character, font=self._font, embedded_color=True)
        return canvas if canvas.getbbox() else None


class IconifyStyle:
    """An Iconify set. These carry no code points, so they are joined by English name."""

    def __init__(self, package: Path) -> None:
        self._set = json.loads((package / "icons.json").read_bytes())

    def draw(self, emoji: Emoji) -> Image.Image | None:
        alias = self._set["aliases"].get(emoji.icon_name)
        icon = self._set["icons"].get(alias["parent"] if alias else emoji.icon_name)
        if icon is None:
            return None
        return _rasterise(
            '<svg xmlns="http://www.w3.org/2000/svg" '
            f'viewBox="0 0 {self._set["width"]} {self._set["height"]}">{icon["body"]}</svg>'
        )


def _rasterise(svg: str) -> Image.Image:
    # Imported by name: only a rebuild installs it, and type checks must pass without it.
    resvg = importlib.import_module("resvg_py")
    return _decode(
        resvg.svg_to_bytes(svg_string=svg, width=SVG_SIDE, height=SVG_SIDE, skip_system_fonts=True)
    )


def _decode(content: bytes) -> Image.Image:
    return Image.open(io.BytesIO(content)).convert("RGBA")
