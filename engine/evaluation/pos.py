"""Parts of speech: from a table, or the majority tag in sentences; and their transfer."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from unicodedata import normalize

from engine.files.rows import DEFAULT_ENCODING
from engine.files.table import read_table
from engine.progress import Progress, silent
from index_config.errors import InputError, ModelError
from index_config.layout import File
from index_config.words import folded

SPACY_MODEL = "en_core_web_sm"
_TAG_COLUMNS = dict.fromkeys(("pos", "upos", "dom_pos", "part_of_speech"), "tag")
_NO_TAG = {"", "#N/A", "N/A", "NA", "0", "UNCLASSIFIED"}
_UNIVERSAL = {
    **{"ADJECTIVE": "ADJ", "ADVERB": "ADV", "NAME": "PROPN", "PREPOSITION": "ADP"},
    **{"PRONOUN": "PRON", "NUMBER": "NUM", "INTERJECTION": "INTJ"},
    **{"DETERMINER": "DET", "ARTICLE": "DET"},
}


class Tags(dict[str, str]):
    """Each word's tag. It remembers its `file`, so that no report is written over that."""

    file: Path


def read_tags(path: File, encoding: str = DEFAULT_ENCODING) -> Tags:
    """A table with the columns `word` and `tag`. A word listed twice takes its commoner tag."""
    path = Path(path)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in read_table(path, ["word", "tag"], encoding=encoding, aliases=_TAG_COLUMNS):
        row.require_fit(path)
        if (tag := normalize("NFKC", row.cells["tag"]).upper().removesuffix(".")) not in _NO_TAG:
            counts[folded(row.cells["word"])][_UNIVERSAL.get(tag, tag)] += 1
    if not counts:
        raise InputError(f"{path} gives no word a tag.")
    tags = Tags(_majorities(counts))
    tags.file = path.absolute()
    return tags


def majority_tags(
    passages: Iterable[tuple[str, str | None]],
    model: str = SPACY_MODEL,
    progress: Progress = silent,
) -> dict[str, str]:
    """Each word's commonest universal tag by spaCy. A passage may count for one word only."""
    try:
        import spacy
    except ImportError:
        raise ModelError('Tagging needs spaCy: install Pictolex with its "pos" extra.') from None
    try:
        tagger = spacy.load(model, exclude=["parser", "ner", "lemmatizer"])
    except (OSError, ValueError):
        raise ModelError(
            f'spaCy cannot load the model "{model}". Install it, or name another.'
        ) from None

    counts: dict[str, Counter[str]] = defaultdict(Counter)
    pieces = (
        (text[start : start + tagger.max_length], word)
        for text, word in passages
        for start in range(0, len(text), tagger.max_length)
    )
    for done, (tokens, word) in enumerate(tagger.pipe(pieces, as_tuples=True), start=1):
        for token in tokens:
            if token.pos_ and (word is None or folded(token.text) == folded(word)):
                counts[folded(token.text)][token.pos_] += 1
        progress("Tagging", done, None)
    if not counts:
        raise InputError("There is no sentence to tag. Give a text file, or ingest page_text.")
    progress("Tagging", done, done)
    return _majorities(counts)


def foreign_tags(
    translations: Mapping[str, Sequence[str]], tags: Mapping[str, str], own: bool
) -> dict[str, str]:
    """A word takes a tag only if all its translations have it, or, if `own`, its own tag."""
    found = {}
    for word, others in translations.items():
        shared, *rest = {tags.get(folded(each)) for each in ([word] if own else others)}
        if shared and not rest:
            found[word] = shared
    return found


def _majorities(counts: Mapping[str, Counter[str]]) -> dict[str, str]:
    return {word: max(sorted(tags), key=tags.__getitem__) for word, tags in counts.items()}
