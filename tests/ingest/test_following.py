"""Ingesting again follows the user's edits. The pictures are synthetic."""

import random
import shutil
from pathlib import Path

import numpy as np
import pytest

from engine import Index
from engine.store.ledger import TOPICS, source_paths
from engine.write import removal
from index_config.errors import InputError
from index_config.schema import content_hash
from ingest import (
    Credit,
    Folder,
    Mmid,
    Options,
    Record,
    Source,
    Table,
    Unusable,
    Vectors,
    following,
)
from tests.support import ENGLISH, INDONESIAN, picture, write_folder, write_vectors
from tests.support.server import Reply

SYNC = Options(sync=True)
SEEDS = {content_hash(picture(seed)).hex(): seed for seed in range(60)}


def ingest(index, source, lang="id"):
    return index.ingest(source, lang, model="colour")


def held(index, lang="id"):
    """Each word's pictures, best first, as seeds."""
    return {
        word: [SEEDS[each.content_hash] for each in index.entries(word, lang)[0].images]
        for word in index.words(lang)
    }


def assert_mirrors(index, folder):
    """The index is what the folder's files say, by a reading of them that shares no code."""
    images, items = set(), set()
    for word in folder.iterdir():
        seen = set()
        for rank, file in enumerate(sorted(word.iterdir()), start=1):
            key = content_hash(file.read_bytes()).hex()
            items.add((word.name, str(file), key, "duplicate" if key in seen else "stored", rank))
            images |= set() if key in seen else {(word.name, str(file), key, rank)}
            seen.add(key)
    assert images == {
        (word, each.origin, each.content_hash, each.rank)
        for word in index.words("id")
        for each in index.entries(word, "id")[0].images
    }
    assert items == {
        (each.word, each.origin, each.content_hash, each.status, each.rank)
        for each in index.items("id")
    }


def credits(index, word):
    return [(each.licence, each.author) for each in index.pictures([word], "id")]


def table(path, *rows, header="word,image,licence,author"):
    path.write_text("\n".join([header, *rows]))
    return path


def forget_sources(index):
    """As format 1, which recorded none."""
    for topic in index._records.topics():
        if topic.startswith(TOPICS):
            index._records.delete(topic, list(index._records.scan(topic)))


@pytest.fixture
def folder(tmp_path):
    return write_folder(tmp_path / "pictures", {"anjing": [1, 2, 3], "kucing": [4, 5]})


def test_a_changed_file_replaces_the_old_and_what_left_goes_only_under_sync(either, folder):
    ingest(either, Folder(folder))
    old = either.entries("anjing", "id")[0].images[0]
    (folder / "anjing/1.png").write_bytes(picture(11))
    (folder / "anjing/3.png").unlink()
    shutil.rmtree(folder / "kucing")
    summary = ingest(either, Folder(folder))
    assert held(either) == {"anjing": [11, 2, 3], "kucing": [4, 5]}
    assert (summary.replaced, summary.left, summary.removed) == (1, 3, 0)
    assert summary.left_words == ("kucing",)
    assert summary.departures[0].origin == str(folder / "anjing/3.png")
    assert either.thumbnail(old) is None

    summary = ingest(either, Folder(folder, SYNC))
    assert (summary.replaced, summary.left, summary.removed, summary.unclaimed) == (0, 3, 3, 0)
    assert_mirrors(either, folder)
    assert source_paths(either._records) == [str(folder)]


def test_any_run_of_edits_ends_as_a_first_ingest_would(remote, tmp_path):
    chance = random.Random(0)
    folder = write_folder(tmp_path / "0", {word: range(1, 6) for word in ("a", "b", "c")})
    ingest(remote, Folder(folder))
    for step in range(1, 16):
        for _ in range(3):
            one, other = chance.sample(sorted(folder.glob("*/*")), 2)
            new = folder / chance.choice("abc") / f"{chance.randrange(1, 10)}.png"
            first, second = one.read_bytes(), other.read_bytes()
            edit = chance.choice(["write", "write", "delete", "rename", "copy", "swap"])
            if edit == "swap":
                one.write_bytes(second)
                other.write_bytes(first)
                continue
            if edit in ("delete", "rename") and len(list(one.parent.iterdir())) > 1:
                one.unlink()
            if edit != "delete":
                new.write_bytes(picture(chance.randrange(12)) if edit == "write" else first)
        if step % 5 == 0:
            folder = folder.rename(tmp_path / str(step))
        summary = ingest(remote, Folder(folder, Options(sync=step % 3 != 1)))
        if summary.unsynced:
            # The run that finds a move only reports what has left.
            assert summary.moved_from
            assert ingest(remote, Folder(folder, SYNC)).removed == summary.left
        if step % 3 != 1:
            assert_mirrors(remote, folder)


def test_a_rename_a_swap_and_a_move_lose_nothing_and_embed_nothing(index, folder):
    ingest(index, Folder(folder))
    (folder / "anjing/1.png").rename(folder / "anjing/9.png")
    (folder / "kucing/4.png").write_bytes(picture(5))
    (folder / "kucing/5.png").write_bytes(picture(4))
    summary = ingest(index, Folder(folder))
    assert (summary.added, summary.replaced, summary.left, summary.updated) == (0, 0, 0, 5)
    assert_mirrors(index, folder)

    moved = folder.rename(folder.with_name("elsewhere"))
    (moved / "anjing/2.png").write_bytes(picture(12))
    summary = ingest(index, Folder(moved))
    assert (summary.moved_from, summary.embedded, summary.replaced) == (str(folder), 1, 1)
    assert_mirrors(index, moved)
    assert index.check().findings == ()


def test_an_unchanged_source_changes_and_examines_nothing(remote, folder, monkeypatch):
    shutil.copy(folder / "anjing/1.png", folder / "anjing/copy.png")
    (folder / "anjing/notes.txt").write_text("no picture")
    ingest(remote, Folder(folder))
    monkeypatch.setattr(following, "Editor", None)
    summary = ingest(remote, Folder(folder, SYNC))
    assert (summary.added, summary.updated, summary.left, summary.unsynced) == (0, 0, 0, None)


def test_a_corrected_credit_and_rank_are_what_is_published(either, folder, tmp_path, monkeypatch):
    one, two = "anjing,pictures/anjing/1.png", "anjing,pictures/anjing/2.png"
    file = table(tmp_path / "t.csv", f"{one},CC0,Ani", f"{two},CC0,Ani")
    ingest(either, Table(file))
    table(file, f"{two},,", f"{one},CC BY 4.0,Budi")
    # On a server, another machine makes the correction.
    monkeypatch.setenv("PICTOLEX_CACHE", str(tmp_path / "another"))
    with Index(either.place) as another:
        assert ingest(another, Table(file)).updated == 2
    assert held(either) == {"anjing": [2, 1]}
    assert credits(either, "anjing") == [("", ""), ("CC BY 4.0", "Budi")]
    ingest(either, Folder(folder))
    assert credits(either, "anjing")[0] == ("CC BY 4.0", "Budi")


def test_sync_leaves_what_another_source_gave(remote, folder, tmp_path):
    other = write_folder(tmp_path / "other", {"anjing": [2, 7], "ayam": [8]})
    rows = table(tmp_path / "t.csv", "kucing,pictures/kucing/4.png", "hewan,pictures/anjing/1.png")
    for source in (Folder(folder), Folder(other), Table(rows)):
        ingest(remote, source)
    shutil.rmtree(folder / "kucing")
    (folder / "anjing/2.png").unlink()
    (folder / "anjing/3.png").write_bytes(picture(13))
    assert ingest(remote, Folder(folder, SYNC)).removed == 1
    expected = {"anjing": {1, 2, 7, 13}, "ayam": {8}, "hewan": {1}, "kucing": {4}}
    assert {word: set(seeds) for word, seeds in held(remote).items()} == expected
    origins = {each.origin for each in remote.entries("anjing", "id")[0].images}
    assert str(other / "anjing/2.png") in origins

    (other / "anjing/2.png").unlink()
    assert ingest(remote, Folder(other, SYNC)).removed == 1
    assert 2 not in held(remote)["anjing"]


def test_a_source_that_is_out_of_reach_is_not_taken_for_one_that_moved(remote, folder, tmp_path):
    best = write_folder(tmp_path / "best", {"anjing": [1, 2], "kucing": [4, 5]})
    for path in (folder, best):
        ingest(remote, Folder(path))
    shutil.rmtree(folder)
    (best / "kucing/5.png").unlink()
    summary = ingest(remote, Folder(best, SYNC))
    assert (summary.moved_from, held(remote)) == (None, {"anjing": [1, 2, 3], "kucing": [4, 5]})


def test_sync_reports_what_an_inferred_move_would_cost_before_removing_it(remote, folder, tmp_path):
    ingest(remote, Folder(folder))
    folder.rename(tmp_path / "unmounted")
    best = write_folder(tmp_path / "best", {"anjing": [1, 2, 3]})
    summary = ingest(remote, Folder(best, SYNC))
    assert (summary.left_words, summary.removed) == (("kucing",), 0)
    assert str(folder) in summary.unsynced
    assert held(remote) == {"anjing": [1, 2, 3], "kucing": [4, 5]}
    assert ingest(remote, Folder(best, SYNC)).removed == 2
    assert_mirrors(remote, best)


def test_a_broken_link_spares_its_word(remote, folder, tmp_path):
    (folder / "kucing").rename(tmp_path / "drive")
    (folder / "kucing").symlink_to(tmp_path / "drive")
    ingest(remote, Folder(folder))
    shutil.rmtree(tmp_path / "drive")
    summary = ingest(remote, Folder(folder, SYNC))
    assert (summary.spared_words, held(remote)["kucing"]) == (("kucing",), [4, 5])


def test_a_corrected_page_is_judged_again(remote, server, tmp_path):
    server.routes |= {"/1": picture(1), "/en": ENGLISH.encode(), "/id": INDONESIAN.encode()}
    for page, added in (("en", 0), ("id", 1)):
        row = f"kucing,{server.url}/1,{server.url}/{page}"
        file = table(tmp_path / "t.csv", row, header="word,image,page_url")
        assert ingest(remote, Table(file)).added == added


def test_a_file_that_two_sources_name_changes_for_both(remote, folder, tmp_path):
    ingest(remote, Table(table(tmp_path / "t.csv", "kucing,pictures/kucing/4.png")))
    ingest(remote, Folder(folder))
    (folder / "kucing/4.png").write_bytes(picture(14))
    ingest(remote, Folder(folder))
    assert held(remote)["kucing"] == [14, 5]


def test_sync_removes_nothing_unless_the_whole_source_was_read(remote, folder, monkeypatch):
    ingest(remote, Folder(folder))
    before, listing = held(remote), Path.iterdir
    (folder / "anjing/3.png").unlink()
    for options in ({"shard": "1/2"}, {"shard": "2/2"}, {"retry_failed": True}):
        assert ingest(remote, Folder(folder, Options(sync=True, **options))).unsynced
    assert ingest(remote, Folder(folder, Options(max_images=1))).left == 1

    def refusing(path):
        if path.name == "kucing":
            raise PermissionError(13, "Permission denied")
        return listing(path)

    with monkeypatch.context() as patched:
        patched.setattr(Path, "iterdir", refusing)
        summary = ingest(remote, Folder(folder, SYNC))
    assert "unreadable folder" in summary.unsynced
    assert (summary.left, len(summary.unread)) == (0, 1)
    for word in before:
        shutil.rmtree(folder / word)
    with pytest.raises(InputError, match="holds nothing"):
        ingest(remote, Folder(folder, SYNC))
    assert held(remote) == before


def test_sync_waits_out_a_network_failure(remote, server, tmp_path):
    server.routes |= {"/1": picture(1), "/2": picture(2), "/new": Reply(status=501)}
    file = table(tmp_path / "t.csv", f"a,{server.url}/1", f"b,{server.url}/2")
    ingest(remote, Table(file))
    table(file, f"a,{server.url}/1", f"b,{server.url}/new")
    assert "HTTP 501" in ingest(remote, Table(file, options=SYNC)).unsynced
    assert held(remote) == {"a": [1], "b": [2]}
    server.routes["/new"] = picture(3)
    assert ingest(remote, Table(file, options=SYNC)).removed == 1
    assert held(remote) == {"a": [1], "b": [3]}


@pytest.mark.parametrize(
    ("module", "step"),
    [
        (following.Following, "finish"),
        (following, "repointed"),
        (following, "remove_pairs"),
        (removal, "release"),
    ],
)
def test_an_interrupted_run_is_finished_by_the_next(remote, folder, monkeypatch, module, step):
    def interrupt(*_):
        raise KeyboardInterrupt

    ingest(remote, Folder(folder))
    (folder / "anjing/1.png").write_bytes(picture(11))
    (folder / "anjing/2.png").rename(folder / "anjing/7.png")
    (folder / "kucing/4.png").unlink()
    write_folder(folder, {"ayam": [20]})
    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(module, step, interrupt)
        ingest(remote, Folder(folder, SYNC))
    assert {2, 3, 11} <= set(held(remote)["anjing"])
    shutil.rmtree(folder / "ayam")
    ingest(remote, Folder(folder, SYNC))
    assert_mirrors(remote, folder)


def test_items_that_record_no_source_are_claimed_only_by_their_own(remote, folder, tmp_path):
    write_folder(tmp_path / "other", {"anjing": [2, 9]})
    ingest(remote, Folder(tmp_path / "other"))
    ingest(remote, Folder(folder))
    ingest(remote, Table(table(tmp_path / "t.csv", "hewan,pictures/kucing/4.png")))
    forget_sources(remote)
    (folder / "anjing/1.png").write_bytes(picture(11))
    shutil.rmtree(folder / "kucing")
    summary = ingest(remote, Folder(folder))
    assert (summary.replaced, summary.left, summary.left_words) == (1, 2, ("kucing",))
    (folder / "anjing/2.png").unlink()
    summary = ingest(remote, Folder(folder, SYNC))
    assert (summary.removed, summary.unclaimed) == (2, 3)
    assert {word: set(seeds) for word, seeds in held(remote).items()} == {
        "anjing": {11, 2, 3, 9},
        "hewan": {4},
    }


def test_a_folder_that_moved_before_sources_were_recorded(remote, folder):
    ingest(remote, Folder(folder))
    forget_sources(remote)
    moved = folder.rename(folder.with_name("elsewhere"))
    ingest(remote, Folder(moved))
    assert_mirrors(remote, moved)


def test_a_pruned_picture_stays_out_of_its_word_until_the_verdict_is_undone(either, folder):
    write_folder(folder, {"hewan": [1]})
    ingest(either, Folder(folder))
    verdict = either.judge_picture("anjing", content_hash(picture(1)).hex(), "id", good=False)
    assert ingest(either, Folder(folder)).skipped == {}
    either.remove_pictures("id", either.rejected_pictures("id"))
    (folder / "anjing/1.png").rename(folder / "anjing/0.png")
    assert ingest(either, Folder(folder)).skipped == {"judged bad in review": 1}
    assert (held(either)["anjing"], held(either)["hewan"]) == ([2, 3], [1])
    assert [each.origin for each in either.items("id", "pruned")] == [str(folder / "anjing/0.png")]
    either.undo_review(verdict.id)
    ingest(either, Folder(folder))
    assert_mirrors(either, folder)


def test_a_changed_vector_is_replaced_and_a_deleted_row_has_left(remote, tmp_path):
    def again(words, **options):
        file = write_vectors(tmp_path / "v.parquet", words)
        summary = remote.ingest(Vectors(file, Options(**options)), "id", model="synthetic")
        return summary.replaced, summary.left, remote.info().languages["id"].images

    a, b, c, d, e = np.eye(5)
    assert again({"x": [a, b, c], "y": [d]}) == (0, 0, 4)
    assert again({"x": [a, b, c], "y": [e]}) == (1, 0, 4)
    assert again({"x": [b, c], "y": [e]}) == (0, 1, 4)
    assert again({"x": [b, c], "y": [e]}, sync=True) == (0, 1, 3)


def test_words_that_an_mmid_run_passes_over_have_not_left(remote, tmp_path):
    package = write_folder(tmp_path / "package", {"0": [1, 2], "1": [3]})
    for number, word in enumerate(("ışık", "kedi")):
        (package / str(number) / "word.txt").write_text(word, "utf-8")
    ingest(remote, Mmid(package), "tr")
    (package / "0/2.png").unlink()
    assert ingest(remote, Mmid(package, words=["Işık"], options=SYNC), "tr").removed == 1
    assert held(remote, "tr") == {"ışık": [1], "kedi": [3]}


class Album(Source):
    """A user's own source, which needs only the names that `ingest` exports."""

    def __init__(self, seeds, options):
        self.seeds, self.options = seeds, options

    def records(self, run):
        for word, seed in self.seeds.items():
            content = Unusable("no photograph yet") if seed is None else picture(seed)
            yield Record(word, f"album:{word}", content, credit=Credit(author=run.language))


def test_a_users_own_source_is_followed_and_needs_a_name_to_sync(remote):
    first = ingest(remote, Album({"a": 1, "b": 2, "c": None}, Options()))
    assert first.skipped == {"no photograph yet": 1}
    second = ingest(remote, Album({"a": 3}, Options()))
    assert (second.replaced, second.left, held(remote)) == (1, 0, {"a": [3], "b": [2]})
    assert credits(remote, "a") == [("", "id")]
    with pytest.raises(InputError, match="`source_name`"):
        ingest(remote, Album({"a": 3}, SYNC))
    named = Options(sync=True, source_name="birds")
    ingest(remote, Album({"d": 4, "e": 5}, named))
    ingest(remote, Album({"d": 4}, named))
    assert remote.words("id") == ["a", "b", "d"]


def test_removing_a_language_leaves_nothing_of_its_pairs_or_sources(either):
    for code in ("en", "fr", "id"):
        words = {f"{code}{n}": row for n, row in enumerate(np.eye(4) + 0.1)}
        either.ingest(Vectors(words), code, model="synthetic")
    for pair in (("id", "en"), ("fr", "id"), ("fr", "en")):
        either.combine(*pair, weights=[1, 0.25])
        either.translate(f"{pair[0]}0", *pair, method="calibrated")
    documents = either._documents
    assert documents.version("languages/en/calibration-id.npz")
    either.remove_language("id")
    assert [name for name in documents.names() if "models/" in name] == [
        "models/combined.fr.en.npz"
    ]
    assert not documents.version("languages/en/calibration-id.npz")
    assert not documents.version("languages/id/calibration-fr.npz")
    assert documents.version("languages/en/calibration-fr.npz")
    assert not [topic for topic in either._records.topics() if "id" in topic.split()]
