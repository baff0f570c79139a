import csv

import pytest

from engine import PictolexError
from engine.files.dictionary import read_dictionary
from ingest.samples import write_samples


def test_the_samples_agree_with_each_other_and_keep_their_credits(tmp_path):
    assert write_samples(str(tmp_path)) == sum(each.is_file() for each in tmp_path.rglob("*"))
    with (tmp_path / "gaelic.csv").open(encoding="utf-8-sig") as sheet:
        rows = [row for row in csv.DictReader(sheet) if row["Photo"]]
    named = {name for row in rows for name in row["Photo"].split("; ")}
    assert named == {each.name for each in (tmp_path / "photos").iterdir()}
    assert all(row["Author"] and row["Licence"] for row in rows)
    columns = zip(*read_dictionary(tmp_path / "dict.id").pairs, strict=True)
    for language, words in zip(("id", "en"), columns, strict=True):
        assert set(words) == {each.name for each in (tmp_path / "corpus" / language).iterdir()}
    assert (tmp_path / "licenses/CC-BY-SA-4.0.txt").is_file()


@pytest.mark.parametrize("name", [".", "gaelic.csv"])
def test_nothing_of_the_users_is_replaced(tmp_path, name):
    (tmp_path / "gaelic.csv").write_text("mine")
    with pytest.raises(PictolexError, match="new or empty folder"):
        write_samples(tmp_path / name)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["mine"]
