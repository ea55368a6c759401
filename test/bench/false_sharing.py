#!/usr/bin/env python3
"""Applies cachefrag's suggestion to a producer and consumer, and times them before and after."""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().with_suffix(".c")


def run(command: list[str], folder: Path, **environment: str) -> str:
    return subprocess.check_output(command, cwd=folder, env=os.environ | environment, text=True)


def build_both(programs: Path, folder: Path, items: str) -> str:
    """Builds `before` and `after` without instrumentation, and returns the patch between them."""
    shutil.copy(SOURCE, folder)
    compile_to = [str(programs / "cachefrag-cc"), "-O2", "-pthread", SOURCE.name, "-o"]
    run([*compile_to, "before"], folder)
    run([*compile_to, "profiled", "-fsanitize=cachefrag"], folder)
    run(["./profiled", items], folder, CACHEFRAG_OPTIONS="report=0:profile=run.cachefrag")
    patch = run([str(programs / "cachefrag"), "apply", "run.cachefrag"], folder)
    if not patch:
        sys.exit("cachefrag suggested nothing")
    run([str(programs / "cachefrag"), "apply", "--write", "run.cachefrag"], folder)
    run([*compile_to, "after"], folder)
    return patch


def time_both(folder: Path, items: str, run_count: int) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {"before": [], "after": []}
    outputs = set()
    for _ in range(run_count):
        for name, times in seconds.items():
            start = time.perf_counter()
            outputs.add(run([f"./{name}", items], folder))
            times.append(time.perf_counter() - start)
    if len(outputs) != 1:
        sys.exit(f"the runs printed different things: {outputs}")
    print(f"Every run printed: {outputs.pop()}", end="")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE.parents[2] / "build")
    parser.add_argument("--items", type=int, default=100_000_000)
    parser.add_argument("--runs", type=int, default=11, help="of each build, in turns")
    options = parser.parse_args()
    if len(os.sched_getaffinity(0)) < 2:
        sys.exit("false sharing costs time only on two or more cores")
    with tempfile.TemporaryDirectory() as name:
        print(build_both(options.build.resolve() / "bin", Path(name), str(options.items)))
        seconds = time_both(Path(name), str(options.items), options.runs)
    for name, times in seconds.items():
        print(f"{name:6} {statistics.median(times):.3f} s ({min(times):.3f} to {max(times):.3f})")
    ratio = statistics.median(seconds["before"]) / statistics.median(seconds["after"])
    print(f"before / after: {ratio:.2f}")


if __name__ == "__main__":
    main()
