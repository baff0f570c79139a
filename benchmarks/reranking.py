"""Images with word vectors, and with edit distance, on emoji keywords; and reading word vectors."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.measure import machine
from benchmarks.real_data import RealData
from engine import Index
from engine.files.dictionary import Dictionary, read_dictionary
from engine.files.word_vectors import read_vectors
from engine.methods.combined import Combination
from engine.results.training import Alignment, Pictured, RerankTraining, TopAccuracy
from index_config.words import folded, word_hash

LANGUAGES = ("fr", "es", "id")
VECTOR_WORDS, VECTOR_DIMENSION = 200_000, 300


def cell(result: TopAccuracy) -> str:
    return f"{result.top1:.3f} / {result.top10:.3f}"


def french_vectors(real: RealData) -> list[Path]:
    return [real.data / "word-vectors" / f"{each}.vec.gz" for each in ("fr", "en")]


def train_french(real: RealData, index: Index) -> RerankTraining:
    french, english = french_vectors(real)
    dictionary = real.dictionary("fr")
    return index.train_reranker(dictionary, "fr", source_vectors=french, target_vectors=english)


def align_french(real: RealData, index: Index) -> Alignment:
    french, english = french_vectors(real)
    return index.train_reranker(source="fr", source_vectors=french, target_vectors=english)


def hashed_part(real: RealData, parts: int, part: int) -> Dictionary:
    """Of the French dictionary. The alignment was tuned on the words with even hashes."""
    pairs = read_dictionary(real.dictionary("fr")).pairs
    return Dictionary(tuple(each for each in pairs if word_hash(folded(each[0])) % parts == part))


def print_alignment(real: RealData, index: Index) -> None:
    started = time.process_time()
    print(f"\n{align_french(real, index)}; {time.process_time() - started:.0f} CPU seconds\n")
    print(f"| Dictionary words | {' | '.join(Pictured)} | Candidates |\n|---|---|---|---|---|")
    for name, words in (
        ("odd hashes", hashed_part(real, 2, 1)),
        ("all", hashed_part(real, 1, 0)),
    ):
        result = index.eval_reranker(words, "fr")
        cells = (f"{cell(each)} ({each.evaluated:,})" for each in result.by_pictures.values())
        print(f"| {name} | {' | '.join(cells)} | {result.candidates:,} |", flush=True)
    print_evaluation(real, index)


def print_evaluation(real: RealData, index: Index) -> None:
    methods, dictionaries = ("calibrated", "reranked"), {"fr": real.dictionary("fr")}
    for each in index.report(dictionaries, methods=methods, candidates="all").evaluations:
        print(
            f"\n{each.method}, {each.evaluated} unseen words, all pictured candidates: {cell(each)}"
        )


def print_reranking(real: RealData, index: Index) -> None:
    started = time.process_time()
    result = train_french(real, index)
    print(
        f"{result.images_alone.evaluated} words, {result.candidates:,} candidates, text by "
        f"{', '.join(result.text_scorers)}; {time.process_time() - started:.0f} CPU seconds\n"
    )
    print("| Model | Most concrete 10% | 50% | 100% |\n|---|---|---|---|")
    for each in (result.images_alone, *result.models):
        print(f"| `{each.model}` | {' | '.join(map(cell, each.most_concrete.values()))} |")
    print_evaluation(real, index)


def print_combinations(real: RealData, index: Index) -> None:
    print("\n| Language | Words | Images | Edit | Default weights | Learnt | Learnt weights |")
    print("|---" * 7 + "|")
    for language in LANGUAGES:
        fixed, learnt = (
            index.combine(language, dictionary=real.dictionary(language), weights=weights)
            for weights in (Combination().weights, None)
        )
        cells = " | ".join(map(cell, (*fixed.models, learnt.models[-1])))
        weights = ", ".join(f"{weight:.2f}" for weight in learnt.weights)
        print(f"| {language} | {fixed.models[0].evaluated} | {cells} | {weights} |", flush=True)


def print_reading() -> None:
    """Against a line-by-line reader, on a synthetic file in fastText's format."""
    values = np.random.default_rng(0).normal(0, 0.1, (1000, VECTOR_DIMENSION))
    rows = [" ".join(f"{value:.4f}" for value in row) for row in values]
    with tempfile.TemporaryDirectory() as scratch:
        with (path := Path(scratch, "words.vec")).open("w") as file:
            file.write(f"{VECTOR_WORDS} {VECTOR_DIMENSION}\n")
            file.writelines(f"w{at} {rows[at % len(rows)]} \n" for at in range(VECTOR_WORDS))

        def plainly() -> object:
            with path.open() as file:
                next(file)
                return np.array([np.array(line.split()[1:], np.float32) for line in file])

        print(f"\nReading {VECTOR_WORDS:,} x {VECTOR_DIMENSION} vectors:")
        readers = {"Pictolex": lambda: read_vectors(path, (), VECTOR_WORDS), "NumPy": plainly}
        for name, read in readers.items():
            wall, cpu = time.perf_counter(), time.process_time()
            read()
            wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
            print(f"{name}: {wall:.1f} s, {cpu:.1f} CPU seconds")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path, help="a folder for pictures and indexes, which is kept")
    arguments = parser.parse_args()
    real = RealData(arguments.data, arguments.work)
    print(machine(), end="\n\n")
    with real.keywords(*LANGUAGES) as index:
        print_reranking(real, index)
        print_alignment(real, index)
        print_combinations(real, index)
    print_reading()


if __name__ == "__main__":
    main()
