import os
from pathlib import Path

import pytest

from benchmarks.real_data import RealData
from engine.files.dictionary import read_dictionary
from index_config.words import folded
from ingest import Table


@pytest.fixture(scope="session")
def real(tmp_path_factory):
    work = os.environ.get("PICTOLEX_WORK") or tmp_path_factory.mktemp("real")
    return RealData(Path(os.environ["PICTOLEX_DATA"]).absolute(), Path(work))


@pytest.fixture(scope="session")
def keywords(real):
    """All of English and, since embedding takes most of the time, just the dictionary's French."""
    listed = {folded(word) for word, _ in read_dictionary(real.dictionary("fr")).pairs}
    folder = real.unpacked("keywords")
    header, *rows = (folder / "fr.tsv").read_text("utf-8").splitlines()
    rows = [row for row in rows if folded(row.split("\t")[0]) in listed]
    (folder / "listed.tsv").write_text("\n".join([header, *rows]), "utf-8")
    with real.keywords() as index:
        index.ingest(Table(folder / "listed.tsv"), "fr")
        yield index
