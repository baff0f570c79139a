import csv
import io

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from engine.files.dictionary import read_dictionary
from engine.files.pair_scores import read_pair_scores
from engine.files.ratings import read_ratings
from engine.files.rows import split_rows
from engine.files.table import read_table
from engine.files.word_list import read_word_list
from index_config.errors import InputError


def saved(tmp_path, content):
    path = tmp_path / "file.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def table(tmp_path, content, **options):
    rows = read_table(saved(tmp_path, content), ["word", "image"], **options)
    return [(row.cells["word"], row.cells["image"]) for row in rows]


@pytest.mark.parametrize(
    "content",
    [
        "word\timage\nthé vert\ta.png\nnull\tb.png\n",
        "\ufeffWord,Image\r\nthé vert,a.png\r\nnull,b.png",
        "word;image\rthé vert;a.png\rnull;b.png\r",
        "sep=;\nMy words, 2024;\n\n IMAGE ; note ; word \na.png;;thé vert\n;;\n\nb.png;x;null\n",
        '"word"\t"image"\n"thé vert"\t"a.png"\n"null"\t"b.png"\n',
        'word, image, page text\n"thé vert", a.png, "two,\nlines"\nnull, b.png,\n',
        'word\tpage_text\timage\nthé vert\t"two ""long""\n\nlines"\ta.png\nnull\t"open\tb.png\n',
        'word\timage\tpage_text\nthé vert\ta.png\t"unclosed\nnull\tb.png\tclosed"\n',
        "word\timage\nthé vert\ta.png\n\ufeffword\timage\nnull\tb.png\n",
        "\ufeffword\timage\r\nthé vert\ta.png\r\nnull\tb.png\r\n".encode("utf-16-le"),
        "\ufeffword,image\nthé vert,a.png\nnull,b.png\n".encode("utf-16-be"),
        'word\tnote\timage\nthé vert\t"a\tb"\ta.png\nnull\t"a\tb\nc"\tb.png\n',
        "word,image\nthé vert,a.png\nSubtotal,1\nnull,b.png\n\nTotal,2\n",
        "no,word,image\n1,thé vert,a.png\n2,null,b.png\nTOTAL:,2,\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert table(tmp_path, content) == [("thé vert", "a.png"), ("null", "b.png")]


def test_quote_marks_are_words_in_a_tab_separated_table(tmp_path):
    content = 'word\timage\n"\ta.png\n"\tb.png\n5" disk\tc.png\n'
    assert table(tmp_path, content) == [('"', "a.png"), ('"', "b.png"), ('5" disk', "c.png")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no header row"),
        ("cat\ta.png\n", "no header row"),
        ("word,image,Word\n", "more than one column"),
        ('word,image\nfine,a.png\n"open,b.png\nlost,c.png\n', "line 3"),
        ("word,image\nthé,a.png\n".encode("latin-1"), "`encoding`"),
        ("word,image\n".encode("utf-16-le"), "`encoding`"),
        pytest.param("x" * 2**23, "has a line of", id="endless"),
    ],
)
def test_a_bad_table_names_its_fault(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        table(tmp_path, content)


def test_other_encodings_are_an_option(tmp_path):
    content = "word\timage\nthé\ta.png\n".encode("cp1252")
    assert table(tmp_path, content, encoding="cp1252") == [("thé", "a.png")]


@pytest.mark.parametrize(
    "content",
    [
        "thé\ttea\nnan\tnull\tnone\n",
        "thé tea\nnan null\nnan none\n",
        "\ufeffFrench;English\r\nthé;tea\r\n;\r\nnan;null;none\r\n",
        "My dictionary,,\n\nword,translation,notes\nthé,tea,a drink\nnan,null,\nnan,none,\n",
        "English\tFrench\ntea\tthé\nnull\tnan\nnone\tnan\n",
        ',word,translation 1,translation 2\n,"thé","tea",\n,nan,null,none\n',
    ],
)
def test_a_dictionary_reads_the_same_however_it_was_saved(tmp_path, content):
    found = read_dictionary(saved(tmp_path, content), ("fr", "en"))
    assert found.pairs == (("thé", "tea"), ("nan", "null"), ("nan", "none"))


def test_no_dictionary_row_is_lost_silently(tmp_path):
    content = 'a\t"open, and; more\nb\tshut"\n \tblank\nalone\n.\t/\n'
    found = read_dictionary(saved(tmp_path, content), swap=True)
    assert found.pairs == (('"open, and; more', "a"), ('shut"', "b"), ("/", "."))
    assert [(row.line, row.cause) for row in found.skipped] == [
        (3, "no word"),
        (4, "no translation"),
    ]


def test_workbooks(tmp_path):
    workbook = Workbook()
    for row in (
        ["My words"],
        [],
        ["Word", "Translation", "Image"],
        ["vrai", True, "a.png"],
        [7, "seven", "b.png"],
    ):
        workbook.active.append(row)
    workbook.save(file := tmp_path / "words.xlsx")
    assert read_dictionary(file).pairs == (("vrai", "true"), ("7", "seven"))
    assert [(row.line, row.cells["word"]) for row in read_table(file, ["word", "image"])] == [
        (4, "vrai"),
        (5, "7"),
    ]
    file.write_text("not a workbook")
    with pytest.raises(InputError, match="as a workbook"):
        read_dictionary(file)


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.text('a" \t\n', max_size=4), min_size=3, max_size=3))
def test_tabs_and_quotes_are_read_as_the_csv_module_writes_them(cells):
    rows = [[f"a{cell}a" for cell in cells], ["b", "c", "d"]]
    csv.writer(text := io.StringIO(), delimiter="\t", lineterminator="\n").writerows(rows)
    lines = text.getvalue().splitlines(keepends=True)
    # Lines that could each be a whole row are read as rows with stray marks.
    assume(sum(line.count("\t") >= 2 for line in lines[:-1]) <= 1)
    found = split_rows(lines, "\t", "file", width=3)
    assert [row for _, row in found] == rows


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("cat\ndog\nTotal\n", ["cat", "dog"]),
        ("cat\ndog\nTotal: 2 words\n", ["cat", "dog"]),
        ("word,count\ncat,3\nSubtotal,3\ndog,4\nGrand total,7\n", ["cat", "dog"]),
        ("word;note\ncat;pet\ndog;pet\nJumlah;2\n", ["cat", "dog"]),
        ("1,cat\n2,dog\n", ["cat", "dog"]),
        ("cat\ndog\n".encode("utf-16"), ["cat", "dog"]),
        ("cat\ntotal\n", ["cat", "total"]),
        ("cat\nTotal\ndog\nSum\n", ["cat", "Total", "dog", "Sum"]),
        ("word,count\ncat,3\ntotal,3\n", ["cat", "total"]),
        ("word,note\ncat,pet\ntotal,\n", ["cat", "total"]),
    ],
)
def test_a_word_list_loses_its_totals_and_keeps_the_word_total(tmp_path, content, words):
    assert read_word_list(str(saved(tmp_path, content))) == words


def test_a_table_keeps_the_word_total(tmp_path):
    assert table(tmp_path, "word,image\ncat,a.png\nTotal,b.png\n")[-1] == ("Total", "b.png")
    file = saved(tmp_path, "word,rating\ntotal,2\ncat,5\nTotal,7\n")
    assert read_ratings(str(file)) == {"total": 2, "cat": 5}


def test_a_lexicons_scores_leave_out_what_only_a_person_offered(tmp_path):
    file = saved(tmp_path, "word,translation,confidence,score\nChat,cat,1,\nChat,dog,0.1,0.5\n")
    assert read_pair_scores(str(file)) == {"chat": {"dog": 0.5}}
    assert read_pair_scores(file, key=str) == {"Chat": {"dog": 0.5}}


def test_a_score_may_have_a_decimal_comma_unless_it_could_mark_thousands(tmp_path):
    file = saved(tmp_path, "word;translation;score\na;b;−0,125\na;c;1,5\n")
    assert read_pair_scores(file) == {"a": {"b": -0.125, "c": 1.5}}
    with pytest.raises(InputError, match="line 2"):
        read_pair_scores(saved(tmp_path, "word;translation;score\na;b;1,234\n"))


@pytest.mark.parametrize("separator", "\t,; ")
def test_scored_pairs_need_no_header(tmp_path, separator):
    (file := tmp_path / "s.txt").write_text(
        "chat cat 0.9\nchat dog -2e-1\n".replace(" ", separator)
    )
    assert read_pair_scores(file) == {"chat": {"cat": 0.9, "dog": -0.2}}
    file.write_text("chat cat 1 0.9\n".replace(" ", separator))
    with pytest.raises(InputError, match="no header"):
        read_pair_scores(file)
