"""LIFT 0.13, the version that FieldWorks and WeSay exchange. Pictures go in a folder beside it."""

from pathlib import Path
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from engine.export.book import Article, Book, printable
from index_config.outputs import check_picture_folder, writing

PICTURES = "pictures"


def write(book: Book, path: Path) -> None:
    folder, pictures = path.with_name(PICTURES), book.pictures
    if pictures:
        check_picture_folder(folder)
    with writing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<lift version="0.13" producer="Pictolex">\n')
        file.writelines(f"{tostring(_entry(book, each), 'unicode')}\n" for each in book.articles)
        file.write("</lift>\n")
        for name, jpeg in pictures.items():
            if not (folder / name).is_file() or (folder / name).read_bytes() != jpeg:
                with writing(folder / name) as picture:
                    picture.write_bytes(jpeg)


def _entry(book: Book, article: Article) -> Element:
    # The same word always gets the same ids, so that a second import merges with the first.
    guid = uuid5(NAMESPACE_URL, f"pictolex:{book.source}:{article.word}")
    entry = Element("entry", id=str(guid), guid=str(guid))
    _text(SubElement(entry, "lexical-unit"), "form", book.source, article.word)
    for order, each in enumerate(article.entries):
        sense_id = uuid5(guid, f"{book.target}:{each.translation}")
        sense = SubElement(entry, "sense", id=str(sense_id), order=str(order))
        _text(sense, "gloss", book.target, each.translation)
        note = f"Found by pictures with confidence {each.confidence:.2f}. Not reviewed."
        if each.doubtful:
            note = f"Doubtful. {note}"
            SubElement(sense, "trait", name="status", value="Tentative")
        _text(
            SubElement(sense, "note"),
            "form",
            "en",
            "Accepted in review." if each.accepted else note,
        )
        if order == 0 and (picture := article.picture):
            illustration = SubElement(sense, "illustration", href=picture.file_name)
            _text(SubElement(illustration, "label"), "form", "en", picture.credit)
    indent(entry)
    return entry


def _text(parent: Element, tag: str, lang: str, text: str) -> None:
    SubElement(SubElement(parent, tag, lang=lang), "text").text = printable(text)
