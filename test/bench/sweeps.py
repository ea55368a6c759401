#!/usr/bin/env python3
"""Times the orders that are advised for sweeps, with and without the warning that they may lose."""

import argparse
import json
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from trees import Failure, execute

SOURCE = Path(__file__).resolve().with_suffix(".c")
OBJECT_BYTES = [104, 128, 152, 168, 200, 224, 272, 320]
MEGABYTES = ["2", "60"]
RUNS = 3


@dataclass
class Order:
    is_warned: bool
    predicted_saving: float
    saving: float


def build(programs: Path, folder: Path, name: str, *flags: str) -> None:
    execute([programs / "cachefrag-cc", "-O2", *flags, SOURCE.name, "-o", name], folder)


def time_saving(folder: Path, arguments: list[str]) -> float:
    runs = [execute([f"./{name}", *arguments], folder).stdout.split()
            for name in ["plain", "patched"] * RUNS]
    if len({proof for proof, _ in runs}) != 1:
        raise Failure(f"the patch changed the result of {arguments}")
    times_ns = [float(best_ns) for _, best_ns in runs]
    return 1 - min(times_ns[1::2]) / min(times_ns[::2])


def try_order(programs: Path, folder: Path, size_flag: str, arguments: list[str]) -> Order | None:
    shutil.copy(SOURCE, folder)
    execute(["./profiled", *arguments], folder, CACHEFRAG_OPTIONS="report=0:profile=run.cachefrag")
    report = execute([programs / "cachefrag", "report", "--format=json", "run.cachefrag"], folder)
    item = next(each for each in json.loads(report.stdout)["structs"] if each["name"] == "item")
    finding = next((each for each in item["findings"] if each["kind"] == "hot-cold"), None)
    if not finding:
        return None
    execute([programs / "cachefrag", "apply", "--write", "run.cachefrag"], folder)
    build(programs, folder, "patched", size_flag)
    return Order("may_slow_sweeps" in item["suggestion"], finding["time_saving"],
                 time_saving(folder, arguments))


def print_row(title: str, orders: list[Order]) -> None:
    if not orders:
        return
    savings = [order.saving for order in orders]
    error = statistics.mean(abs(order.saving - order.predicted_saving) for order in orders)
    print(f"| {title} | {len(orders)} | {sum(saving < 0 for saving in savings)} "
          f"| {min(savings):.0%} to {max(savings):.0%} | {statistics.mean(savings):.0%} "
          f"| {statistics.mean(order.predicted_saving for order in orders):.0%} "
          f"| {100 * error:.0f} points |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=SOURCE.parents[2] / "build")
    programs = parser.parse_args().build.resolve() / "bin"
    orders = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for size_flag in (f"-DOBJECT_BYTES={size}" for size in OBJECT_BYTES):
            shutil.copy(SOURCE, folder)
            build(programs, folder, "plain", size_flag)
            build(programs, folder, "profiled", size_flag, "-fsanitize=cachefrag")
            loops = execute(["./plain"], folder).stdout.decode().split()
            for arguments in product(loops, MEGABYTES):
                if order := try_order(programs, folder, size_flag, list(arguments)):
                    orders.append(order)
    print("| Orders | Count | Slower | Time saved | Its mean | Predicted | Mean error |")
    print("|---|" + "---:|" * 6)
    print_row("With the warning", [order for order in orders if order.is_warned])
    print_row("Without it", [order for order in orders if not order.is_warned])


if __name__ == "__main__":
    main()
