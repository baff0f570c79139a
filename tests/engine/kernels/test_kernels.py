import subprocess
import sys

import llvmlite.binding
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine.arrays import offsets_of, to_halves, unit_rows
from engine.kernels import avgmax as kernels
from engine.kernels.loops import VARIANT
from engine.kernels.products import products
from engine.kernels.steps import VARIANTS, best_variant
from tests.support import ENVIRONMENT, ROOT, oracle

sizes = st.lists(st.integers(1, 70) | st.sampled_from([129, 1000]), min_size=1, max_size=4)
seeds = st.integers(0, 2**32)


def sets(random, sizes, dimension):
    return random.standard_normal((sum(sizes), dimension), np.float32), offsets_of(sizes)


@given(sizes, sizes, st.integers(1, 40) | st.sampled_from([511, 768]), seeds)
def test_native_exact_scores_match_float64(word_sizes, query_sizes, dimension, seed):
    random = np.random.default_rng(seed)
    rows, offsets = sets(random, word_sizes, dimension)
    images, bounds = sets(random, query_sizes, dimension)
    panel = kernels.float_panel(to_halves(unit_rows(images)), bounds)
    found = kernels.exact_avgmax(to_halves(unit_rows(rows)), offsets[:-1], offsets[1:], panel)
    expected = [
        [oracle.avgmax(query, word) for query in np.split(images, bounds[1:-1])]
        for word in np.split(rows, offsets[1:-1])
    ]
    np.testing.assert_allclose(found, expected, atol=1e-3)


@given(sizes, st.integers(1, 140), st.sampled_from([4, 8, 36, 128, 512]), seeds)
def test_native_byte_products_are_the_true_integers(word_sizes, count, width, seed):
    random = np.random.default_rng(seed)
    rows, offsets = sets(random, word_sizes, width)
    # Rows of one length, and queries along and against them, reach the 16-bit limit.
    rows = unit_rows(np.sign(rows) if seed % 2 else rows)
    images = rows[random.integers(len(rows), size=count)] * random.choice([-1, 1], (count, 1))
    images = images.astype(np.float32)
    codes = kernels.encode_rows(rows, kernels.row_step(rows))
    panel = kernels.byte_panel(images, np.arange(count + 1))
    found = kernels.coded_avgmax(codes, offsets[:-1], offsets[1:], panel)

    queries = np.rint(images / panel.weights[:, None]).astype(np.int64)
    expected = np.maximum.reduceat((codes.astype(np.int64) - 128) @ queries.T, offsets[:-1])
    np.testing.assert_array_equal(np.rint(found / panel.weights), expected)


def test_native_widening_is_exact_for_every_finite_float16():
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)][:, None]
    rows = np.arange(len(halves))
    found = kernels.exact_avgmax(
        halves, rows, rows + 1, kernels.float_panel([[1]], offsets_of([1]))
    )
    np.testing.assert_array_equal(found, halves.astype(np.float32))


def test_native_ties_are_exact_wherever_the_rows_stand():
    random = np.random.default_rng(0)
    images = unit_rows(random.standard_normal((37, 100)))
    word = unit_rows(random.standard_normal((11, 100))).astype(np.float16)
    rows = np.concatenate([random.permutation(word) for _ in range(500)])
    starts = np.arange(500) * 11
    found = kernels.exact_avgmax(
        rows, starts, starts + 11, kernels.float_panel(images, offsets_of([37]))
    )
    assert len(np.unique(found)) == 1


def test_rounding_spares_cosines_in_a_narrow_cone():
    vectors = np.random.default_rng(0).standard_normal((300, 512)) + 1
    vectors[:, 0] += 22
    units, exact = unit_rows(vectors), oracle.unit(vectors) @ oracle.unit(vectors).T
    ours, plain = (rows.astype(float) for rows in (to_halves(units), units.astype(np.float16)))
    ratio = np.abs(ours @ ours.T - exact).mean() / np.abs(plain @ plain.T - exact).mean()
    # The small coordinates of two of these vectors have cosine 0.5, so half the error cancels.
    assert ratio == pytest.approx(0.5, abs=0.05)


def test_products_match_numpy():
    left, right = np.random.default_rng(0).standard_normal((2, 9, 77), np.float32)
    np.testing.assert_allclose(products(left, right), left @ right.T, atol=1e-4)


@pytest.mark.sweep
@pytest.mark.parametrize("variant", [v for v in VARIANTS if v != VARIANT], ids=lambda v: v.name)
def test_every_other_variant_that_this_cpu_can_run(variant):
    host = {name for name, has in llvmlite.binding.get_host_cpu_features().items() if has}
    if not variant.features <= host:
        pytest.skip(f"this CPU cannot run {variant.name}")
    assert best_variant(variant.features) == variant
    features = ",".join(f"+{name}" for name in sorted(variant.features))
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": features}
    check = f"from engine.kernels.loops import VARIANT; assert VARIANT.name == {variant.name!r}"
    for arguments in (["-c", check], ["-m", "pytest", "-q", __file__, "-k", "test_native"]):
        subprocess.run([sys.executable, *arguments], env=ENVIRONMENT | target, cwd=ROOT, check=True)
