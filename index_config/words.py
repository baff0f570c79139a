"""How words are spelt in an index, and the forms of them that stored data depends on."""

import re
import unicodedata
from hashlib import blake2b

MAX_WORD_CHARACTERS = 2_000

# Arabic short vowels, Quranic marks and tatweel; Hebrew points and cantillation; Syriac vowels; and
# stress on Cyrillic vowels. Hamza is spelling.
_OPTIONAL_MARKS = re.compile(
    "[\u0610-\u061a\u0640\u064b-\u0652\u0656-\u065e\u0670\u06d6-\u06dc\u06df-\u06e4\u06e7\u06e8"
    "\u06ea-\u06ed\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0730-\u074a]"
    "|(?<=[аеёєиіїоуыэюя])[\u0300\u0301]"
)
_DOTLESS_I = str.maketrans({"I": "ı", "İ": "i"})


def spelling(text: str) -> str:
    """The stored form: trimmed and in NFC, otherwise as given."""
    return unicodedata.normalize("NFC", text.strip())


def folded(text: str) -> str:
    """Without case. Shards and stored models are keyed by it, so it must never change."""
    return spelling(spelling(text).casefold())


def caseless(text: str, language: str) -> str:
    """As `folded`, but by the language's own case pairs."""
    turkic = language.partition("-")[0] in {"tr", "az", "crh", "gag"}
    return folded(spelling(text).translate(_DOTLESS_I) if turkic else text)


def unmarked(text: str, language: str) -> str:
    """As `caseless`, with plain spaces and none of the optional diacritics."""
    plain = " ".join(caseless(text, language).split())
    return _OPTIONAL_MARKS.sub("", plain) or plain


def word_hash(word: str) -> int:
    """A number that shuffles words, and is the same on every machine."""
    return int.from_bytes(blake2b(storable(word).encode(), digest_size=8).digest(), "big")


def storable(text: str) -> str:
    """Text that UTF-8 can hold: any undecodable byte or lone surrogate is spelt out."""
    return text.encode(errors="backslashreplace").decode()


def word_fault(word: str) -> str | None:
    """Why a spelling cannot be stored, or None if it can."""
    if not word:
        return "no word"
    if len(word) > MAX_WORD_CHARACTERS:
        return f"word over {MAX_WORD_CHARACTERS:,} characters"
    if re.search("[\ud800-\udfff]", word):
        return "word is not valid Unicode"
    return None
