"""Folder ingest, end to end, beside plain float32 open_clip with its own transform.

Each side runs in a fresh process and is timed from start to exit, model loading included.
"""

import argparse
import io
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

from benchmarks.measure import ENGINE, machine, run_measured
from index_config.models import resolve_model

PLAIN_BATCH = 32


def embed_plainly(folder: Path, model_name: str, output: Path) -> None:
    import open_clip
    import torch

    model, _, transform = open_clip.create_model_and_transforms(model_name)
    model.eval()
    files, vectors = sorted(folder.absolute().glob("*/*")), []
    with torch.inference_mode():
        for start in range(0, len(files), PLAIN_BATCH):
            images = [transform(Image.open(file)) for file in files[start : start + PLAIN_BATCH]]
            vectors.append(model.encode_image(torch.stack(images), normalize=True).numpy())
    np.savez(output, files=[str(file) for file in files], vectors=np.concatenate(vectors))


def write_drawings(folder: Path, count: int) -> None:
    from ingest.demo.pack import DemoPack

    pack = DemoPack()
    for concept in pack.concepts(full=True)[: count // 3]:
        (folder / concept).mkdir(parents=True)
        for number, (_, data) in enumerate(pack.pictures(concept, "en")):
            Image.open(io.BytesIO(data)).resize((256, 256)).save(folder / concept / f"{number}.jpg")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="<word>/<images>; default: the demo's drawings")
    parser.add_argument("--images", type=int, default=1900, help="how many drawings")
    parser.add_argument("--model", type=resolve_model, default="default")
    parser.add_argument("--plain-output", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain_output:
        embed_plainly(arguments.folder, arguments.model, arguments.plain_output)
        return

    from engine import Index
    from engine.embed import load_embedder

    description = load_embedder(arguments.model).description  # This also downloads the model.
    with tempfile.TemporaryDirectory() as name:
        scratch, model = Path(name), ("--model", arguments.model)
        folder = arguments.folder or scratch / "drawings"
        if not arguments.folder:
            write_drawings(folder, arguments.images)
        plain_options = ("--folder", folder, "--plain-output", scratch / "plain.npz", *model)
        plain_seconds, *_ = run_measured(
            [sys.executable, "-m", "benchmarks.ingest", *plain_options]
        )
        options = ("--lang", "en", "--index", scratch / "index", *model)
        seconds, *_ = run_measured([*ENGINE, "ingest", "folder", folder, *options])

        Index(scratch / "index").export_vectors("en", scratch / "ours.parquet")
        ours = pq.read_table(scratch / "ours.parquet").to_pydict()
        saved = np.load(scratch / "plain.npz")
        plain = dict(zip(saved["files"], saved["vectors"], strict=True))
    pairs = zip(ours["origin"], ours["vector"], strict=True)
    cosines = [plain[origin] @ vector for origin, vector in pairs]
    print(f"{machine()}; {description}; {len(plain):,} images")
    print(f"plain open_clip  {len(plain) / plain_seconds:6.1f} images/s")
    print(f"engine ingest    {len(plain) / seconds:6.1f} images/s  {plain_seconds / seconds:.2f}x")
    print(f"cosine to plain  mean {np.mean(cosines):.4f}, least {np.min(cosines):.4f}")


if __name__ == "__main__":
    main()
