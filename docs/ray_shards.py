"""Runs `ugre train`, `ugre discover` or `ugre predict` as tasks on a Ray cluster.

python ray_shards.py --shards 64 --out /shared/model --corpus /shared/text/* -- ugre train --kg /shared/kg.tsv
python ray_shards.py --shards 64 --out /shared/found.jsonl -- ugre discover /shared/model --top 1000
"""

import argparse
import heapq
import json
import math
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ray

# The options of `ugre train` that say how to read the corpus, and so go to `ugre index` too.
READING = ["kg", "names", "format", "kg-columns", "kg-where", "name-columns"]
READING += ["language", "id-prefix", "id-replace", "id-map", "skip-type", "scratch"]


def run(command: list[str]) -> None:
    """Runs a command that dies with its worker, so that the next attempt has its output to itself."""
    subprocess.run(["setpriv", "--pdeathsig", "KILL", *command], check=True)


def run_shard(command: list[str], folder: Path) -> Path:
    """Each attempt has its own file, since the process of a killed worker may still be writing."""
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as part:
        subprocess.run(command, stdout=part, check=True)
    return Path(part.name)


def rank(line: bytes) -> tuple[float, str, str, str]:
    """The order of `ugre discover`."""
    fact = json.loads(line)
    return -fact["score"], fact["head"], fact["tail"], fact["relation"]


def merge(parts: list[Path], merged: Path, top: int | None) -> None:
    """Keeps the best `top` lines, or all lines in any order."""
    with merged.open("wb") as out:
        best: list[bytes] = []
        for part in parts:
            with part.open("rb") as lines:
                if top is None:
                    shutil.copyfileobj(lines, out)
                else:
                    best = heapq.nsmallest(top, [*best, *lines], key=rank)
        out.writelines(best)


def as_task(work: Callable[..., object], threads: int) -> Any:
    return ray.remote(num_cpus=threads, max_retries=3, retry_exceptions=True)(work)


def train(args: argparse.Namespace, folder: Path) -> None:
    """Indexes runs of the corpus's files, and trains on the indexes in the same order."""
    ugre = argparse.ArgumentParser(allow_abbrev=False)
    for option in READING:
        ugre.add_argument(f"--{option}", dest=option, action="append", default=[])
    given, others = ugre.parse_known_args(args.command)
    reading = [f"--{name}={it}" for name, own in vars(given).items() for it in own]
    reading += [it for it in others if it == "--known-only"]
    index = [args.command[0], "index", f"--threads={args.threads}", *reading]
    size = math.ceil(len(args.corpus) / args.shards)
    starts = range(0, len(args.corpus), size)
    parts = {folder / f"{at}.ugre": args.corpus[at : at + size] for at in starts}
    ray.get(
        [
            as_task(run, args.threads).remote(
                [*index, f"--out={part}", *(f"--corpus={it}" for it in files)]
            )
            for part, files in parts.items()
        ]
    )
    # A second attempt goes on from the first one's checkpoint.
    rest = ["--resume", f"--out={args.out}", *(f"--corpus={it}" for it in parts)]
    ray.get(as_task(run, args.threads).remote([*args.command, *rest]))


def score(args: argparse.Namespace, folder: Path) -> None:
    """Scores shares of the pairs, and merges them."""
    ugre = argparse.ArgumentParser(allow_abbrev=False)
    ugre.add_argument("--top", type=int, default=100)
    top = ugre.parse_known_args(args.command)[0].top
    command = [*args.command, "--json", f"--threads={args.threads}", "--shard"]
    task = as_task(run_shard, args.threads)
    shards = [
        task.remote([*command, f"{i + 1}/{args.shards}"], folder)
        for i in range(args.shards)
    ]
    ranks = args.command[1:2] == ["discover"]
    merge(ray.get(shards), folder / "merged", top if ranks else None)
    (folder / "merged").replace(args.out)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shards", type=int, required=True)
    parser.add_argument("--threads", type=int, default=1, help="for each shard")
    parser.add_argument(
        "--out", type=Path, required=True, help="on a disk that every node shares"
    )
    parser.add_argument("--corpus", nargs="+", help="the files or folders to train on")
    parser.add_argument(
        "command", nargs="+", help="ugre, then its command, then its arguments"
    )
    args = parser.parse_args()
    trains = args.command[1:2] == ["train"]
    if trains != bool(args.corpus):
        parser.error("train, and only train, needs --corpus before the `--`")

    ray.init()
    with tempfile.TemporaryDirectory(dir=args.out.resolve().parent) as name:
        (train if trains else score)(args, Path(name))


if __name__ == "__main__":
    main()
