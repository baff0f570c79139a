"""A few of the demo's drawings as ordinary files, laid out as users keep their own."""

from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from engine.files.write_rows import Format, write_rows
from index_config.errors import InputError
from index_config.layout import File
from index_config.outputs import writing
from ingest.demo.pack import DemoPack
from ingest.sources.demo import CREDITS

# Cow, horse, dog, pig, fish, house, bread, key, hammer, candle, spoon and carrot.
_PICTURED = (
    *("1f404", "1f40e", "1f415", "1f416", "1f41f", "1f3e0"),
    *("1f35e", "1f511", "1f528", "1f56f", "1f944", "1f955"),
)
_GLOSSED, _WITHOUT_PHOTO, _PHOTOS_A_WORD = ("1f404", "1f3e0"), "1f32b", 2
# The animals from rat to boar, which are drawn much alike.
_CORPUS = tuple(f"{point:x}" for point in range(0x1F400, 0x1F418))
_HEADINGS = "Headword", "Gloss", "Part of speech", "Photo", "Author", "Licence"


def write_samples(folder: File) -> int:
    """Fill a new or empty folder with the walk-throughs' files, and return how many there are."""
    root, pack = Path(folder), DemoPack()
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise InputError(f"{root} is already in use: name a new or empty folder for the samples.")
    files = dict(_files(pack))
    for name, content in files.items():
        with writing(root / name) as scratch:
            scratch.write_bytes(content)
    write_rows(root / "gaelic.csv", Format.CSV, dict.fromkeys(_HEADINGS, str), _sheet(pack))
    return len(files) + 1


def _files(pack: DemoPack) -> Iterator[tuple[str, bytes]]:
    for concept in _PICTURED:
        yield from ((f"photos/{name}", data) for name, _, data in _photos(pack, concept))
    for language in ("en", "id"):
        for concept in _CORPUS:
            for origin, data in pack.pictures(concept, language):
                word = pack.name(concept, language)
                yield f"corpus/{language}/{word}/{_style(origin)}.webp", data
    pairs = (f"{pack.name(concept, 'id')}\t{pack.name(concept, 'en')}\n" for concept in _CORPUS)
    yield "dict.id", "".join(pairs).encode()
    shipped = resources.files("ingest.demo")
    yield "CREDITS.md", shipped.joinpath("CREDITS.md").read_bytes()
    for licence in shipped.joinpath("licenses").iterdir():
        yield f"licenses/{licence.name}", licence.read_bytes()


def _photos(pack: DemoPack, concept: str) -> Iterator[tuple[str, str, bytes]]:
    """Each drawing's file name, art style and content."""
    for number, (origin, data) in enumerate(pack.pictures(concept, "gd")[:_PHOTOS_A_WORD], 1):
        copy = f" ({number})" if number > 1 else ""
        yield f"{pack.name(concept, 'gd')}{copy}.webp", _style(origin), data


def _sheet(pack: DemoPack) -> Iterator[tuple[str | None, ...]]:
    for concept in _PICTURED:
        names, styles, _ = zip(*_photos(pack, concept), strict=True)
        yield (
            pack.name(concept, "gd"),
            pack.name(concept, "en") if concept in _GLOSSED else "",
            "noun",
            "; ".join(names),
            " or ".join(CREDITS[style].author for style in styles),
            " or ".join(CREDITS[style].licence for style in styles),
        )
    yield pack.name(_WITHOUT_PHOTO, "gd"), pack.name(_WITHOUT_PHOTO, "en"), "noun", "", "", ""


def _style(origin: str) -> str:
    return origin.removeprefix("demo:").partition("/")[0]
