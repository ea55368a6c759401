#!/usr/bin/env python3
"""Compares the reported waiting of simple loops with the time that they save in the L1 cache."""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from trees import execute

SOURCE = Path(__file__).resolve().with_suffix(".c")
SIZES_KIB = ["256", "6144", "131072"]


def compare(programs: Path, folder: Path, arguments: list[str]) -> tuple[float, float]:
    """Returns the measured and the reported share of the time."""
    turns = execute(["./plain", *arguments, "compare"], folder).stdout.split()
    execute(["./profiled", *arguments], folder, CACHEFRAG_OPTIONS="report=0:profile=run.cachefrag")
    report = execute([programs / "cachefrag", "report", "--format=json", "run.cachefrag"], folder)
    return max(statistics.median(map(float, turns)), 0), json.loads(report.stdout)["wait_share"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE.parents[2] / "build")
    parser.add_argument("--seconds", default="1", help="of each run")
    options = parser.parse_args()
    programs = options.build.resolve() / "bin"
    print("| Measured, reported |", " | ".join(f"{kib} KiB" for kib in SIZES_KIB), "|")
    print("| --- |" + " ---: |" * len(SIZES_KIB))
    errors = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        compiler = programs / "cachefrag-cc"
        execute([compiler, "-O2", SOURCE, "-o", "plain"], folder)
        execute([compiler, "-O2", "-fsanitize=cachefrag", SOURCE, "-o", "profiled"], folder)
        for loop in execute(["./plain"], folder).stdout.decode().split():
            row = [compare(programs, folder, [loop, kib, options.seconds]) for kib in SIZES_KIB]
            print(f"| {loop} |", " | ".join(f"{one:.0%}, {other:.0%}" for one, other in row), "|")
            errors.append([abs(measured - reported) for measured, reported in row])
    means = (statistics.mean(column) for column in zip(*errors))
    print("| **mean error** |", " | ".join(f"{100 * mean:.0f} points" for mean in means), "|")


if __name__ == "__main__":
    main()
