"""Copying into an index that has been edited since. The pictures are synthetic."""

import pytest

from engine import Index
from engine.entries.prints import Prints
from engine.store.ledger import ledgers
from index_config.errors import DamageError
from ingest import Folder
from tests.support import picture, write_folder


@pytest.fixture
def folder(index, tmp_path):
    folder = write_folder(tmp_path / "pictures", {"anjing": [1, 2], "kucing": [3]})
    index.ingest(Folder(folder), "id", model="colour")
    return folder


def test_what_was_pruned_there_stays_out_and_what_is_kept_is_counted(index, folder, server_url):
    bad = index.entries("kucing", "id")[0].images[0].content_hash
    index.judge_picture("kucing", bad, "id", good=False)
    assert [(each.added, each.pruned, each.others) for each in index.copy(server_url)] == [
        (3, 0, 0)
    ]
    with Index(server_url) as there:
        there.prune("id", there.rejected_pictures("id"))
    (folder / "anjing/1.png").write_bytes(picture(11))
    index.ingest(Folder(folder), "id")
    assert [(each.added, each.pruned, each.others) for each in index.copy(server_url)] == [
        (1, 1, 1)
    ]
    with Index(server_url) as there:
        assert there.words("id") == ["anjing"]
        assert {each.word for each in there.items("id")} == {"anjing"}


def test_zeros_within_a_long_record_are_found_and_not_copied(index, folder, tmp_path):
    records = index._records
    (ledger,) = ledgers(records, "id")
    stored = records.get(ledger._topic, ["anjing"])["anjing"]
    records.put(ledger._topic, {"anjing": stored[:-40] + bytes(40)})
    Prints(records).put("ab", b"\xff\xd8" + bytes(4096))
    for verb in (lambda: index.copy(tmp_path / "copy"), lambda: index.ingest(Folder(folder), "id")):
        with pytest.raises(DamageError):
            verb()
    assert [(each.problem[:4], each.repaired) for each in index.check().findings] == [
        ("2 of", False)
    ]
    assert index.check(accept_loss=True).ok
    assert index.ingest(Folder(folder), "id").already_indexed == 3
    assert records.get(ledger._topic, ["anjing"])["anjing"] == stored
