"""Takes one figure, or one series of figures, from built programs."""

import os
import re
import statistics
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Callable

from trees import HERE, PLAIN, Tree, execute, step

LONG_RUN_SCALE = 10
# A variant gets no more timed runs once they have taken this long in all.
TIME_BUDGET_SECONDS = 30
REPORT_RUNS = 3
CACHES = "--I1=32768,8,64 --D1=32768,8,64 --LL=1048576,16,64"


def build_ratios(trees: list[Tree], core: int) -> list[float]:
    """Each build's CPU time over the first's.

    A shared machine's speed drifts, so the builds run at once and take turns on one core.
    """
    with ThreadPoolExecutor(len(trees), initializer=os.sched_setaffinity,
                            initargs=(0, [core])) as pool:
        seconds = list(pool.map(Tree.build, trees))
    return [each / seconds[0] for each in seconds]


def time_ratios(plain: Tree, others: list[Tree], runs: int, scale: int = 1) -> list[list[float]]:
    """Each variant's CPU times, over those of the plain runs just before and after them."""
    ratios: list[list[float]] = [[] for _ in others]
    spent_seconds = [0.0] * len(others)
    before = plain.run(scale=scale).cpu_seconds
    for _ in range(runs):
        taken = {i: tree.run(scale=scale) for i, tree in enumerate(others)
                 if spent_seconds[i] < TIME_BUDGET_SECONDS}
        if not taken:
            break
        after = plain.run(scale=scale).cpu_seconds
        for i, run in taken.items():
            spent_seconds[i] += run.cpu_seconds
            ratios[i].append(run.cpu_seconds / statistics.mean([before, after]))
            # The slowest variants are not worth a run for this alone.
            others[i].save("memory", run.peak_kib)
        before = after
    return ratios


def cachegrind_total(tree: Tree, options: str, label: str) -> int:
    run = tree.run(f"valgrind --tool=cachegrind {options} --cachegrind-out-file=/dev/null")
    return int(re.findall(rf"{label}: +([\d,]+)", run.stderr)[0].replace(",", ""))


def instructions(tree: Tree) -> int | None:
    if not tree.variant.runs_under_valgrind:
        return None
    return cachegrind_total(tree, "--cache-sim=no", "I +refs")


def misses(tree: Tree) -> int:
    """Of the L1 data cache."""
    return cachegrind_total(tree, f"--cache-sim=yes {CACHES}", "D1 +misses")


def peak_kib(tree: Tree, scale: int = 1) -> int:
    return tree.run(scale=scale).peak_kib


def size_bytes(tree: Tree) -> int:
    """Code and initialised data, without symbols or debug information."""
    binaries = step(tree.program, "binaries", tree.folder).stdout.decode().split()
    totals = execute(["size", "--totals", *binaries], tree.folder).stdout.splitlines()[-1]
    text, data = totals.split()[:2]
    return int(text) + int(data)


def report_cost(tree: Tree) -> dict[str, float] | None:
    """The time from the end of the program's own work to its exit, and the memory that needs."""
    if not tree.variant.is_cachefrag:
        return None
    execute([tree.shop.clang, "-shared", "-fPIC", HERE / "exit_clock.c", "-o", "exit_clock.so"],
            tree.folder)
    seconds = []
    for _ in range(REPORT_RUNS):
        run = tree.run("env LD_PRELOAD=./exit_clock.so", report=True)
        seconds.append(run.end_time - float((tree.folder / "exit_clock").read_text()))
    return {"seconds": statistics.median(seconds), "peak_kib": run.peak_kib}


def long_run_kib(tree: Tree) -> list[int] | None:
    """Peak memory over the plain build's, on the usual run and on a far longer one."""
    if not tree.variant.is_cachefrag:
        return None
    plain = Tree(tree.shop, tree.program, PLAIN)
    return [peak_kib(tree, scale) - peak_kib(plain, scale) for scale in (1, LONG_RUN_SCALE)]


# What can be measured on one tree alone.
SINGLE: dict[str, Callable[[Tree], Any]] = {
    "instructions": instructions,
    "memory": peak_kib,
    "size": size_bytes,
    "report": report_cost,
    "long-run": long_run_kib,
}
