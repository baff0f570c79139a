"""Ingest from URLs and from an archive, beside folder ingest, img2dataset and plain gunzip.

Every command runs in a fresh process, and is timed from start to exit. Linux only.
"""

import argparse
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.image_server import HOSTS, free_port, numbered
from benchmarks.ingest import write_drawings
from benchmarks.measure import ENGINE, Cost, machine, run_measured
from engine import Index
from engine.arrays import spread

WITHOUT_MODEL = (sys.executable, "-m", "benchmarks.without_model")
DISTINCT_PICTURES, IMAGES_PER_WORD = 200, 20


class Bench:
    def __init__(self, scratch: Path, pictures: Path, width: int) -> None:
        self.scratch, self.port = scratch, free_port()
        (scratch / "served").mkdir()
        files = sorted(pictures.glob("*/*"))
        for number, at in enumerate(spread(len(files), DISTINCT_PICTURES)):
            picture = Image.open(files[at]).convert("RGB").resize((width, width * 3 // 4))
            picture.save(scratch / "served" / f"{number:03}.jpg", quality=85)
        self.images = [file.read_bytes() for file in sorted((scratch / "served").iterdir())]

    def folder(self, count: int) -> Path:
        for number in range(count):
            word = self.scratch / "folder" / f"w{number // IMAGES_PER_WORD}"
            word.mkdir(parents=True, exist_ok=True)
            (word / f"{number}.jpg").write_bytes(numbered(self.images, number))
        return self.scratch / "folder"

    def table(self, count: int) -> Path:
        rows = (
            f"w{n // IMAGES_PER_WORD}\thttp://{HOSTS[n % len(HOSTS)]}:{self.port}/{n}.jpg\n"
            for n in range(count)
        )
        (self.scratch / "urls.tsv").write_text("word\timage\n" + "".join(rows))
        return self.scratch / "urls.tsv"

    def archive(self, count: int) -> Path:
        with tarfile.open(self.scratch / "scale.tgz", "w:gz", compresslevel=1) as archive:
            for number in range(count):
                word, rank = divmod(number, IMAGES_PER_WORD)
                files = {f"{rank + 1:02}.jpg": numbered(self.images, number)}
                # Last, where it is of least help.
                files |= {"word.txt": f"w{word}".encode()} if rank == IMAGES_PER_WORD - 1 else {}
                for name, data in files.items():
                    header = tarfile.TarInfo(f"scale/{word}/{name}")
                    header.size = len(data)
                    archive.addfile(header, io.BytesIO(data))
        return self.scratch / "scale.tgz"

    def ingest(self, command: tuple[str, ...], expected: int, *source: object) -> Cost:
        index = self.scratch / "index"
        shutil.rmtree(index, ignore_errors=True)
        measured = run_measured([*command, "ingest", *source, "--lang", "id", "--index", index])
        if Index(index).info().languages["id"].images != expected:
            sys.exit(f"{source} lost images.")
        return measured

    def img2dataset(self, program: Path, count: int, threads: int) -> Cost:
        output, cores = self.scratch / f"output-{threads}", len(os.sched_getaffinity(0))
        options = {
            **{"input_format": "tsv", "url_col": "image", "output_format": "dummy"},
            **{"image_size": 224, "resize_mode": "center_crop", "output_folder": output},
            **{"processes_count": cores, "thread_count": threads},
            "number_sample_per_shard": count // cores,
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        measured = run_measured([program, self.table(count), *flags])
        if (
            sum(json.loads(file.read_text())["successes"] for file in output.glob("*_stats.json"))
            != count
        ):
            sys.exit("img2dataset lost images.")
        return measured


def with_the_model(bench: Bench, count: int) -> None:
    folder, *_ = bench.ingest(ENGINE, count, "folder", bench.folder(count))
    print(f"folder: {count / folder:.1f} images/s")
    for source in (("table", bench.table(count)), ("mmid", bench.archive(count))):
        print(f"{source[0]}: {folder / bench.ingest(ENGINE, count, *source)[0]:.2f}x as fast")


def without_the_model(bench: Bench, count: int, peer: Path | None) -> None:
    for images in (count // 10, count):
        ours = bench.ingest(WITHOUT_MODEL, images, "table", bench.table(images))
        print(f"{images:,} URLs, no model: {rates(ours, images)}, {ours.peak / 1e6:.0f} MB")
    for threads in (32, 128) if peer else ():
        theirs = bench.img2dataset(peer, count, threads)
        print(
            f"img2dataset, {threads} threads: {rates(theirs, count)}; "
            f"ours {theirs.seconds / ours.seconds:.2f}x, "
            f"and {theirs.cpu_seconds / ours.cpu_seconds:.2f}x by CPU time"
        )


def rates(cost: Cost, images: int) -> str:
    return (
        f"{images / cost.seconds:.0f} images/s, {1000 * cost.cpu_seconds / images:.2f} CPU ms each"
    )


def skipping(bench: Bench, count: int) -> None:
    (bench.scratch / "dict").write_text("w0\tword\n")
    for images in (count // 10, count):
        archive = bench.archive(images)
        seconds, peak, _ = bench.ingest(
            WITHOUT_MODEL, IMAGES_PER_WORD, "mmid", archive, "--words", bench.scratch / "dict"
        )
        gunzip, *_ = run_measured(["gzip", "--test", archive])
        size = f"{archive.stat().st_size / 1e6:,.0f} MB"
        print(
            f"one word of {size}: {seconds:.1f} s, {peak / 1e6:.0f} MB; gzip --test {gunzip:.1f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, help="<word>/<images>; default: the demo's drawings")
    parser.add_argument("--width", type=int, default=1024, help="of the 4:3 JPEGs made from them")
    parser.add_argument("--images", type=int, default=10_000, help="for runs without the model")
    parser.add_argument("--embedded", type=int, default=800, help="for runs with it; 0 skips them")
    parser.add_argument("--archived", type=int, default=20_000, help="for skipping; 0 skips that")
    parser.add_argument("--img2dataset", type=Path, help="its command, from its own environment")
    arguments = parser.parse_args()
    # img2dataset would otherwise ask the web for updates to one of its libraries.
    os.environ |= {"NO_ALBUMENTATIONS_UPDATE": "1", "no_proxy": "*"}

    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if not arguments.folder:
            write_drawings(scratch / "drawings", DISTINCT_PICTURES)
        bench = Bench(scratch, arguments.folder or scratch / "drawings", arguments.width)
        print(f"{machine()}; {sum(map(len, bench.images)) // len(bench.images):,} bytes an image")
        command = [
            sys.executable,
            "-u",
            "-m",
            "benchmarks.image_server",
            scratch / "served",
            str(bench.port),
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                server.stdout.readline()
                if arguments.embedded:
                    with_the_model(bench, arguments.embedded)
                without_the_model(bench, arguments.images, arguments.img2dataset)
            finally:
                server.kill()
        if arguments.archived:
            skipping(bench, arguments.archived)


if __name__ == "__main__":
    main()
