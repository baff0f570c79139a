"""A made-up homonym whose senses are real photographs of different things."""

from engine import Index
from ingest import Table

THINGS = ("crab", "hammer", "elephant")


def test_each_sense_of_a_sheet_is_glossed_from_its_own_photographs(real, tmp_path):
    rows = [f"qa,{n},{each}/01.jpg; {each}/02" for n, each in enumerate(THINGS, start=1)]
    (sheet := tmp_path / "words.csv").write_text("\n".join(["Headword,Sense,Photos", *rows]))
    with Index(tmp_path / "index") as index:
        index.ingest(Table(sheet, photos=real.unpacked("photos")), "qaa")
        assert tuple(each.translation for each in index.lexicon("qaa", k=1)) == THINGS
