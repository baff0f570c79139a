"""Folder ingest on a CUDA GPU, beside open_clip in float16 with a DataLoader on every core.

Both run in fresh processes, and are timed from start to exit. The model is ViT-B/32 with random
weights, which runs as fast as a trained one and needs no download. The pictures are distinct
crops of those in `--folder`, saved as JPEGs of one size.
"""

import argparse
import json
import os
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import open_clip
import torch
from PIL import Image
from safetensors.torch import save_file
from torchvision.datasets import ImageFolder

from benchmarks.ingest import ingest, ratio, show
from benchmarks.measure import machine, run_measured

ARCHITECTURE, BATCH, IMAGES_A_WORD = "ViT-B-32-quickgelu", 128, 50


def write_model(folder: Path) -> str:
    folder.mkdir()
    config = {"model_cfg": open_clip.get_model_config(ARCHITECTURE)}
    (folder / "open_clip_config.json").write_text(json.dumps(config))
    weights = open_clip.create_model(ARCHITECTURE).state_dict()
    save_file(weights, folder / "open_clip_model.safetensors")
    return f"local-dir:{folder}"


def write_word(folder: Path, originals: list[Path], size: tuple[int, int], word: int) -> None:
    random = np.random.default_rng(word)
    (folder / f"w{word}").mkdir(parents=True)
    for number in range(IMAGES_A_WORD):
        image = Image.open(originals[random.integers(len(originals))]).convert("RGB")
        corners = np.append(random.uniform(0, 0.2, 2), random.uniform(0.8, 1, 2))
        crop = image.resize(size, box=tuple(corners * np.tile(image.size, 2)))
        crop.save(folder / f"w{word}" / f"{number}.jpg", quality=90)


def embed_plainly(folder: Path, model_name: str) -> None:
    model, _, transform = open_clip.create_model_and_transforms(
        model_name, device="cuda", precision="fp16"
    )
    pictures = ImageFolder(folder, transform)
    loader = torch.utils.data.DataLoader(
        pictures, BATCH, num_workers=os.cpu_count(), pin_memory=True
    )
    with torch.inference_mode():
        vectors = [
            model.eval().encode_image(images.cuda(non_blocking=True).half(), normalize=True)
            for images, _ in loader
        ]
    np.save(folder.with_suffix(".npy"), torch.cat(vectors).cpu().numpy())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="<word>/<images>")
    parser.add_argument("--images", type=int, default=20_000)
    parser.add_argument("--sizes", nargs="+", default=["500x375", "2000x1500"])
    parser.add_argument("--plain", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.plain:
        embed_plainly(arguments.folder, arguments.plain)
        return

    print(f"{machine()}; {torch.cuda.get_device_name()}")
    originals, words = sorted(arguments.folder.glob("*/*")), arguments.images // IMAGES_A_WORD
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor() as pool:
        model = write_model(Path(scratch, "model"))
        # Kernels are compiled once for each installation, which is not counted.
        write_word(Path(scratch, "few"), originals, (500, 375), 0)
        ingest(Path(scratch, "few"), model, Path(scratch, "warming"))
        for size in arguments.sizes:
            folder, sides = Path(scratch, size), tuple(map(int, size.split("x")))
            list(pool.map(partial(write_word, folder, originals, sides), range(words)))
            plain = run_measured(
                [sys.executable, "-m", "benchmarks.gpu_ingest", folder, "--plain", model]
            )
            ours = ingest(folder, model, Path(scratch, f"index-{size}"))
            print(f"\n{words * IMAGES_A_WORD:,} images of {size}")
            show("open_clip", plain, words * IMAGES_A_WORD)
            show("engine ingest", ours, words * IMAGES_A_WORD)
            print(f"speed-up {ratio(plain, ours)}", flush=True)


if __name__ == "__main__":
    main()
