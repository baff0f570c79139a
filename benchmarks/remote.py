"""The agreement of a server client's search, simulated on a folder. It says nothing of speed."""

import argparse

import numpy as np

from benchmarks.search import METHODS, TIE, K
from engine.arrays import spread
from engine.backends.open import open_backend
from engine.methods.base import Pair
from engine.methods.registry import find_method
from engine.options import Search
from engine.reader import Reader
from engine.search.server import score_promising


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--queries", type=int, default=40)
    arguments = parser.parse_args()
    reader = Reader(open_backend(arguments.index))
    source, searcher = (
        reader.language(arguments.source),
        reader.searcher(reader.language("en")),
    )
    slots = source.catalogue.shuffled[spread(len(source.catalogue.slots), arguments.queries)]
    print("| Method | Words scored | Agreement with a scan |\n|---|---|---|")
    for method in METHODS:
        scoring, counts, kept = find_method(method).scoring(Pair(reader, source, searcher)), [], []
        queries = (scoring(source.images([slot])) for slot in slots)
        for proposal in searcher.shortlists(queries, Search.SCAN, K):
            _, scores = score_promising(searcher.nearest, proposal.query, searcher.candidates, K)
            counts.append(len(scores))
            kept.append(np.sort(scores)[-K:] >= proposal.rescorer.best(K)[1].min() - TIE)
        print(f"| {method} | {np.mean(counts):.0f} | {np.mean(kept):.3f} |")


if __name__ == "__main__":
    main()
