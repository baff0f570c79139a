"""Each engine behind one interface, with its sweep. Its library is imported only on use."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from benchmarks.baseline import BlockedNumpy, read_words
from benchmarks.peers.task import K, Task
from engine.arrays import Floats, least

CORES = os.cpu_count() or 1
# k-means on a million vectors would take each PLAID-family peer some ten minutes of CPU time.
MOST_CLUSTERED = 250_000
Queries = Sequence[tuple[str, Floats]]
Sweep = dict[str, dict[str, Any]]


class Engine:
    """One way to build one `family`'s index. `package` is the distribution that does the work."""

    family: str
    package: str
    has_index = True
    is_apart = False
    """Whether it runs in the peers' environment."""
    warmed: tuple[str, ...] = ()
    """The settings that are run before any is timed. By default it is the first."""

    def __init__(self, variant: str = "") -> None:
        self.variant = variant
        self.name = f"{self.family} {variant}".strip()

    def build(self, task: Task, folder: Path) -> None:
        raise NotImplementedError

    def open(self, task: Task, folder: Path) -> Sweep:
        """Load the index, and name the settings to try."""
        raise NotImplementedError

    def search(self, queries: Queries, **setting: Any) -> list[list[str]]:
        raise NotImplementedError


class Pictolex(Engine):
    family, package = "Pictolex", "pictolex"
    LOOKUP, BULK = "likely, auto", "likely, scan"
    warmed = (LOOKUP, "avgmax, scan", *["avgmax, neighbours"] * 4)

    def build(self, task: Task, folder: Path) -> None:
        from engine import Index
        from index_config.schema import MODEL_METADATA
        from ingest import Vectors

        with Index(folder) as index:
            for language in (task.source, task.target):
                file = task.file.with_stem(language)
                is_named = MODEL_METADATA in (pq.read_schema(file).metadata or {})
                index.ingest(Vectors(file), language, model=None if is_named else "synthetic")

    def open(self, task: Task, folder: Path) -> Sweep:
        from engine import Index

        self._index, self._languages = Index(folder), (task.source, task.target)
        return {
            f"{method}, {search}": {"method": method, "search": search}
            for method in ("likely", "avgmax")
            for search in ("auto", "neighbours", "scan")
        }

    def search(self, queries: Queries, **setting: Any) -> list[list[str]]:
        words = [word for word, _ in queries]
        lookups = list(
            self._index.translate_many(words, *self._languages, k=K, glosses=False, **setting)
        )
        if setting["search"] == "neighbours" and lookups[0].search != "neighbours":
            raise SystemExit("Another process holds the index, so lookups fall back to a scan.")
        return [[each.word for each in lookup.translations] for lookup in lookups]


class Numpy(Engine):
    family, package, has_index = "Blocked NumPy", "numpy", False

    def open(self, task: Task, folder: Path) -> Sweep:
        self._baseline = BlockedNumpy(read_words(task.file))
        self._baseline.tune(task.queries[0][1])
        return {"float32": {}}

    def search(self, queries: Queries) -> list[list[str]]:
        words, scores = self._baseline.words, self._baseline.scores
        return [[words[at] for at in least(-scores(images), K)] for _, images in queries]


class Torch(Engine):
    """The baseline's blocks, shared by a batch. Centring keeps the order, and spares bfloat16."""

    family, package, has_index = "torch", "torch", False
    BATCH = 8

    def open(self, task: Task, folder: Path) -> Sweep:
        import torch

        images, self._type = read_words(task.file), getattr(torch, self.variant)
        self._words = sorted(images, key=lambda word: len(images[word]))
        centre = np.mean([each.mean(axis=0) for each in images.values()], axis=0)
        sets: dict[int, list] = {}
        for word in self._words:
            centred = torch.from_numpy(images[word] - centre).to(self._type)
            sets.setdefault(len(centred), []).append(centred)
        self._groups = [torch.stack(sets.pop(size)) for size in list(sets)]
        sweep = {f"blocks of {rows:,}": {"rows": rows} for rows in (2048, 16_384)}
        if self.variant == "float32":
            return sweep
        self._halves = [torch.from_numpy(images[word]).half() for word in self._words]
        return sweep | {"blocks of 4,096, 20 rescored": {"rows": 4096, "rescored": 20}}

    def search(self, queries: Queries, rows: int, rescored: int = 0) -> list[list[str]]:
        import torch

        found = []
        for start in range(0, len(queries), self.BATCH):
            batch = [torch.from_numpy(images) for _, images in queries[start : start + self.BATCH]]
            columns, sizes = torch.cat(batch).to(self._type).T, [len(each) for each in batch]
            maxima = torch.cat(
                [
                    (block @ columns).amax(1)
                    for group in self._groups
                    for block in group.split(max(1, rows // group.shape[1]))
                ]
            )
            for images, best in zip(batch, maxima.float().split(sizes, 1), strict=True):
                top = least(-best.sum(1).numpy(), rescored or K)
                if rescored:
                    exact = [(self._halves[at].float() @ images.T).amax(0).sum() for at in top]
                    top = top[least(-np.array(exact), K)]
                found.append([self._words[at] for at in top])
        return found


class TorchByMeans(Engine):
    """The default method in torch, with Pictolex's own calibration and its shortlist by means."""

    family, package, has_index = "torch by means", "torch", False

    def open(self, task: Task, folder: Path) -> Sweep:
        import torch

        from engine import Index
        from engine.methods.base import Pair
        from engine.methods.likely import Likely

        reader = Index(folder)._reader
        source, target = map(reader.language, (task.source, task.target))
        self._fitted = Likely().calibration(Pair(reader, source, reader.searcher(target)))
        pack, sent = target.catalogue, torch.tensor
        self._words, self._sizes = pack.words, sent(pack.sizes)
        self._means, self._reach = sent(pack.means), sent(pack.reach)
        self._rows = sent(np.concatenate(list(map(pack.vectors, range(len(pack.words))))))
        self._starts = self._sizes.cumsum(0) - self._sizes
        return {f"likely, {depth} rescored": {"depth": depth} for depth in (20, 40, 60, 100)}

    def search(self, queries: Queries, depth: int) -> list[list[str]]:
        import torch

        from engine.methods.calibrated.query import CENTROID_WEIGHT
        from engine.search.query import LIKENESS_WEIGHT, REACH_WEIGHT

        fitted, sent, found = self._fitted, torch.from_numpy, []
        axes, scale = sent(fitted.whitening.axes), float(fitted.scale)
        for _, images in queries:
            centred = sent(images - fitted.source_centre)
            applied = centred - centred @ axes.T @ axes
            lengths = (applied * centred).sum(1, keepdim=True).sqrt()
            probes = scale * applied / lengths
            centre = probes.mean(0)
            likeness, at_centre = self._means @ centre, centre @ sent(fitted.target_centre)
            weight = float(CENTROID_WEIGHT) / (scale * centre @ (centred / lengths).mean(0)).sqrt()
            others = weight * (likeness - at_centre) / sent(fitted.centroid_lengths)
            others -= sent(fitted.penalties)
            reach = float(REACH_WEIGHT) * probes.norm(dim=1).mean() * self._reach
            top = (float(LIKENESS_WEIGHT) * likeness + reach + others).topk(depth).indices
            sizes = self._sizes[top]
            rows = torch.arange(int(sizes.sum()))
            rows += (self._starts[top] - sizes.cumsum(0) + sizes).repeat_interleave(sizes)
            products = self._rows.index_select(0, rows).float() @ probes.T
            scores = torch.segment_reduce(products, "max", lengths=sizes).mean(1) + others[top]
            found.append([self._words[at] for at in top[scores.topk(K).indices].tolist()])
        return found


class Qdrant(Engine):
    """A point is a word: its images as one multivector, in float16 and int8, and their centroid.

    Qdrant advises no graph over multivectors, whose comparisons are dear, and a pooled prefetch.
    """

    family, package = "Qdrant MaxSim", "qdrant-edge-py"

    def build(self, task: Task, folder: Path) -> None:
        import qdrant_edge as qdrant

        images = list(read_words(task.file).values())
        dimension, links = images[0].shape[1], 8 if self.variant == "graph" else 0
        multivectors = qdrant.EdgeVectorParams(
            dimension,
            qdrant.Distance.Dot,
            multivector_config=qdrant.MultiVectorConfig(qdrant.MultiVectorComparator.MaxSim),
            datatype=qdrant.VectorStorageDatatype.Float16,
            quantization_config=qdrant.ScalarQuantizationConfig(qdrant.ScalarType.Int8),
            hnsw_config=qdrant.HnswIndexConfig(links, 32, 10),
        )
        centroids = qdrant.EdgeVectorParams(
            dimension, qdrant.Distance.Cosine, hnsw_config=qdrant.HnswIndexConfig(0, 32, 10)
        )
        config = qdrant.EdgeConfig(
            {"images": multivectors, "centroid": centroids},
            optimizers=qdrant.EdgeOptimizersConfig(
                default_segment_number=2 * CORES, max_segment_size=1 << 24, indexing_threshold=1
            ),
            wal_enabled=False,
        )
        folder.mkdir()
        shard = qdrant.EdgeShard.create(str(folder), config)
        # One segment a core, since a query is shared out by segment.
        for part in np.array_split(np.arange(len(images)), CORES):
            for at in part.tolist():
                vectors = {"images": images[at].tolist(), "centroid": images[at].mean(0).tolist()}
                shard.update(qdrant.UpdateOperation.upsert_points([qdrant.Point(at, vectors)]))
            shard.optimize()
        shard.flush()
        shard.close()

    def open(self, task: Task, folder: Path) -> Sweep:
        import qdrant_edge as qdrant

        self._shard, self._words = qdrant.EdgeShard.load(str(folder)), task.words
        if self.variant == "graph":
            return {
                f"ef {ef}, {10 * more} rescored": {"ef": ef, "oversampling": more}
                for ef, more in ((20, 2), (64, 3), (200, 3), (600, 5))
            }
        return {
            "float16": {"exact": True},
            "int8": {},
            "int8, 30 rescored": {"oversampling": 3},
            **{
                f"{share:.0%} by centroid, 30 rescored": {"oversampling": 3, "share": share}
                for share in (0.02, 0.05, 0.1, 0.4)
            },
        }

    def search(
        self,
        queries: Queries,
        exact: bool = False,
        ef: int | None = None,
        oversampling: int | None = None,
        share: float = 0,
    ) -> list[list[str]]:
        import qdrant_edge as qdrant

        quantised = qdrant.QuantizationSearchParams(exact, bool(oversampling), oversampling)
        params, requests = qdrant.SearchParams(ef, exact, quantised), []
        for _, images in queries:
            centroid = qdrant.Query.Nearest(images.mean(axis=0).tolist(), "centroid")
            shortlist = max(K, round(share * len(self._words)))
            requests.append(
                qdrant.QueryRequest(
                    K,
                    query=qdrant.Query.Nearest(images.tolist(), "images"),
                    prefetches=[qdrant.Prefetch(shortlist, centroid)] if share else None,
                    params=params,
                    with_payload=False,
                    with_vector=False,
                )
            )
        replies = self._shard.query_batch(qdrant.QueryBatchRequest(requests))
        return [[self._words[hit.id] for hit in reply] for reply in replies]


def clustered_words(task: Task) -> int | None:
    """How many words k-means sees, if that is fewer than by default."""
    return len(task.words) * MOST_CLUSTERED // task.images if task.images > MOST_CLUSTERED else None


def _tensors(arrays: Any) -> list:
    import torch

    return [torch.from_numpy(each) for each in arrays]


class FastPlaid(Engine):
    """With its default of 4 bits, no setting reached an agreement of 0.99 on real embeddings."""

    family, package, is_apart = "fast-plaid", "fast-plaid", True

    def build(self, task: Task, folder: Path) -> None:
        from fast_plaid.search import FastPlaid

        FastPlaid(str(folder), "cpu").create(
            _tensors(read_words(task.file).values()),
            nbits=8,
            n_samples_kmeans=clustered_words(task),
        )

    def open(self, task: Task, folder: Path) -> Sweep:
        from fast_plaid.search import FastPlaid

        self._index, self._words = FastPlaid(str(folder), "cpu"), task.words
        return {
            f"probes {probes}, scored {scored:,}": {"n_ivf_probe": probes, "n_full_scores": scored}
            for probes, scored in ((1, 256), (8, 256), (4, 1024), (8, 4096), (32, 16_384))
        }

    def search(self, queries: Queries, **setting: Any) -> list[list[str]]:
        tensors, threads = _tensors(images for _, images in queries), min(CORES, len(queries))
        found = self._index.search(tensors, K, show_progress=False, n_processes=threads, **setting)
        return [[self._words[at] for at, _ in reply] for reply in found]


class Warp(Engine):
    family, package, is_apart = "xtr-warp-rs", "xtr-warp-rs", True

    def build(self, task: Task, folder: Path) -> None:
        from xtr_warp import XTRWarp

        XTRWarp(str(folder)).create(
            _tensors(read_words(task.file).values()),
            "cpu",
            n_samples_kmeans=clustered_words(task),
            show_progress=False,
            # Any more, at 512 dimensions, is past the size that torch can take quantiles of.
            codec_sample_max_tokens=20_000 * 512 // task.queries[0][1].shape[1],
        )

    def open(self, task: Task, folder: Path) -> Sweep:
        from xtr_warp import XTRWarp

        self._index, self._words = XTRWarp(str(folder)).load("cpu", mmap=False), task.words
        centroids = len(np.load(folder / "centroids.npy", mmap_mode="r"))
        unpruned = {"centroid_score_threshold": 0.0, "max_candidates": len(task.words)}
        return {"default": {}} | {
            f"probes {probes:,}": {
                "nprobe": probes,
                "bound": min(centroids, 8 * probes),
                # Missing scores are taken from the centroid that this many vectors reach.
                "t_prime": min(task.images, 2 * probes * task.images // centroids),
                **unpruned,
            }
            for probes in (8, 32, 128, 512, 2048)
            if probes <= centroids
        }

    def search(self, queries: Queries, **setting: Any) -> list[list[str]]:
        tensors = _tensors(images for _, images in queries)
        found = self._index.search(tensors, K, CORES, show_progress=False, **setting)
        return [[self._words[at] for at, _ in reply] for reply in found]


ENGINES = {
    engine.name.lower().replace(" ", "-"): engine
    for engine in (
        Pictolex(),
        Numpy(),
        Torch("float32"),
        Torch("bfloat16"),
        TorchByMeans(),
        Qdrant("flat"),
        Warp("4-bit"),
        FastPlaid("8-bit"),
        Qdrant("graph"),
    )
}
