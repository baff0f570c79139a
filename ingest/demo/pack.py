"""Reads the pictures and names that ship with the package.

`pack.zip` holds `concepts.json` (code points in hexadecimal), `names/<language>.json` (one name
or null per concept, in the same order) and `<style>/<concept>.webp`.
"""

import hashlib
import io
import json
import zipfile
from importlib import resources
from pathlib import PurePosixPath

ENGLISH_STYLES = ("noto", "openmoji", "noto-v1")
OTHER_STYLES = ("twemoji", "fluent3d", "emojione")

SAMPLE_SIZE = 200
# Cat, dog, house, red apple and bicycle: examples can rely on these being indexed.
ALWAYS_SAMPLED = ("1f408", "1f415", "1f3e0", "1f34e", "1f6b2")


class DemoPack:
    """Emoji concepts, each with six drawings and a name in many languages.

    A concept is a code point in lower-case hexadecimal, and a language is a BCP 47 code.
    A concept or language that the pack does not hold raises `KeyError`.

    >>> DemoPack().name("1f408", "id")
    'kucing'
    """

    languages: tuple[str, ...]

    def __init__(self) -> None:
        # Read whole, so that callers have no file to close.
        content = resources.files("ingest.demo").joinpath("pack.zip").read_bytes()
        self._archive = zipfile.ZipFile(io.BytesIO(content))
        concepts: list[str] = json.loads(self._archive.read("concepts.json"))
        self._positions = {concept: position for position, concept in enumerate(concepts)}
        self._names: dict[str, list[str | None]] = {}
        members = (member for member in self._archive.namelist() if member.startswith("names/"))
        self.languages = tuple(sorted(PurePosixPath(member).stem for member in members))

    def concepts(self, full: bool) -> list[str]:
        """Every concept, or a fixed sample of them, in code point order."""
        if full:
            return list(self._positions)
        sample = sorted(self._positions, key=_sampling_order)[:SAMPLE_SIZE]
        return sorted(sample, key=self._positions.__getitem__)

    def name(self, concept: str, language: str) -> str | None:
        """The concept's name, or None where CLDR has none in this language."""
        self._require(concept, language)
        if language not in self._names:
            self._names[language] = json.loads(self._archive.read(f"names/{language}.json"))
        return self._names[language][self._positions[concept]]

    def pictures(self, concept: str, language: str) -> list[tuple[str, bytes]]:
        """The origin label and WebP file of each drawing that this language is given."""
        self._require(concept, language)
        styles = ENGLISH_STYLES if language == "en" else OTHER_STYLES
        members = (f"{style}/{concept}.webp" for style in styles)
        return [(f"demo:{member}", self._archive.read(member)) for member in members]

    def _require(self, concept: str, language: str) -> None:
        if concept not in self._positions:
            raise KeyError(f"The demo pack has no concept {concept!r}.")
        if language not in self.languages:
            raise KeyError(f"The demo pack has no language {language!r}.")


def _sampling_order(concept: str) -> tuple[bool, bytes]:
    # A hash knows nothing of which concepts a model gets right.
    return concept not in ALWAYS_SAMPLED, hashlib.sha256(concept.encode()).digest()
