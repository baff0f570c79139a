"""Folder ingest beside plain float32 open_clip, a cold `engine reverse`, and large photographs.

Commands run in fresh processes and are timed from start to exit, model loading included.
"""

import argparse
import io
import shutil
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from PIL import Image

from benchmarks.measure import ENGINE, Cost, machine, run_measured
from engine.arrays import spread
from engine.embed import Embedder, load_embedder
from engine.embed.images.decode import decode_image, make_thumbnail
from index_config.models import resolve_model
from index_config.schema import content_hash

PLAIN_BATCH, REPEATS = 32, 3
TWELVE_MEGAPIXELS = (4000, 3000)
# The collector is set as the `engine` command sets it.
LOADING = "import gc; gc.set_threshold(200_000); import {0}; {0}.{1}({2!r}); gc.freeze()"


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


def copy_sample(source: Path, folder: Path, count: int) -> None:
    files = sorted(source.glob("*/*"))
    for file in (files[at] for at in spread(len(files), count)):
        (folder / file.parent.name).mkdir(parents=True, exist_ok=True)
        shutil.copy(file, folder / file.parent.name)


def write_large_photograph(folder: Path, path: Path) -> None:
    """A mosaic of the pictures, with a sensor's noise so that it is as large as a camera's file."""
    mosaic, files = Image.new("RGB", TWELVE_MEGAPIXELS), sorted(folder.glob("*/*"))
    for at in range(48):
        tile = Image.open(files[at * len(files) // 48]).convert("RGB").resize((500, 500))
        mosaic.paste(tile, (at % 8 * 500, at // 8 * 500))
    noise = np.random.default_rng(0).integers(-6, 7, (*TWELVE_MEGAPIXELS[::-1], 1), np.int16)
    Image.fromarray((mosaic + noise).clip(0, 255).astype(np.uint8)).save(path, quality=92)


def show(name: str, cost: Cost, images: int = 0) -> None:
    rate = f" {images / cost.seconds:7.1f} images/s" if images else ""
    print(f"{name:16}{cost.seconds:7.2f} s {cost.cpu_seconds:7.2f} CPU s{rate}")


def ratio(cost: Cost, other: Cost) -> str:
    in_cpu_time = cost.cpu_seconds / other.cpu_seconds
    return f"{cost.seconds / other.seconds:.2f}x ({in_cpu_time:.2f}x in CPU time)"


def compare_ingest(folder: Path, model: str, index: Path) -> None:
    from engine import Index

    saved, exported = index.with_name("plain.npz"), index.with_name("ours.parquet")
    options = ("--folder", folder, "--plain-output", saved, "--model", model)
    plain = run_measured([sys.executable, "-m", "benchmarks.ingest", *options])
    ours = ingest(folder, model, index)
    with Index(index) as opened:
        opened.export_vectors("en", exported)
        files = {each.content_hash: each.origin for each in opened.items("en", "stored")}
    with np.load(saved) as arrays:
        expected = dict(zip(arrays["files"], arrays["vectors"], strict=True))
    rows = pq.read_table(exported, columns=["content_hash", "vector"]).to_pylist()
    cosines = [expected[files[row["content_hash"]]] @ row["vector"] for row in rows]
    print(f"\n{len(expected):,} images")
    show("plain open_clip", plain, len(expected))
    show("engine ingest", ours, len(expected))
    print(f"speed-up {ratio(plain, ours)}")
    print(f"cosine to plain: mean {np.mean(cosines):.4f}, least {np.min(cosines):.4f}")


def ingest(folder: Path, model: str, index: Path) -> Cost:
    options = ("--lang", "en", "--index", index, "--model", model)
    return run_measured([*ENGINE, "ingest", "folder", folder, *options])


def compare_reverse(picture: Path, model: str, index: Path) -> None:
    def least(*command: object) -> Cost:
        return min(run_measured(command) for _ in range(REPEATS))

    reverse = least(*ENGINE, "reverse", picture, "--index", index)
    print(f"\nA picture that the index has not seen, best of {REPEATS}")
    show("engine reverse", reverse)
    for module, function in (("engine.embed", "load_embedder"), ("open_clip", "create_model")):
        alone = least(sys.executable, "-c", LOADING.format(module, function, model))
        show(function, alone)
        print(f"reverse takes {ratio(reverse, alone)} of that")


def compare_large(photograph: Path, embedder: Embedder) -> None:
    data = photograph.read_bytes()

    def decode(scale: int) -> None:
        image = Image.open(io.BytesIO(data))
        image.draft(None, (image.width // scale, image.height // scale))
        image.load()

    def take_in() -> None:
        content_hash(data)
        image = decode_image(data, embedder.input_size)
        embedder.prepare(image), make_thumbnail(image)

    whole, eighth, ours = (
        1000 * min(timeit.repeat(work, timer=time.thread_time, number=1, repeat=7))
        for work in (lambda: decode(1), lambda: decode(8), take_in)
    )
    print(f"\nA 12-megapixel JPEG of {len(data) / 1e6:.1f} MB, in CPU time")
    print(f"Pillow decodes it in {whole:.0f} ms, or in {eighth:.0f} ms at an eighth of the size")
    print(f"hash, decoding, framing and thumbnail take {ours:.0f} ms, {ours / eighth:.2f}x that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="<word>/<images>; default: the demo's drawings")
    parser.add_argument("--images", type=int, default=2000, help="how many of them, at most")
    parser.add_argument("--model", type=resolve_model, default="default")
    parser.add_argument("--plain-output", type=Path, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain_output:
        embed_plainly(arguments.folder, arguments.model, arguments.plain_output)
        return

    model, embedder = arguments.model, load_embedder(arguments.model)
    print(f"{machine()}; {embedder.description}")
    with tempfile.TemporaryDirectory() as name:
        folder, few, index, large, small = (
            Path(name, part) for part in ("pictures", "few", "index", "large.jpg", "small.jpg")
        )
        if arguments.folder:
            copy_sample(arguments.folder, folder, arguments.images)
        else:
            write_drawings(folder, arguments.images)
        write_large_photograph(folder, large)
        Image.open(large).reduce(4).save(small)
        # Kernels are compiled once for each installation, which is not counted.
        copy_sample(folder, few, 16)
        ingest(few, model, index.with_name("warming"))
        compare_ingest(folder, model, index)
        compare_reverse(small, model, index)
        compare_large(large, embedder)


if __name__ == "__main__":
    main()
