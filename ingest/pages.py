"""What is kept of the page that an image was found on."""

import re
from itertools import islice

from index_config.words import folded, spelling

MOST_SENTENCES, LONGEST_SENTENCE = 3, 400


def sentences_with(word: str, page_text: str) -> str:
    """The page's first few sentences that contain the word, one a line."""
    whole_word = re.compile(rf"(?<!\w){re.escape(folded(word))}(?!\w)")
    sentences = re.split(r"(?<=[.!?])\s+|\n", page_text)
    found = (
        spelling(sentence)
        for sentence in sentences
        if len(sentence) <= LONGEST_SENTENCE and whole_word.search(folded(sentence))
    )
    return "\n".join(islice(found, MOST_SENTENCES))
