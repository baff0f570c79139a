"""Bulk lookups on a CUDA GPU, beside flash-maxsim and late-interaction-kernels, in one run.

Install both peers first. FOLDER holds en.parquet, whose words all have as many images, and
qaa.parquet, likewise. The peers get every vector on the device beforehand, and are timed until
their ten best are on the host. Pictolex is timed through `Index.translate_many`, from words to
`Lookup`s. Agreement is with exhaustive scoring in float32.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch

from benchmarks.measure import machine
from engine import Index
from engine.methods.base import Pair
from engine.methods.registry import find_method
from ingest import Vectors

K, REPEATS, CHECKED_WORDS, PEER_BATCH = 10, 5, 200, 256


def timed(work: Callable[[], list]) -> tuple[float, list]:
    """The median seconds after a warm-up, and the result."""
    result, seconds = work(), []
    for _ in range(REPEATS):
        started = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - started)
    return float(np.median(seconds)), result


def peers(queries: torch.Tensor, words: torch.Tensor) -> dict[str, Callable[[], list]]:
    import flash_maxsim as flash
    import late_interaction_kernels as late

    codes, steps = flash.quantize_int8_symmetric(words)
    by_batch = {
        "flash-maxsim": lambda some: flash.flash_maxsim_batched(some, words, pad_lq=False),
        "flash-maxsim, by word": lambda some: torch.stack(
            [flash.flash_maxsim(each, words) for each in some]
        ),
        "flash-maxsim, int8": lambda some: torch.stack(
            [flash.flash_maxsim_int8x8(each, codes, steps) for each in some]
        ),
        "late-interaction-kernels": lambda some: late.maxsim(some, words),
    }

    def best(score: Callable) -> Callable[[], list]:
        parts = queries.split(PEER_BATCH)
        return lambda: torch.cat([score(some).topk(K).indices for some in parts]).tolist()

    return {name: best(score) for name, score in by_batch.items()}


def exhaustive(index: Index, method: str, words: torch.Tensor) -> list[list[int]]:
    """The probes and the other terms come from the CPU's code, and the products from torch's."""
    source, target = map(index._reader.language, ("qaa", "en"))
    scoring = find_method(method).scoring(
        Pair(index._reader, source, index._reader.searcher(target))
    )
    rows, slots, best = words.float(), target.catalogue.candidates(), []
    for slot in source.catalogue.candidates()[:CHECKED_WORDS]:
        query = scoring(source.images([slot]))
        scores = (rows @ torch.tensor(query.probes.T, device="cuda")).amax(1).mean(1).cpu().numpy()
        best.append(np.argsort(-scores - query.other_terms(query.likeness(slots), slots))[:K])
    return best


@torch.inference_mode()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    print(f"{machine()}; {torch.cuda.get_device_name()}")
    with Index(folder / "index") as index:
        sides = []
        for code in ("qaa", "en"):
            if not (folder / "index" / "languages" / code).exists():
                index.ingest(Vectors(folder / f"{code}.parquet"), code, model="synthetic")
            pack = index._reader.language(code).catalogue
            vectors = np.stack([pack.vectors(slot) for slot in pack.candidates()])
            sides.append(([pack.words[slot] for slot in pack.candidates()], vectors))
        (asked, queries), (names, words) = ((n, torch.tensor(v, device="cuda")) for n, v in sides)
        numbers = {word: number for number, word in enumerate(names)}
        truth = {name: exhaustive(index, name, words) for name in ("avgmax", "calibrated")}
        print(f"Queries {tuple(queries.shape)}, words {tuple(words.shape)}")

        def show(name: str, seconds: float, found: list, method: str = "avgmax") -> None:
            shared = [len({*a} & {*b}) / K for a, b in zip(found, truth[method], strict=False)]
            print(f"| {name} | {1000 * seconds / len(found):.3f} | {np.mean(shared):.4f} |")

        started = time.perf_counter()
        index.translate(asked[0], "qaa", search="gpu")
        print(f"The first lookup, which fills the GPU, took {time.perf_counter() - started:.1f} s")
        print("| Engine | ms a word | Agreement |\n|---|---|---|")
        for method, search, some in (
            ("calibrated", "gpu", asked),
            ("avgmax", "gpu", asked),
            ("calibrated", "scan", asked[:CHECKED_WORDS]),
        ):
            options = {"method": method, "search": search, "glosses": False}
            seconds, lookups = timed(
                lambda some=some, options=options: list(
                    index.translate_many(some, "qaa", **options)
                )
            )
            found = [[numbers[each.word] for each in lookup.translations] for lookup in lookups]
            show(f"Pictolex, {method} by {search}", seconds, found, method)
        for name, work in peers(queries, words).items():
            show(name, *timed(work))


if __name__ == "__main__":
    main()
