import pytest

from engine import Index, PictolexError
from engine.files.word_list import read_glossed_words
from engine.files.write_rows import Format
from ingest import Words
from tests.support import add, clustered_words, run
from tests.support.glossing import Reading, pictures_of, put

SWAHILI = [("tembo", "elephant"), ("punda milia", "zebra"), ("karoti", "carrot")]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def model():
    return Reading()


@pytest.fixture
def index(tmp_path, model, cache, monkeypatch):
    monkeypatch.setenv("PICTOLEX_CACHE", str(cache))
    with Index(tmp_path / "index", model=model) as opened:
        things = {"ailbhean": "elephant", "seabra": "zebra", "capall-coille": "capercailzie"}
        put(opened, "gd", {word: model.pictures_of(name) for word, name in things.items()}, model)
        yield opened


def write(path, rows):
    path.write_text("".join(f"{word},{gloss}\n" for word, gloss in [("word", "gloss"), *rows]))
    return path


def best(index, word, target):
    return [each.word for each in index.translate(word, "gd", target).translations]


@pytest.mark.parametrize(
    "text",
    [
        "tembo\telephant\npunda milia\tzebra\nkaroti\tcarrot\n",
        "\ufeffMy list;\n\nEnglish;Swahili\nelephant;tembo\n;\nzebra;punda milia\ncarrot;karoti\n",
        "#,Neno,POS,English gloss\n1,tembo,n,elephant\n2,punda milia,n,zebra\n3,karoti,n,carrot\n",
        "1,tembo,noun,elephant\n2,punda milia,noun,zebra\n3,karoti,noun,carrot\nTotal,3\n",
    ],
)
def test_a_table_is_read_as_people_save_it(tmp_path, text):
    (file := tmp_path / "list.csv").write_text(text, "utf-8")
    assert read_glossed_words(file, "sw") == SWAHILI


@pytest.mark.parametrize(
    "text",
    [
        "english oak\nred kite\n",
        "english oak,12\nred kite,7\n",
        "Common name,Scientific name\nenglish oak,Quercus robur\nred kite,Milvus milvus\n",
    ],
)
def test_other_columns_are_no_glosses(tmp_path, text):
    (file := tmp_path / "list.csv").write_text(text)
    assert read_glossed_words(file, "en") == [("english oak", ""), ("red kite", "")]


def test_a_list_makes_a_target_and_follows_its_edits(index, model, tmp_path):
    file = write(tmp_path / "sw.csv", SWAHILI)
    assert index.ingest(Words(file), "sw").added == 3
    assert best(index, "seabra", "sw")[0] == "punda milia"
    assert index.targets() == ["en", "gd", "sw"]
    assert index.eval({"ailbhean": "tembo"}, "gd", "sw", candidates="all").candidates == 3

    write(file, [("ndovu", "an elephant"), ("punda milia", "zebra"), ("karoti", "carrot; spoon")])
    before, done = model.read, index.ingest(Words(file), "sw")
    assert (done.added, done.changed, done.removed, model.read - before) == (1, 1, 1, 1)
    assert best(index, "ailbhean", "sw")[0] == "ndovu"
    assert sorted(best(index, "ailbhean", "sw")) == ["karoti", "ndovu", "punda milia"]

    moved = file.rename(tmp_path / "moved.csv")
    assert index.ingest(Words(moved), "sw").added == 0
    assert index.word_lists()["sw"].files == (str(moved),)
    with pytest.raises(PictolexError, match="was ingested into"):
        index.publish(moved, "gd", "sw", form=Format.CSV)


def test_english_words_join_the_shipped_list(index):
    assert best(index, "capall-coille", "en")[0] != "capercailzie"
    index.ingest(Words(["capercailzie"]), "en")
    assert best(index, "capall-coille", "en")[0] == "capercailzie"
    assert best(index, "ailbhean", "en")[0].endswith("elephant")
    assert (
        index.translate("capall-coille", "gd", min_concreteness=2).translations[0].word
        == "capercailzie"
    )


def test_lists_are_shown_copied_and_removed(index, model, tmp_path):
    index.ingest(Words(write(tmp_path / "sw.csv", SWAHILI)), "sw")
    with Index(tmp_path / "copy", model=model) as copy:
        copy.ingest(Words({"kijiko": "spoon"}), "sw")
        index.copy(copy.place)
        assert sorted(best(copy, "seabra", "sw")) == ["karoti", "kijiko", "punda milia", "tembo"]
        assert copy.remove_list("sw", "sw.csv").words == 3
        assert best(copy, "seabra", "sw") == ["kijiko"]
    assert index.info().word_lists["sw"].words == 3
    with pytest.raises(PictolexError):
        index.remove_words(["tembo", "hakuna"], "sw")
    assert index.remove_words(["tembo"], "sw").words == 1
    assert sorted(best(index, "ailbhean", "sw")) == ["karoti", "punda milia"]
    assert index.remove_language("sw").words == 2
    assert index.info().word_lists == {}


def test_a_list_is_kept_on_a_server(index, server_url, cache, monkeypatch):
    monkeypatch.setenv("PICTOLEX_CACHE", str(cache))
    index.ingest(Words(dict(SWAHILI)), "sw")
    index.copy(server_url)
    with Index(server_url) as served:
        assert best(served, "seabra", "sw") == best(index, "seabra", "sw")


def test_damage_is_reported_and_never_passed_over(index, tmp_path):
    index.ingest(Words(dict(SWAHILI)), "sw")
    stored = tmp_path / "index" / "models" / "words.sw.npz"
    stored.write_bytes(stored.read_bytes()[:-200])
    with pytest.raises(PictolexError, match="engine check"):
        index.translate("seabra", "gd", "sw")
    assert not index.check().ok
    assert index.check(accept_loss=True).ok
    assert index.ingest(Words(dict(SWAHILI)), "sw").added == 3


def test_a_model_that_cannot_read_the_list_refuses_it(tmp_path):
    with Index(tmp_path / "default") as index:
        put(index, "gd", {"òrd": pictures_of("hammer")})
    file = write(tmp_path / "sw.csv", [*SWAHILI, ("nyundo", "")])
    done = run("ingest", "words", file, "--lang", "sw", "--index", index.place, status=1)
    assert 'needs an English gloss, and there is none for "nyundo"' in done.stderr
    with Index(tmp_path / "plain") as index:
        add(index, "gd", clustered_words("gd", [2], 16, seed=0))
        with pytest.raises(PictolexError, match="no text tower"):
            index.ingest(Words(["owl"]), "en")
        assert index.word_lists() == {}
