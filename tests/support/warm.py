"""Importing this loads the search kernels and what the writing commands import late."""

import numpy as np

import tests.support.interruptions  # noqa: F401
from engine.kernels import avgmax
from engine.kernels.products import products
from index_config.languages import language_code

rows, ends = np.ones((1, 4), np.float32), np.arange(2)
products(rows, rows)
avgmax.exact_avgmax(rows.astype(np.float16), ends[:1], ends[1:], avgmax.float_panel(rows, ends))
avgmax.coded_avgmax(rows.astype(np.uint8), ends[:1], ends[1:], avgmax.byte_panel(rows, ends))
language_code("Indonesian")
