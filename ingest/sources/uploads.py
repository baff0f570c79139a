"""Pictures that come as bytes, such as a browser's uploads, and words that are added by hand."""

import secrets
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from engine.embed.images.decode import decode_image, read_image_file
from engine.embed.images.printing import print_copy
from engine.entries.prints import PRINT_SIDE, Prints
from engine.entries.store import Entries, StoredEntry, StoredSense, sense_id
from engine.entries.text import one_line
from engine.pack.catalogue import Catalogue
from engine.review.log import Log
from engine.store.points import hex_list
from engine.write.writer import Writer
from index_config.errors import InputError, UnreadableImageError
from index_config.schema import content_hash
from index_config.words import storable
from ingest.archives import is_picture_name
from ingest.litter import is_litter
from ingest.names import UNNAMED, sort_files
from ingest.pipeline import Source
from ingest.record import NO_CREDIT, Credit, Record, Unusable, content_origin
from ingest.run import Run
from ingest.starting import start_index
from ingest.summary import IngestSummary


@dataclass(frozen=True)
class Upload:
    """A file's name, and its bytes or a scratch file that holds them."""

    name: str
    data: bytes | Path
    credit: Credit = NO_CREDIT

    @property
    def parts(self) -> list[str]:
        return [part for part in storable(self.name).replace("\\", "/").split("/") if part] or [""]

    def read(self) -> bytes:
        return read_image_file(self.data) if isinstance(self.data, Path) else self.data


class Uploads(Source):
    """A folder's files, named from inside it: `cù.jpg` and `cù (2).jpg`, or `cù/1.jpg`.

    It may come in several batches. With `word`, all are pictures of that word. The index keeps a
    copy of each picture at print size.
    """

    def __init__(self, files: Iterable[Upload], word: str | None = None) -> None:
        self._files = [each for each in files if word or not any(map(is_litter, each.parts))]
        self._word = word
        self.follows_renames = word is None

    def __str__(self) -> str:
        return "The upload"

    def survey(self, run: Run, model: str) -> int | None:
        return sum(max(1, len(words)) for _, words in self._named(run))

    def records(self, run: Run) -> Iterator[Record]:
        catalogue = _catalogue(run.writer, run.language)
        ranks: Counter[str] = Counter()
        for file, words in self._named(run):
            origin = f"upload:{file.parts[-1]}"
            if not words:
                cause = UNNAMED if is_picture_name(origin) else "not an image"
                yield Record("", origin, Unusable(cause))
            for word in words:
                if word not in ranks and catalogue and word in catalogue.slots:
                    ranks[word] = int(catalogue.sizes[catalogue.slots[word]])
                ranks[word] += 1
                try:
                    data = file.read()
                except UnreadableImageError as error:
                    yield Record(word, origin, Unusable(error.cause))
                    continue
                # A phone calls every photograph image.jpg.
                own = content_origin(origin, content_hash(data))
                yield Record(word, own, data, ranks[word], credit=file.credit)

    def feed(self, writer: Writer, language: str, model: str | None) -> IngestSummary:
        summary = super().feed(writer, language, model)
        prints = Prints(writer.backend.records)
        catalogue = _catalogue(writer, language)
        for done, file in enumerate(self._files, start=1):
            with suppress(UnreadableImageError):
                image = content_hash(data := file.read())
                if catalogue and catalogue.holders([image])[1] and not prints.get(image.hex()):
                    prints.put(image.hex(), print_copy(data, PRINT_SIDE))
            writer.progress("Keeping copies for print", done, len(self._files))
        return summary

    def _named(self, run: Run) -> list[tuple[Upload, list[str]]]:
        if self._word:
            return [(file, [self._word]) for file in self._files]
        catalogue = _catalogue(run.writer, run.language)
        names = ["/".join(file.parts) for file in self._files]
        words = sort_files(names, catalogue.slots if catalogue else ()).words
        return [(file, words.get(name, [])) for file, name in zip(self._files, names, strict=True)]


@dataclass(frozen=True)
class AddedWord:
    """`sense` is the id of the sense that has the `pictures`, which are content hashes.

    Those that review has pruned from the word stay out, and are counted as `pruned`.
    """

    lang: str
    word: str
    sense: str
    is_new: bool
    pictures: tuple[str, ...]
    pruned: int = 0


@dataclass(frozen=True)
class NewWord:
    """A word or a sense, with any number of pictures. Give it to `Index.ingest`, which makes the
    index if there is none.

    If the word exists, its first sense gets the pictures, unless `sense` is the id of another or
    `new_sense` is set. Sent again with the same `request_id`, it makes no second sense. If any
    picture cannot be read, nothing is added.

    >>> import tempfile
    >>> from engine import Index
    >>> from ingest import NewWord, Upload
    >>> red = Upload("photo.ppm", b"P6 64 64 255 " + bytes((200, 0, 0)) * 64 * 64)
    >>> with tempfile.TemporaryDirectory() as folder, Index(folder, model="colour") as index:
    ...     first = index.ingest(NewWord("dearg", [red], part_of_speech="adj"), "gd")
    ...     second = index.ingest(NewWord("dearg", new_sense=True, part_of_speech="v"), "gd")
    ...     [(s.part_of_speech, len(s.pictures)) for s in index.entry("dearg", "gd").senses]
    [('adj', 1), ('v', 0)]
    """

    word: str
    pictures: Sequence[Upload] = ()
    sense: str | None = None
    new_sense: bool = False
    label: str = ""
    part_of_speech: str = ""
    request_id: str = ""

    def feed(self, writer: Writer, language: str, model: str | None) -> AddedWord:
        word, records = one_line(self.word, "a word"), writer.backend.records
        label = one_line(self.label, "a sense's label", optional=True)
        part_of_speech = one_line(self.part_of_speech, "a part of speech", optional=True)
        if self.sense and self.new_sense:
            raise InputError("Give either `sense` or `new_sense`, not both.")
        images = list(dict.fromkeys(map(_checked, self.pictures)))
        start_index(writer, model)

        entries = Entries(records, language)
        entry = entries.read([word]).get(word, StoredEntry(senses=()))
        pictured = bool(_pictures(writer, language, word))
        judged = any(each.translation for each in Log(records).about(language, [word]))
        is_new = not (pictured or entry.is_listed or (judged and not entry.hidden))
        # A new word's new sense is its only one.
        if entry.senses or not (is_new and self.new_sense):
            entry = entry.restored()
        sense = self._sense(word, entry)
        sense = replace(
            sense, label=label or sense.label, part_of_speech=part_of_speech or sense.part_of_speech
        )
        # Before the pictures, which would otherwise show for a moment in the first sense.
        entries.write({word: entry.with_sense(sense).assigning(images, sense.id)})
        if images:
            Uploads(self.pictures, word).feed(writer, language, model)
        held = tuple(filter(set(_pictures(writer, language, word)).__contains__, images))
        return AddedWord(language, word, sense.id, is_new, held, len(images) - len(held))

    def _sense(self, word: str, entry: StoredEntry) -> StoredSense:
        if self.new_sense:
            own = sense_id(self.request_id or secrets.token_hex())
            return entry.sense(own) or StoredSense(own)
        if not (found := entry.sense(self.sense) if self.sense else entry.senses[0]):
            raise InputError(f'"{word}" has no sense with the id "{self.sense}".')
        return found


def _catalogue(writer: Writer, language: str) -> Catalogue | None:
    return writer.backend.catalogue(language) if writer.manifest else None


def _pictures(writer: Writer, language: str, word: str) -> list[str]:
    held = _catalogue(writer, language)
    return hex_list(held.hashes(held.slots[word])) if held and word in held.slots else []


def _checked(file: Upload) -> str:
    """Its content hash."""
    try:
        decode_image(data := file.read(), 1)
    except UnreadableImageError as error:
        raise InputError(f'Cannot add the picture "{file.parts[-1]}": {error}.') from None
    return content_hash(data).hex()
