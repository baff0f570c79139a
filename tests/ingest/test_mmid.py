"""Synthetic packages in the layouts that MMID's packaging scripts write."""

import gzip
import io
import json
import os
import pickle
import tarfile

import numpy as np
import pytest
from scipy import sparse
from warcio.warcwriter import WARCWriter

from index_config.errors import ModelError
from ingest import Mmid, Options, intake
from ingest.mmid.pickles import RefusedPickleError, load_matrix
from tests.support import ENGLISH, INDONESIAN, oracle, picture, run, run_json, statuses


def tar(files, mode="w:gz"):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return packed.getvalue()


def inside(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def saved(path, data):
    path.write_bytes(data)
    return path


def warc(pages):
    writer = WARCWriter(packed := io.BytesIO(), gzip=True)
    for address, html in pages.items():
        writer.write_record(writer.create_warc_record(address, "resource", io.BytesIO(html)))
    return packed.getvalue()


METADATA = {
    "01": {"google": {"ru": "http://a.test/id"}},
    "99": {"google": {"ru": "http://a.test/en"}},
    "100": {},
}
WORDS = {
    "0": {
        "100.jpg": picture(3),
        "01.jpg": picture(1),
        "99.PNG": picture(2),
        "03.svg+xml": b"<svg/>",
        "errors.json": b"{}",
        "metadata.json": json.dumps(METADATA).encode(),
        "word.txt": b"kucing",
    },
    "1": {
        "word.txt": "a\\b/é".encode(),
        "metadata.json": b"{ cut",
        "01.jpg": picture(4),
        "02.jpg": b"<html>",
        "._01.jpg": b"",
    },
    "2": {"word.txt": b"kosong"},
}
SCALE = inside(
    "scale-indonesian-package",
    {"index.tsv": b"garbled\t0\n"}
    | {
        path: data
        for number, files in WORDS.items()
        for path, data in inside(number, files).items()
    },
)
NESTED = {"all_errors.json": b"{}"} | {
    f"{number}.tar.gz": tar(inside(number, files)) for number, files in WORDS.items()
}


def ranks(index):
    return {
        word: [image.rank for image in index.entries(word, "id")[0].images]
        for word in index.words("id")
    }


def test_every_layout_gives_the_same_index(index, tmp_path, server, tiny_model):
    server.routes["/scale.tgz"] = tar(SCALE)
    for name, data in (SCALE | inside("../nested", NESTED)).items():
        (tmp_path / "unpacked" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "unpacked" / name).write_bytes(data)
    places = [
        saved(tmp_path / "scale.tgz", tar(SCALE)),
        saved(tmp_path / "nested.tar", tar(NESTED, "w")),
        f"{server.url}/scale.tgz",
        tmp_path / "unpacked",
        tmp_path / "nested",
    ]
    for place in places:
        summary = index.ingest(Mmid(place), "id", model=tiny_model)
        assert (summary.added, summary.already_indexed) == (
            (4, 0) if place == places[0] else (0, 4)
        )
        assert (summary.skipped, summary.unread) == ({"not an image": 2}, ())
        assert ranks(index) == {"kucing": [1, 99, 100], "a\\b/é": [1]}


def test_only_wanted_words_and_ranks_are_decoded(index, tmp_path, tiny_model, monkeypatch):
    decoded, decode = set(), intake.decode_image
    monkeypatch.setattr(
        intake, "decode_image", lambda data, size: decoded.add(data) or decode(data, size)
    )
    source = Mmid(
        saved(tmp_path / "scale.tgz", tar(SCALE)), words=["KUCING"], options=Options(max_images=2)
    )
    index.ingest(source, "id", model=tiny_model)
    assert ranks(index) == {"kucing": [1, 99]}
    assert decoded == {picture(1), picture(2), b"<svg/>"}


def test_page_text_is_joined_through_the_metadata(index, tmp_path, tiny_model):
    pages = {
        "http://a.test/id": f"<p>{INDONESIAN} é".encode()[:-1],
        "http://a.test/en": ENGLISH.encode(),
    }
    listed = {
        "word_string": "kucing",
        "word_index": "0",
        "webpage_urls": {"100": "http://a.test/id"},
    }
    places = (
        saved(tmp_path / "scale.tgz", tar(SCALE)),
        saved(tmp_path / "indonesian-text-warcs.tgz", tar({"text/0.warc.gz": warc(pages)})),
        saved(
            tmp_path / "metadata-indonesian-package.jsonl", b"[]\n" + json.dumps(listed).encode()
        ),
    )
    summary = index.ingest(Mmid(*places), "id", model=tiny_model)
    assert (summary.pages_kept, summary.pages_judged, summary.retryable) == (2, 3, 3)
    assert ranks(index) == {"kucing": [1, 100]}
    assert statuses(index, "id")["99.PNG"] == ("wrong language", "page is in en")
    assert {text for text, _ in index.page_sentences("id")} == {
        "Kucing itu sedang tidur di atas meja."
    }


def many_words(count):
    noise = np.random.default_rng(0).bytes
    return {
        f"p/{n}/{name}": data
        for n in range(count)
        for name, data in {
            "word.txt": f"w{n}".encode(),
            "01.jpg": picture(n) + noise(40_000),
        }.items()
    }


def test_a_cut_archive_keeps_what_was_read_and_exits_with_an_error(index, tmp_path, tiny_model):
    whole = tar(many_words(20))
    file = saved(tmp_path / "cut.tgz", whole[: len(whole) // 2])
    done = run(
        "ingest",
        "mmid",
        file,
        "--lang",
        "id",
        "--model",
        tiny_model,
        "--index",
        tmp_path / "index",
        status=1,
    )
    assert "cut short" in done.stderr
    assert 7 <= len(index.words("id")) <= 10


def header(name, size, kind=tarfile.REGTYPE):
    info = tarfile.TarInfo(name)
    info.size, info.type = size, kind
    return info.tobuf(tarfile.GNU_FORMAT)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (header("p/0/word.txt", 0), "cut short"),
        (header("p/0/word.txt", 0) + b"x" * 1024, "damaged"),
        (tar(SCALE)[:-8] + bytes(8), "CRC"),
        (gzip.compress(header("p/0/01.jpg", 1 << 40)), "over the limit"),
        (gzip.compress(header("name", 1 << 40, tarfile.GNUTYPE_LONGNAME)), "outsize header"),
        (b"<html>Access denied</html>", "damaged"),
    ],
    ids=range(6),
)
def test_damaged_and_outsize_archives_are_named(index, tmp_path, data, cause):
    summary = index.ingest(Mmid(saved(tmp_path / "bad.tgz", data), words=[]), "id")
    assert cause in summary.unread[0].cause


def test_unsafe_paths_and_outsize_images_are_counted_and_never_written(index, tmp_path):
    files = {
        "../0/word.txt": b"x",
        "../0/01.jpg": picture(1),
        "p/1/01.jpg": picture(1),
        "p/2/word.txt": b"big",
        "p/2/01.jpg": bytes(65 << 20),
    }
    (tmp_path / "in").mkdir()
    summary = index.ingest(Mmid(saved(tmp_path / "in" / "a.tar", tar(files, "w"))), "id")
    assert summary.skipped == {"unsafe path in archive": 2, "no word.txt": 1, "image too large": 1}
    assert [path.name for path in tmp_path.rglob("*")] == ["in", "a.tar"]


def python2_csr(matrix):
    """The bytes that Python 2 wrote by default: protocol 0, with arrays as escaped strings."""

    def array(values):
        raw = "".join(f"\\x{byte:02x}" for byte in values.tobytes())
        dtype = (
            f"cnumpy\ndtype\n(S'{values.dtype.str[1:]}'\nI0\nI1\ntR(I3\nS'<'\nNNNI-1\nI-1\nI0\ntb"
        )
        empty = "cnumpy.core.multiarray\n_reconstruct\n(cnumpy\nndarray\n(I0\ntS'b'\ntR"
        return f"{empty}(I1\n(I{len(values)}\nt{dtype}I00\nS'{raw}'\ntb"

    csr = sparse.csr_matrix(matrix)
    parts = "".join(
        f"S'{name}'\n{array(getattr(csr, name))}s" for name in ("data", "indices", "indptr")
    )
    start = "ccopy_reg\n_reconstructor\n(cscipy.sparse.csr\ncsr_matrix\nc__builtin__\nobject\nNtR"
    return f"{start}(dS'_shape'\n(I{csr.shape[0]}\nI{csr.shape[1]}\nts{parts}b.".encode()


def relu(seed, rows):
    return np.random.default_rng(seed).standard_normal((rows, 4096), np.float32).clip(min=0)


@pytest.mark.parametrize(
    "kind", [sparse.csr_matrix, sparse.csc_matrix, sparse.coo_matrix, np.asfortranarray]
)
@pytest.mark.parametrize("protocol", [0, 2, 4])
def test_pickled_matrices(kind, protocol):
    np.testing.assert_array_equal(load_matrix(pickle.dumps(kind(relu(0, 3)), protocol)), relu(0, 3))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_the_python2_form_is_a_real_pickle():
    data = python2_csr(relu(0, 3))
    np.testing.assert_array_equal(
        load_matrix(data), pickle.loads(data, encoding="latin-1").toarray()
    )


def test_hostile_pickles_are_refused(tmp_path):
    class MakesAFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    out_of_range, vast = sparse.csr_matrix(relu(0, 1)), sparse.coo_matrix((10**6, 10**6))
    out_of_range.indices[0] = 10**8
    hostile = [
        pickle.dumps(each)
        for each in (MakesAFolder(), out_of_range, vast, np.array([[None]]), [1, 2])
    ]
    shared_tuple_as_key = b"\x80\x02})" + b"2\x86" * 200 + b"Ns."
    for data in (
        *hostile,
        shared_tuple_as_key,
        b"\x80\x05\x96" + (1 << 40).to_bytes(8, "little"),
        b"]" * 10**7,
        b"",
    ):
        with pytest.raises(RefusedPickleError):
            load_matrix(data)
    assert not (tmp_path / "made").exists()


def test_cnn_packages_go_from_archive_to_evaluation(index, tmp_path):
    cat, dog = relu(1, 3), relu(2, 2)
    kucing = cat[:2] + relu(3, 2)
    files = {
        "english-features/English-01/7.pkl": python2_csr(cat),
        "english-features/English-02/7.pkl": python2_csr(dog),
        "english-features/English-02/8.pkl": python2_csr(dog),
        "english_path_index.tsv": b"cat\tEnglish-01/7\ndog\tEnglish-02/7\nunwanted\tEnglish-02/8\n",
        "Indonesian_path_index.tsv": b"kucing\t7\nanjing\t8\n",
        "Indonesian-features/7.pkl": python2_csr(np.vstack([kucing, 0 * cat[:1]])),
        "Indonesian-features/8.pkl": b"cos\ngetcwd\n)R.",
    }
    package = saved(tmp_path / "indonesian.tar.gz", tar(inside("indonesian", files)))
    dictionary = saved(tmp_path / "dict.id", b"kucing\tcat\nanjing\tdog\n")
    options = ("--words", dictionary, "--index", tmp_path / "index")
    (english,), (foreign,) = (
        run_json("ingest", "mmid", package, "--lang", lang, *options) for lang in ("en", "id")
    )
    assert (english["added"], english["model"], index.words("en")) == (
        5,
        "mmid-alexnet-fc7",
        ["cat", "dog"],
    )
    assert foreign["skipped"] == {
        "vector is zero or not finite": 1,
        "pickle names a class that is not allowed": 1,
    }
    oracle.assert_best(
        index.translate("kucing", "id", method="avgmax"),
        oracle.scores(kucing, {"cat": cat, "dog": dog}),
        2,
    )
    assert index.eval(dictionary, "id").top1 == 1
    with pytest.raises(ModelError, match="AlexNet"):
        index.ingest(Mmid(package), "id", model="default")
