"""Giving a word another spelling, with all that it has and no new embedding.

The plan is stored first, and each step copies before it deletes. If it is cut short, the next
writer carries it out.
"""

import json
from contextlib import closing
from dataclasses import replace

import numpy as np

from engine.entries.respellings import Respellings
from engine.entries.store import Entries, StoredEntry
from engine.review.log import Log
from engine.store.ledger import ledgers
from engine.store.points import Points, hash_list, hex_list, texts
from engine.store.sentences import Sentences
from engine.store.statuses import Removed
from engine.write.writer import Writer
from index_config.schema import point_id

PLANS = "renaming"


def rename(writer: Writer, code: str, old: str, new: str) -> None:
    """`new` must be no entry yet."""
    writer.backend.records.put(PLANS, {_key(code, old): json.dumps([code, old, new]).encode()})
    _carry_out(writer, code, old, new)


def finish_renaming(writer: Writer) -> None:
    for plan in writer.backend.records.scan(PLANS).values():
        code, old, new = json.loads(plan)
        if code in writer.backend.language_codes():
            writer.repair(code)
        _carry_out(writer, code, old, new)


def _carry_out(writer: Writer, code: str, old: str, new: str) -> None:
    """Every step may be repeated."""
    records = writer.backend.records
    Respellings(records, code).note(old, new)
    _move_pictures(writer, code, old, new)
    for ledger in ledgers(records, code):
        if page := ledger.read([old]).get(old):
            ledger.write({new: page, old: replace(page, data=b"")})
    entries = Entries(records, code)
    stored = entries.read([old, new])
    if entry := stored.get(old) or stored.get(new):
        entries.write({new: entry.restored(), old: StoredEntry(senses=())})
    Log(records).respell(code, old, new)
    records.delete(PLANS, [_key(code, old)])


def _move_pictures(writer: Writer, code: str, old: str, new: str) -> None:
    catalogue = writer.backend.catalogue(code)
    if catalogue is None:
        return
    if old in catalogue.slots:
        points = Points.join(list(catalogue.points(np.array([catalogue.slots[old]]))))
        # On a server, a credit may be known only from another worker.
        found = (writer.items.find(code, old, origin) for origin in points.origins)
        items = [*writer.items.each(code, old), *filter(None, found)]
        writer.items.record(code, [replace(each, word=new) for each in items])
        with closing(Sentences(writer.backend.layout.language(code).sentences)) as stored:
            rows = [(new, *row[1:]) for page in stored.pages() for row in page if row[0] == old]
        hashes = hash_list(points.hashes)
        ids = np.array([point_id(new, image) for image in hashes], np.uint64)
        with writer.language(code) as changes:
            changes.add(replace(points, ids=ids, words=texts([new] * len(points))))
            changes.add_sentences(rows)
            changes.delete([(old, image) for image in hashes])
        catalogue = writer.backend.catalogue(code)
    moved: list[Removed] = []
    if catalogue and new in catalogue.slots:
        for points in catalogue.points(np.array([catalogue.slots[new]])):
            moved += map(Removed, [old] * len(points), hex_list(points.hashes), points.origins)
    writer.items.discard(code, moved, [old])


def _key(code: str, word: str) -> str:
    return json.dumps([code, word])
