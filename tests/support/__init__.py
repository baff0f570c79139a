"""Synthetic data, and the command line as a user runs it."""

import io
import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from PIL import Image

from ingest import Options, Vectors

ROOT = Path(__file__).parents[2]
ENGINE = [sys.executable, "-m", "cli"]
ENVIRONMENT = {k: v for k, v in os.environ.items() if k != "PICTOLEX_INDEX"} | {
    "PYTHONPATH": str(ROOT)
}


def run(*arguments, status=0, stdin="", cwd=None, **environment):
    done = subprocess.run(
        [*ENGINE, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=ENVIRONMENT | environment,
        timeout=300,
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def run_json(*arguments, **options):
    return [json.loads(line) for line in run(*arguments, "--json", **options).stdout.splitlines()]


def write_vectors(path, words):
    rows = [(word, vector) for word, vectors in words.items() for vector in vectors]
    columns = {"word": [word for word, _ in rows], "vector": [vector for _, vector in rows]}
    pq.write_table(pa.table(columns), path)
    return path


def add(index, lang, words, **options):
    with TemporaryDirectory() as scratch:
        file = write_vectors(Path(scratch, "batch.parquet"), words)
        return index.ingest(Vectors(file, Options(**options)), lang, model="synthetic")


def clustered_words(prefix, sizes, dimension, seed, meanings_seed=0):
    """Word `n` of every language with the same `meanings_seed` is about the same thing."""
    spectrum = (np.arange(dimension) + 3.0) ** -0.6
    spectrum /= np.linalg.norm(spectrum)
    meanings = np.random.default_rng(meanings_seed).standard_normal((len(sizes), dimension))
    random = np.random.default_rng(seed)
    return {
        f"{prefix}{n}": (
            dimension**-0.5
            + 0.6
            * spectrum
            * (meanings[n] + random.uniform(0.3, 1.5) * random.standard_normal((size, dimension)))
        ).astype(np.float32)
        for n, size in enumerate(sizes)
    }


def picture(seed):
    blocks = np.random.default_rng(seed).integers(0, 256, (4, 4, 3), np.uint8)
    encoded = io.BytesIO()
    Image.fromarray(blocks).resize((160, 160), Image.Resampling.NEAREST).save(encoded, "PNG")
    return encoded.getvalue()


def write_folder(folder, words):
    """`words` maps each word to the seeds of its pictures."""
    for word, seeds in words.items():
        (folder / word).mkdir(parents=True, exist_ok=True)
        for seed in seeds:
            (folder / word / f"{seed}.png").write_bytes(picture(seed))
    return folder


INDONESIAN = "Kucing itu sedang tidur di atas meja. Mereka tidak bisa pergi ke pasar karena hujan."
ENGLISH = "The weather was so bad that they could not go to the market, and stayed at home."


def statuses(index, lang):
    """Each item's status and cause, by the last part of its origin."""
    return {item.origin.rpartition("/")[2]: (item.status, item.cause) for item in index.items(lang)}
