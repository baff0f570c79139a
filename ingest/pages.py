"""The page that an image was found on: its text, its language, and what is kept of it."""

import re
from contextlib import suppress
from itertools import islice

import pycld2
from selectolax.lexbor import LexborHTMLParser

from index_config.words import folded, spelling

MOST_PAGE_BYTES, MOST_TEXT_CHARACTERS = 2 << 20, 100_000
MOST_SENTENCES, LONGEST_SENTENCE = 3, 400

_BLOCKS = "p, div, br, li, td, th, h1, h2, h3, h4, h5, h6, title, dt, dd, figcaption, option"
_REJECTED_BY_CLD2 = re.compile(
    "[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufdd0-\ufdef"
    + "".join(f"{chr(plane << 16 | 0xFFFE)}{chr(plane << 16 | 0xFFFF)}" for plane in range(17))
    + "]"
)
_CLD2_CODES = {"he": "iw", "jv": "jw", "fil": "tl", "nb": "no"}
_CONFUSED = ({"bs", "hr", "sr"}, {"id", "ms"}, {"zh", "zh-Hant"}, {"no", "nn"})
_NAMED = {code for name, code in pycld2.LANGUAGES if name in pycld2.DETECTED_LANGUAGES}


def html_text(html: bytes | str, charset: str | None = None) -> str:
    if charset and isinstance(html, bytes):
        with suppress(LookupError, UnicodeError):
            html = html.decode(charset, errors="replace")
    tree = LexborHTMLParser(html, encoding=True)
    tree.strip_tags(["script", "style", "noscript", "template"])
    for block in tree.css(_BLOCKS):
        block.insert_before("\u2029")
        block.insert_after("\u2029")
    blocks = (" ".join(block.split()) for block in tree.text().split("\u2029"))
    return "\n".join(filter(None, blocks))[:MOST_TEXT_CHARACTERS]


def cld2_codes(language: str) -> set[str]:
    """What CLD2 may call a page in this language. Empty if it cannot name the language."""
    base = language.partition("-")[0]
    code = _CLD2_CODES.get(base, base)
    return next((group for group in _CONFUSED if code in group), {code}) & _NAMED


def page_fault(text: str, codes: set[str]) -> str | None:
    """The MMID paper's rule: a page must have text, and the language among CLD2's top three."""
    if not text.strip():
        return "page has no text"
    clean = _REJECTED_BY_CLD2.sub(" ", text[:MOST_TEXT_CHARACTERS])
    guesses = [guess[1] for guess in pycld2.detect(clean, isPlainText=True, bestEffort=True)[2]]
    if not codes.isdisjoint(guesses):
        return None
    return "page is in no known language" if guesses[0] == "un" else f"page is in {guesses[0]}"


def sentences_with(word: str, page_text: str) -> str:
    """The page's first few sentences that contain the word, one a line."""
    key = folded(word)
    # Only alphabets mark where a word ends.
    whole_word = re.compile(
        rf"(?<!\w){re.escape(key)}(?!\w)" if key[:1] < "\u0e00" else re.escape(key)
    )
    sentences = re.split(r"(?<=[.!?])\s+|(?<=[。！？])|\n", page_text)
    found = (
        spelling(sentence)
        for sentence in sentences
        if len(sentence) <= LONGEST_SENTENCE and whole_word.search(folded(sentence))
    )
    return _REJECTED_BY_CLD2.sub(" ", "\n".join(islice(found, MOST_SENTENCES)))
