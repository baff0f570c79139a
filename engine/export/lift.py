"""LIFT 0.13, the version that FieldWorks and WeSay exchange. Pictures go in a folder beside it."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.export.book import LOOSE_PICTURE_SCALE, Article, Book, BookSense, printable
from index_config.outputs import check_picture_folder, writing

PICTURES = "pictures"


def write(book: Book, path: Path) -> None:
    folder = path.with_name(PICTURES)
    if book.pictures:
        check_picture_folder(folder)
    with writing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<lift version="0.13" producer="Pictolex">\n')
        file.writelines(f"{tostring(_entry(book, each), 'unicode')}\n" for each in book.articles)
        file.write("</lift>\n")
        for name, jpeg in book.picture_files(LOOSE_PICTURE_SCALE):
            if not (folder / name).is_file() or (folder / name).read_bytes() != jpeg:
                with writing(folder / name) as picture:
                    picture.write_bytes(jpeg)


def _entry(book: Book, article: Article) -> Element:
    guid = book.ids.entry(article.word)
    entry = Element("entry", id=guid, guid=guid)
    _text(SubElement(entry, "lexical-unit"), "form", book.source.code, article.word)
    entry.extend([_sense(book, each) for each in article.senses])
    indent(entry)
    return entry


def _sense(book: Book, own: BookSense) -> Element:
    first, target = own.first, book.target.code
    sense = Element("sense", id=book.ids.sense(first), order=str(first.sense - 1))
    if first.part_of_speech:
        SubElement(sense, "grammatical-info", value=printable(first.part_of_speech))
    # SIL's parser joins the glosses of one language with semicolons.
    for each in own.entries:
        _text(sense, "gloss", target, each.translation)
    if any(each.doubtful for each in own.entries):
        SubElement(sense, "trait", name="status", value="Tentative")
    _text(SubElement(sense, "note"), "form", "en", _provenance(own))
    if own.label:
        _text(SubElement(sense, "note", type="semantics"), "form", target, own.label)
    if own.picture:
        illustration = SubElement(sense, "illustration", href=own.picture.file_name)
        if credit := own.picture.credit:
            _text(SubElement(illustration, "label"), "form", "en", str(credit))
    return sense


def _provenance(sense: BookSense) -> str:
    notes = (
        f"{each.translation}: " * (len(sense.entries) > 1)
        + "Doubtful. " * each.doubtful
        + ("Chosen from a list of words by its pictures" if each.gloss else "Found by pictures")
        + f" with confidence {each.confidence:.2f}. Not reviewed."
        for each in sense.guesses
    )
    return " ".join(notes) or "Accepted in review."


def _text(parent: Element, tag: str, lang: str, text: str) -> None:
    SubElement(SubElement(parent, tag, lang=lang), "text").text = printable(text)
