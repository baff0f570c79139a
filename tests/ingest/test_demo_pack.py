import hashlib
import io
import re
import shutil
import subprocess
import sys
import zipfile
from importlib import resources
from pathlib import Path

import pytest
from langcodes import standardize_tag
from PIL import Image

from benchmarks.demo_pack import upstream
from benchmarks.demo_pack.build import encode_picture, write_archive
from index_config.errors import InputError
from ingest.demo.pack import ENGLISH_STYLES, OTHER_STYLES, DemoPack

CAT = "1f408"
DEMO_FOLDER = Path(str(resources.files("ingest.demo")))


@pytest.fixture(scope="module")
def pack() -> DemoPack:
    return DemoPack()


@pytest.mark.parametrize(
    ("language", "name"), [("en", "cat"), ("id", "kucing"), ("de", "Katze"), ("zh", "猫")]
)
def test_the_cat_has_its_cldr_name(pack: DemoPack, language: str, name: str) -> None:
    assert pack.name(CAT, language) == name


def test_languages_are_standard_base_codes(pack: DemoPack) -> None:
    assert len(pack.languages) == 112
    for language in pack.languages:
        assert standardize_tag(language) == language
        assert "-" not in language


def test_each_language_names_nearly_every_concept_distinctly(pack: DemoPack) -> None:
    concepts = pack.concepts(full=True)
    for language in pack.languages:
        names = [name for c in concepts if (name := pack.name(c, language)) is not None]
        assert len(set(names)) == len(names) >= 0.95 * len(concepts), language
        assert all(name and name == name.strip() for name in names), language


def test_missing_names_are_not_filled_from_english(pack: DemoPack) -> None:
    concepts = pack.concepts(full=True)
    assert sum(pack.name(concept, "om") is None for concept in concepts) == 7
    for language in set(pack.languages) - {"en"}:
        loanwords = sum(pack.name(c, language) == pack.name(c, "en") for c in concepts)
        assert loanwords < len(concepts) / 2, language


def test_the_sample_is_a_subset_with_the_familiar_examples(pack: DemoPack) -> None:
    everything, sample = pack.concepts(full=True), pack.concepts(full=False)
    assert len(set(everything)) == len(everything) == 647
    assert len(sample) == 200
    assert sample == [concept for concept in everything if concept in sample]
    names = {pack.name(concept, "en") for concept in sample}
    assert names >= {"cat", "dog", "house", "red apple", "bicycle"}


def test_english_has_three_styles_and_the_rest_share_three_others(pack: DemoPack) -> None:
    assert [origin for origin, _ in pack.pictures(CAT, "en")] == [
        "demo:noto/1f408.webp",
        "demo:openmoji/1f408.webp",
        "demo:noto-v1/1f408.webp",
    ]
    assert [origin for origin, _ in pack.pictures(CAT, "id")] == [
        "demo:twemoji/1f408.webp",
        "demo:fluent3d/1f408.webp",
        "demo:emojione/1f408.webp",
    ]
    assert pack.pictures(CAT, "fr") == pack.pictures(CAT, "id")


def test_every_picture_decodes_and_none_is_blank_or_repeated(pack: DemoPack) -> None:
    concepts = pack.concepts(full=True)
    digests = set()
    for concept in concepts:
        for origin, content in pack.pictures(concept, "en") + pack.pictures(concept, "id"):
            picture = Image.open(io.BytesIO(content))
            assert (picture.format, picture.size) == ("WEBP", (128, 128)), origin
            assert any(picture.convert("L").histogram()[:230]), origin
            digests.add(hashlib.sha256(picture.tobytes()).digest())
    assert len(digests) == 6 * len(concepts)


@pytest.mark.parametrize(
    ("concept", "language", "cause"), [("0041", "en", "concept '0041'"), (CAT, "qaa", "'qaa'")]
)
def test_unknown_keys_are_refused(pack: DemoPack, concept: str, language: str, cause: str) -> None:
    with pytest.raises(KeyError, match=cause):
        pack.name(concept, language)
    with pytest.raises(KeyError, match=cause):
        pack.pictures(concept, language)


def test_the_pack_loads_from_a_zipped_package_without_site_packages(tmp_path: Path) -> None:
    shutil.copytree(DEMO_FOLDER, tmp_path / "tree/ingest/demo")
    (tmp_path / "tree/ingest/__init__.py").touch()
    archive = shutil.make_archive(str(tmp_path / "package"), "zip", tmp_path / "tree")
    script = (
        f"import sys; sys.path.insert(0, {archive!r}); from ingest.demo.pack import DemoPack; "
        f"print(DemoPack().name({CAT!r}, 'id'))"
    )
    printed = subprocess.check_output([sys.executable, "-I", "-S", "-c", script], text=True)
    assert printed.strip() == "kucing"


def test_credits_cover_every_folder_and_link_every_licence() -> None:
    text = (DEMO_FOLDER / "CREDITS.md").read_text(encoding="utf-8")
    for folder in (*ENGLISH_STYLES, *OTHER_STYLES, "names"):
        assert f"| `{folder}/` |" in text
    shipped = {path.name for path in (DEMO_FOLDER / "licenses").iterdir()}
    assert set(re.findall(r"\(licenses/(.+?)\)", text)) == shipped


def test_transparency_becomes_white() -> None:
    encoded = encode_picture(Image.new("RGBA", (40, 20), (0, 0, 0, 0)))
    assert not any(Image.open(io.BytesIO(encoded)).convert("L").histogram()[:250])


def test_archives_depend_on_neither_order_nor_time(tmp_path: Path) -> None:
    first, second = tmp_path / "first.zip", tmp_path / "second.zip"
    write_archive({"a.json": b"[]", "b.webp": b"picture"}, first)
    write_archive({"b.webp": b"picture", "a.json": b"[]"}, second)
    assert first.read_bytes() == second.read_bytes()
    with zipfile.ZipFile(first) as archive:
        assert {entry.date_time for entry in archive.infolist()} == {(1980, 1, 1, 0, 0, 0)}


def test_a_download_with_the_wrong_checksum_is_refused(tmp_path: Path) -> None:
    (tmp_path / upstream.CLDR.filename).write_bytes(b"cut short")
    with pytest.raises(InputError, match="checksum"):
        upstream.unpack(upstream.CLDR, downloads=tmp_path, scratch=tmp_path)
