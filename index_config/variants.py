"""Forms of a word that leave out more and more of what differs from one typist to the next.

They are only ever compared, never stored, so they may change between releases.
"""

import re
import unicodedata

from index_config.words import caseless, unmarked

ZWNJ = "\u200c"


def _table(groups: dict[str, str]) -> dict[int, str]:
    return {ord(letter): plain for plain, letters in groups.items() for letter in letters}


# Before NFKC, which would take some of these apart.
_PUNCTUATION = _table({"'": "’‘ʼʻ`´′ꞌꞋ׳＇｀", '"': "“”„″״", "-": "‐‑‒–—−־֊"})
_LETTERS = {
    **_table({"ș": "ş", "Ș": "Ş", "ț": "ţ", "Ț": "Ţ", "oe": "œ", "OE": "Œ", "ə": "ǝ", "Ə": "Ǝ"}),
    **_table({"ك": "ک", "ه": "ہ", "ه\u0654": "ۀۂ", "ة": "ۃ", "ا": "ٱ"}),
    **_table({"וו": "װ", "וי": "ױ", "יי": "ײ"}),
    # Letters that are also typed as a consonant, a virama and a joiner.
    **_table({"ত্": "ৎ", "ണ്": "ൺ", "ന്": "ൻ", "ര്": "ർ", "ല്": "ൽ", "ള്": "ൾ", "ക്": "ൿ"}),
}
_KATAKANA = {code: code - 0x60 for code in (*range(0x30A1, 0x30F7), 0x30FD, 0x30FE)}
# Pashto tells its forms of yeh apart, and Arabic and Uyghur the one without dots.
_YEH: dict[str, dict[int, str]] = {
    "ps": {},
    **{code: _table({"ي": "یى"}) for code in ("fa", "pes", "prs", "ur", "ckb", "ku", "pa", "pnb")},
}
_PERSIAN_YEH = _table({"ي": "ی"})
# Soft hyphens, joiners, marks of direction and variation selectors. Between Arabic letters, a
# non-joiner is spelling.
_ARABIC = "[\u0620-\u06ff]"
_INVISIBLE = re.compile(
    "[\xad\u034f\u061c\u180b-\u180d\u200b\u200d-\u200f\u202a-\u202e\u2060\u2066-\u2069"
    f"\ufe00-\ufe0f\ufeff\U000e0100-\U000e01ef]|(?<!{_ARABIC}){ZWNJ}|{ZWNJ}(?!{ZWNJ}*{_ARABIC})"
)
_DIGIT = re.compile(r"(?![0-9])\d")
# Vietnamese has two customs for the tone mark: hòa and hoà.
_EARLY_TONE = re.compile("([ouOU])([\u0300\u0301\u0303\u0309\u0323])([aeyAEY])")
_TONOS = str.maketrans("άέήίόύώ\u0390\u03b0", "αεηιουωϊϋ")
# What is typed where a keyboard lacks the letter, and letters that are often taken for each other.
_STAND_INS: dict[int, str | int] = {
    **_table({"i": "ıɨіӏ", "d": "đðɗɖ", "l": "ł", "o": "øɔ", "ae": "æ", "th": "þ", "h": "ħ"}),
    **_table({"e": "əɛә", "n": "ŋɲ", "b": "ɓ", "k": "ƙ", "u": "ʉ", "'": "ʾʿʔʽ"}),
    **_table({"ي": "یىےېۍ", "ه": "ةھە", "ك": "ڪ", "ं": "ँ", "": ZWNJ}),
    **str.maketrans("ぁぃぅぇぉっゃゅょゎךםןףץ", "あいうえおつやゆよわכמנפצ"),
}
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})


def any_keyboard(text: str, language: str) -> str:
    """The same letters, marks and case, whichever keyboard or program they came from."""
    plain = text.translate(_PUNCTUATION)
    if not plain.isascii():
        base = language.partition("-")[0]
        plain = unicodedata.normalize("NFKC", _INVISIBLE.sub("", plain))
        plain = plain.translate(_LETTERS).translate(_YEH.get(base, _PERSIAN_YEH))
        plain = _DIGIT.sub(lambda digit: str(int(digit[0])), plain)
        if base == "vi":
            plain = _EARLY_TONE.sub(r"\1\3\2", unicodedata.normalize("NFD", plain))
    return unicodedata.normalize("NFC", " ".join(plain.split()) or text)


def any_case(text: str, language: str) -> str:
    """As `any_keyboard`, without case or the choice between the two kinds of kana."""
    plain = caseless(any_keyboard(text, language), language)
    # Programs often lower İ to an i with a second dot.
    return plain if plain.isascii() else plain.replace("i\u0307", "i").translate(_KATAKANA)


def any_marks(text: str, language: str) -> str:
    """As `any_case`, without the marks that a writer may leave out."""
    if (plain := any_case(text, language)).isascii():
        return plain
    plain = unmarked(plain, language).translate(_TONOS)
    return plain.replace("ё", "е") if language.partition("-")[0] == "ru" else plain


def outline(text: str, language: str) -> str:
    """As `any_marks`, without accents either. Different words can share it."""
    if (plain := any_marks(text, language)).isascii():
        return plain
    return unaccented(plain).translate(_STAND_INS) or plain


def unaccented(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text)
    return "".join(letter for letter in letters if not unicodedata.combining(letter)) or text


def spelt_out(text: str) -> str:
    """Lower case, with the digraphs that stand in for German and Nordic letters."""
    return text.casefold().translate(_UMLAUTS)
