"""Runs `ugre discover` or `ugre predict` in shards on a Ray cluster, and merges the results.

python ray_shards.py --shards 64 --out /shared/found.jsonl -- ugre discover /shared/model --top 1000
"""

import argparse
import heapq
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

import ray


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shards", type=int, required=True)
    parser.add_argument("--threads", type=int, default=1, help="for each shard")
    parser.add_argument(
        "--out", type=Path, required=True, help="on a disk that every node shares"
    )
    parser.add_argument(
        "command", nargs="+", help="ugre, then discover or predict, then its arguments"
    )
    args = parser.parse_args()
    ugre = argparse.ArgumentParser(allow_abbrev=False)
    ugre.add_argument("--top", type=int, default=100)
    top = (
        ugre.parse_known_args(args.command)[0].top
        if args.command[1:2] == ["discover"]
        else None
    )

    ray.init()
    task = ray.remote(num_cpus=args.threads, max_retries=3, retry_exceptions=True)(
        run_shard
    )
    command = [*args.command, "--json", "--threads", str(args.threads), "--shard"]
    with tempfile.TemporaryDirectory(dir=args.out.resolve().parent) as name:
        folder = Path(name)
        shards = [
            task.remote([*command, f"{i + 1}/{args.shards}"], folder)
            for i in range(args.shards)
        ]
        merge(ray.get(shards), folder / "merged", top)
        (folder / "merged").replace(args.out)


if __name__ == "__main__":
    main()
