import re
import subprocess
import sys
from hashlib import sha256

import numpy as np
import pytest

from engine.glosses import Glosser, Names, english_names, shipped_names
from engine.glosses.english import DATA
from engine.glosses.names import Kind
from index_config.errors import IndexFormatError
from index_config.models import MODEL_PRESETS
from tests.engine.glosses.synthetic import Lookup, showing

NEVER = """
african american
arab asian atheist beggar brahmin buddhist catholic caucasian chinese chink christian
cock communist convict coon criminal cripple cunt dalit democrat dwarf dyke eskimo fag faggot gay
gypsy hindu homosexual immigrant indian japanese jew jewish lesbian liberal mexican midget monk
mugshot muslim nazi negro nigger nun oriental penis priest prisoner prostitute pussy rabbi refugee
republican retard shit sikh slave slut terrorist thief thug tit vagina whore
""".split()  # noqa: SIM905


@pytest.mark.parametrize("preset", MODEL_PRESETS)
def test_each_preset_has_vectors_for_this_very_list(preset):
    names = shipped_names(MODEL_PRESETS[preset])
    with np.load(DATA / f"{preset}.npz") as stored:
        assert stored["texts_digest"] == sha256("\n".join(names.texts).encode()).hexdigest()
    assert len(names.vectors) == len(names) >= 10_000
    assert names.vectors.dtype == np.float32
    assert np.linalg.norm(names.vectors, axis=1) == pytest.approx(1, abs=0.01)


def test_other_models_have_no_shipped_vectors():
    assert shipped_names("hf-hub:someone/else") is None


def test_the_list_has_things_actions_and_qualities_once_each(english):
    assert len({word.casefold() for word in english.words}) == len(english)
    assert {"soap", "hoe", "cassava", "elbow", "woman", "swim", "sad", "wet"} <= set(english.words)


def test_no_word_is_a_slur_or_names_a_group_of_people(english):
    assert not set(NEVER) & {word.casefold() for word in english.words}
    parts = {part for word in english.words for part in re.findall("[a-z]+", word.casefold())}
    assert set(NEVER) & parts <= {"dwarf"}  # A star and a dandelion.
    assert not {"jim crow", "mug shot"} & set(english.words)


def test_signs_of_faith_or_origin_and_apes_are_marked(english):
    marked = ("hijab", "turban", "yarmulke", "sari", "mosque", "cassock", "gorilla", "monkey")
    assert {english.kinds[english.words.index(word)] for word in marked} == {Kind.DELICATE}


def test_another_model_embeds_the_same_list(english):
    built = english_names(Lookup(english))
    assert built.words == english.words
    assert np.abs(built.vectors - english.vectors).max() < 0.01
    assert not built.usual_picture.any()


def test_names_survive_storage(english):
    pictures = showing(english, "zebra")
    before, after = (Glosser(each) for each in (english, Names.from_bytes(english.to_bytes())))
    assert [g.word for g in after.best(pictures, 3)] == [g.word for g in before.best(pictures, 3)]


@pytest.mark.parametrize("data", [None, b"", b"PK nonsense"])
def test_damaged_names_are_one_clear_error(data):
    with pytest.raises(IndexFormatError, match="list of names is missing or damaged"):
        Names.from_bytes(data)


def test_a_lookup_imports_no_model_and_no_word_frequencies():
    program = (
        "import sys; from engine.glosses import Glosser, shipped_names\n"
        "names = shipped_names('accurate'); Glosser(names).best(names.vectors[:3], 5)\n"
        "print(sorted({'torch', 'wordfreq', 'PIL'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
