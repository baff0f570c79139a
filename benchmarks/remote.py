"""The agreement of a server client's search, simulated on a folder. It says nothing of speed."""

import argparse

import numpy as np

from benchmarks.search import METHODS, TIE, K
from engine.arrays import spread
from engine.home import open_home
from engine.progress import silent
from engine.search.options import Method, Search
from engine.search.remote import shortlist
from engine.snapshots import Snapshots


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("index")
    parser.add_argument("--from", dest="source", default="qaa")
    parser.add_argument("--queries", type=int, default=40)
    arguments = parser.parse_args()
    snapshots = Snapshots(open_home(arguments.index))
    source, searcher = (
        snapshots.language(arguments.source),
        snapshots.searcher(snapshots.language("en")),
    )
    slots = source.pack.shuffled[spread(len(source.pack.slots), arguments.queries)]
    print("| Method | Words scored | Agreement with a scan |\n|---|---|---|")
    for method in METHODS:
        scoring, counts, kept = snapshots.scoring(Method(method), source, searcher, silent), [], []
        queries = (scoring(source.images([slot])) for slot in slots)
        for proposal in searcher.proposals(queries, Search.SCAN, K):
            _, scores = shortlist(searcher.nearest, proposal.query, searcher.candidates, K)
            counts.append(len(scores))
            kept.append(np.sort(scores)[-K:] >= proposal.rescorer.best(K)[1].min() - TIE)
        print(f"| {method} | {np.mean(counts):.0f} | {np.mean(kept):.3f} |")


if __name__ == "__main__":
    main()
