"""Precision of `engine vocabulary` against WordNet's physical objects, and its time and memory."""

import argparse
import gzip
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measure import ENGINE, machine, run_measured
from engine.objects.listing import object_words
from engine.wordnet.hierarchy import Hierarchy
from index_config.words import word_hash

PHYSICAL_OBJECT, ENCODING = "n00002684", "latin-1"
PLURALS = {"s": "", "es": "", "ies": "y", "men": "man"}


def object_nouns(wordnet: Path) -> tuple[set[str], set[str]]:
    """Nouns that are physical objects in any sense, and those that are in their commonest."""
    objects = Hierarchy(wordnet).descendants(PHYSICAL_OBJECT)
    senses = {}
    for line in (wordnet / "index.noun").read_text().splitlines():
        if not line.startswith(" "):
            word, _, count, *rest = line.split()
            senses[word] = [f"n{offset}" in objects for offset in rest[-int(count) :]]
    for word, own in list(senses.items()):
        for plural, singular in PLURALS.items():
            if word.endswith(singular):
                senses.setdefault(word.removesuffix(singular) + plural, own)
    return (
        {word for word, own in senses.items() if any(own)},
        {word for word, own in senses.items() if own[0]},
    )


def print_precision(corpus: Path, wordnet: Path) -> None:
    golds, found = object_nouns(wordnet), object_words(corpus, encoding=ENCODING)
    longer = object_words(corpus, by_patterns=0, by_similarity=20_000, encoding=ENCODING)
    similar = [each.word for each in longer.words]

    def print_row(name: str, words: Sequence[str]) -> None:
        # The other half chose how neighbours are weighted.
        judged = {word for word in words if word_hash(word) % 2} - set(found.seeds)
        shares = " | ".join(f"{len(judged & gold) / len(judged):.2f}" for gold in golds)
        print(f"| {name} | {len(judged):,} | {shares} |")

    print("| List | Words judged | Any sense | Commonest sense |\n|---|---|---|---|")
    print_row("the default list", [each.word for each in found.words])
    print_row("patterns", [each.word for each in found.words if each.pattern_score])
    for count in (500, 2000, 5000, 20_000):
        print_row(f"similarity, first {count:,}", similar[:count])
    print_row("every candidate (the base rate)", found.candidates)


def print_cost(corpus: Path) -> None:
    text = gzip.decompress(corpus.read_bytes())
    print("\n| Text, MB | Seconds | CPU seconds | Peak memory, MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        file, words = Path(scratch, "text.txt"), Path(scratch, "words.txt")
        for size, copies in ((len(text) // 10, 1), (len(text), 1), (len(text), 10)):
            file.write_bytes(text[:size])
            arguments = [file] * copies + ["--encoding", ENCODING, "-o", words]
            seconds, peak, cpu = run_measured([*ENGINE, "vocabulary", *arguments])
            print(f"| {size * copies / 1e6:.0f} | {seconds:.1f} | {cpu:.1f} | {peak / 1e6:.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default="/usr/share/dictd/gcide.dict.dz")
    parser.add_argument("--wordnet", type=Path, default="/usr/share/wordnet")
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    print_precision(arguments.corpus, arguments.wordnet)
    print_cost(arguments.corpus)


if __name__ == "__main__":
    main()
