import pytest

from engine.evaluation.pos import foreign_tags, majority_tags
from index_config.errors import ModelError
from ingest import Table
from tests.support import write_folder


def test_a_foreign_word_takes_only_a_tag_that_all_its_translations_share():
    tags = {"cat": "NOUN", "kitten": "NOUN", "run": "VERB"}
    translations = {
        "a": ["Cat", "kitten"],
        "b": ["cat", "run"],
        "c": ["cat", "unknown"],
        "run": ["cat"],
    }
    assert foreign_tags(translations, tags, own=False) == {"a": "NOUN", "run": "NOUN"}
    assert foreign_tags(translations, tags, own=True) == {"run": "VERB"}


def test_spacy_gives_each_word_its_majority_tag():
    pytest.importorskip("en_core_web_sm", reason="spaCy's English model is not installed")
    sentences = ["I watch the birds.", "They watch old films.", "Her watch is slow."]
    tags = majority_tags((sentence, None) for sentence in sentences)
    assert (tags["watch"], tags["birds"], tags["old"]) == ("VERB", "NOUN", "ADJ")
    assert majority_tags([(sentences[0], "birds"), (sentences[2], "Watch")]) == {
        "birds": "NOUN",
        "watch": "NOUN",
    }


def test_a_missing_tagger_is_named():
    with pytest.raises(ModelError, match="spaCy"):
        majority_tags([("A cat.", None)], "no_such_model")


def test_page_text_is_kept_as_the_sentences_that_have_the_word(index, tmp_path, tiny_model):
    write_folder(tmp_path, {"p": [1, 2]})
    (tmp_path / "table.csv").write_text(
        'word,image,page_text\ncat,p/1.png,"A catalogue. The Cat sat!\nNo more."\n'
        "dog,p/2.png,A dog ran.\nowl,p/2.png,\n"
    )
    for _ in range(2):
        index.ingest(Table(tmp_path / "table.csv"), "en", model=tiny_model)
    assert list(index.page_sentences("en")) == [("The Cat sat!", "cat"), ("A dog ran.", "dog")]
    index.remove_words(["cat"], "en")
    assert list(index.page_sentences("en")) == [("A dog ran.", "dog")]
