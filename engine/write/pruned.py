"""The pictures that review has taken out of a language's words, and that stay out."""

from engine.review.log import PICTURES, Log
from engine.review.standing import standings
from engine.store.points import hash_list
from engine.write.writer import Writer


def pruned_pictures(writer: Writer, language: str) -> set[tuple[str, bytes]]:
    """Each (word, content hash) that stands judged bad and is no longer indexed."""
    reviews = Log(writer.backend.records).read(language, PICTURES) if writer.manifest else []
    bad = {word: each.bad for word, each in standings(reviews).items() if each.bad}
    catalogue = writer.backend.catalogue(language) if bad else None
    pruned = set()
    for word, hashes in bad.items():
        indexed = []
        if catalogue and word in catalogue.slots:
            indexed = hash_list(catalogue.hashes(catalogue.slots[word]))
        pruned |= {(word, image) for image in map(bytes.fromhex, hashes) if image not in indexed}
    return pruned
