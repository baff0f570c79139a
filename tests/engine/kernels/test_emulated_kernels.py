"""Kernel variants for other CPUs, as Numba compiles them, run under emulators against NumPy."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest

from engine.arrays import Bytes, Floats, Ints, offsets_of, unit_rows
from engine.kernels import avgmax
from engine.kernels.steps import VARIANTS
from engine.kernels.tile import TILE_ROWS
from tests.engine.kernels.emulation import harness, passed
from tests.engine.kernels.emulation.harness import Target

AVX512 = "+avx2,+avx512f,+avx512bw"
TARGETS = {
    "avx512-vnni": Target("x86_64", "icelake-server", f"{AVX512},+avx512vnni", "corei7_icelake_u"),
    "avx512": Target("x86_64", "skylake-avx512", AVX512, "corei7_skylake_x"),
    "avx-vnni": Target("x86_64", "alderlake", "+avx2,+avxvnni", "tigerlake"),
    "avx2": Target("x86_64", "haswell", "+avx2", "corei7_haswell_4770"),
    "arm-dotprod": Target("aarch64", "neoverse-n1", "+neon,+fp-armv8,+crc,+lse", "neoverse-n1"),
    "portable": Target("aarch64", "cortex-a72", "+neon", "cortex-a72"),
}
# Each tile width, full and part full, for 4, 8 and 16 lanes, and then more than one tile.
IMAGE_COUNTS = (1, 4, 5, 8, 9, 12, 13, 16, 17, 32, 33, 48, 49, 64, 65, 150)
WORD_SIZES = (*range(1, TILE_ROWS + 2), 2 * TILE_ROWS, 3 * TILE_ROWS + 1)


@dataclass(frozen=True)
class Case:
    name: str
    rows: Floats
    codes: Bytes
    starts: Ints
    stops: Ints
    images: Floats

    def maxima(self, products: np.ndarray) -> np.ndarray:
        spans = zip(self.starts, self.stops, strict=True)
        return np.array([products[start:stop].max(axis=0) for start, stop in spans])


def ragged_case(images: int, width: int) -> Case:
    """Words out of order, with rows between them that a short tile must not count."""
    rng = np.random.default_rng([images, width])
    sizes = rng.permutation(WORD_SIZES)
    starts, order = offsets_of(sizes + 1), rng.permutation(len(sizes))
    rows = unit_rows(rng.normal(size=(starts[-1], width)))
    rows[:, 0] *= 1e-4  # Subnormal in float16.
    codes = avgmax.encode_rows(rows, avgmax.row_step(rows))
    queries = unit_rows(rng.normal(size=(images, width)))
    name = f"{images} images of width {width}"
    return Case(name, rows, codes, starts[order], starts[order] + sizes[order], queries)


def extreme_case(width: int) -> Case:
    """Spikes and flat vectors, each as long as its code may be, aligned and opposed."""
    spikes = np.array([np.arange(width) < count for count in (1, 2, 3, 4, 16, width)], float)
    signs = np.random.default_rng(width).choice([-1, 1], spikes.shape)
    vectors = np.concatenate([spikes, spikes[:, ::-1], spikes * signs])
    rows = unit_rows(np.concatenate([vectors, -vectors]))
    codes = np.concatenate([avgmax.encode_rows(row, avgmax.row_step(row)) for row in rows[:, None]])
    starts = np.arange(len(rows))
    return Case(f"extremes of width {width}", rows, codes, starts, starts + 1, rows)


CASES = [
    *(ragged_case(images, 20) for images in IMAGE_COUNTS),
    ragged_case(70, 512),
    *(extreme_case(width) for width in (4, 64, 512)),
]


def query_bounds(case: Case) -> Ints:
    """Uneven queries, long enough in the larger cases to be summed with vectors."""
    return np.unique(np.minimum([0, 1, 4, 21, len(case.images)], len(case.images)))


def call_kernels(case: Case) -> None:
    """Three calls: each image's best byte product, unscaled, then AvgMax in bytes and floats."""
    bounds, count = query_bounds(case), len(case.images)
    panel = avgmax.byte_panel(case.images, bounds)
    unscaled = replace(panel, weights=np.ones(count, np.float32), bounds=np.arange(count + 1))
    avgmax.coded_avgmax(case.codes, case.starts, case.stops, unscaled)
    avgmax.coded_avgmax(case.codes, case.starts, case.stops, panel)
    halves = case.rows.astype(np.float16)
    avgmax.exact_avgmax(halves, case.starts, case.stops, avgmax.float_panel(case.images, bounds))


def query_steps(case: Case) -> Floats:
    return avgmax.quantisation_steps(case.images, avgmax.QUERY_LENGTH, avgmax.QUERY_PEAK)


def integer_maxima(case: Case) -> Ints:
    queries = np.rint(case.images / query_steps(case)[:, None]).astype(np.int64)
    return case.maxima((case.codes.astype(np.int64) - avgmax.ROW_ZERO) @ queries.T)


def averages(case: Case, maxima: np.ndarray) -> np.ndarray:
    bounds = query_bounds(case)
    return np.add.reduceat(maxima, bounds[:-1], axis=1) / np.diff(bounds)


@dataclass(frozen=True)
class Program:
    target: Target
    calls: list[harness.Call]
    folder: Path


@pytest.fixture(scope="module", params=VARIANTS, ids=lambda variant: variant.name)
def program(request, tmp_path_factory) -> Program:
    variant = request.param
    target = TARGETS[variant.name]
    if passed.is_current():
        pytest.skip("The kernels have not changed since they passed under emulation.")
    if missing := target.missing_programs():
        packages = harness.PACKAGES[target.architecture]
        pytest.skip(f"Not on PATH: {', '.join(missing)}. On Debian, install {packages}.")
    with harness.recording() as calls:
        for case in CASES:
            call_kernels(case)
    folder = tmp_path_factory.mktemp(variant.name)
    assert harness.build(target, calls, folder) == variant.name
    return Program(target, calls, folder)


def test_extreme_cases_reach_both_ends_of_sixteen_bits():
    maxima = integer_maxima(extreme_case(4))
    assert -(2**15) < maxima.min() < -32_000
    assert 32_000 < maxima.max() < 2**15


def test_scores_match_numpy(program):
    results = iter(harness.emulate(program.target, program.calls, program.folder))
    for case in CASES:
        integers = integer_maxima(case)
        np.testing.assert_array_equal(next(results), integers, err_msg=case.name)
        coded = averages(case, integers * query_steps(case))
        np.testing.assert_allclose(next(results), coded, rtol=0, atol=1e-4, err_msg=case.name)
        products = case.rows.astype(np.float16).astype(np.float64) @ case.images.T
        exact = averages(case, case.maxima(products))
        np.testing.assert_allclose(next(results), exact, rtol=0, atol=1e-5, err_msg=case.name)
