#!/usr/bin/env python3
"""Measures what cachefrag and its peers cost on real programs, and prints tables in Markdown.

Builds and results stay in the work folder; a later run takes only what is missing or out of date.
"""

import argparse
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from queue import SimpleQueue
from typing import Sequence

import measures
import tables
from trees import HERE, PLAIN, VARIANTS, Failure, Tree, Workshop

REAL_PROGRAMS = ["box2d", "cadical", "chipmunk", "libxml2", "lua", "pkgconf", "redis", "sqlite",
                 "zlib"]
SLOW_TO_BUILD = ["cadical", "redis", "sqlite"]
# The measures that each program is for. The made-up programs are not built for the peers.
PURPOSES = {program: [*tables.RATIOS, "report"] for program in REAL_PROGRAMS}
PURPOSES["lua"].append("long-run")
PURPOSES |= {"threads": ["threads"], "many_structs": ["report"]}
MEASURES = [*tables.RATIOS, "report", "long-run", "threads"]
# Other work on the machine does not disturb these.
STEADY_MEASURES = ["instructions", "size", "long-run"]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)

    def add_selection(name: str, choices: Sequence[str]) -> None:
        parser.add_argument(name, nargs="+", choices=choices, default=choices, metavar="NAME",
                            help=f"some of: {' '.join(choices)}")

    add_selection("--programs", list(PURPOSES))
    add_selection("--variants", [variant.name for variant in VARIANTS])
    add_selection("--measures", MEASURES)
    build = HERE.parent.parent / "build"
    parser.add_argument("--cachefrag", type=Path, default=build, help="a build or install tree")
    parser.add_argument("--clang", default="clang-19", help="the Clang that it was built for")
    parser.add_argument("--work", type=Path, default=build / "bench", help="the work folder")
    parser.add_argument("--runs", type=int, default=11, help="timed runs of each variant")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(),
                        help="programs built, or run untimed, at once")
    parser.add_argument("--again", action="store_true", help="retake the selected measures")
    parser.add_argument("--show", action="store_true", help="only print the saved results")
    return parser.parse_args()


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Benchmark:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.shop = Workshop(options.work.resolve(), options.cachefrag.resolve(), options.clang)
        self.programs: list[str] = [
            program for program in options.programs
            if set(PURPOSES[program]) & set(options.measures)]
        self.variants = [v for v in VARIANTS if v != PLAIN and v.name in options.variants]
        self.trees = {(program, variant): Tree(self.shop, program, variant)
                      for program in self.programs for variant in (PLAIN, *self.variants)
                      if program in REAL_PROGRAMS or variant == PLAIN or variant.is_cachefrag}
        self.free_cores: SimpleQueue[int] = SimpleQueue()
        for core in os.sched_getaffinity(0):
            self.free_cores.put(core)

    def trees_of(self, program: str) -> list[Tree]:
        """The plain one comes first."""
        return [tree for tree in self.trees.values() if tree.program == program]

    def is_due(self, tree: Tree, measure: str) -> bool:
        return (measure in self.options.measures and measure in PURPOSES[tree.program]
                and (self.options.again or measure not in tree.results))

    def build(self, program: str) -> None:
        plain, *others = self.trees_of(program)
        due = [tree for tree in others if not tree.variant.runner
               and ("build" not in tree.results or self.is_due(tree, "build"))]
        if not due and "build" in plain.results:
            return
        core = self.free_cores.get()
        progress(f"building {program}")
        try:
            for tree, ratio in zip([plain, *due], measures.build_ratios([plain, *due], core)):
                tree.save("build", ratio)
        finally:
            self.free_cores.put(core)

    def take(self, tree: Tree, names: list[str]) -> None:
        for measure in names:
            if self.is_due(tree, measure):
                progress(f"{measure}: {tree}")
                tree.save(measure, measures.SINGLE[measure](tree))

    def take_steady(self, program: str) -> None:
        for tree in self.trees_of(program):
            self.take(tree, STEADY_MEASURES)

    def take_timed(self, program: str) -> None:
        plain, *others = self.trees_of(program)
        # Times compare only within one interleaved run, so all are retaken if any is.
        if any(self.is_due(tree, "time") for tree in others):
            progress(f"time: {program}")
            for tree, ratios in zip(others, measures.time_ratios(plain, others, self.options.runs)):
                tree.save("time", ratios)
        if due := [tree for tree in others if self.is_due(tree, "threads")]:
            progress("time: one thread and two")
            series = [measures.time_ratios(plain, due, self.options.runs, n) for n in (1, 2)]
            for tree, one, two in zip(due, *series):
                tree.save("threads", [one, two])
        for tree in plain, *others:
            self.take(tree, ["memory", "report"])

    def measure(self) -> None:
        for program in self.programs:
            self.shop.source(program)
        longest_first = sorted(self.programs, key=lambda name: name not in SLOW_TO_BUILD)
        with ThreadPoolExecutor(self.options.jobs) as pool:
            list(pool.map(self.build, longest_first))
            list(pool.map(self.take_steady, longest_first))
        for program in self.programs:
            self.take_timed(program)

    def markdown(self) -> str:
        real = [program for program in self.programs if program in REAL_PROGRAMS]
        ours = [variant for variant in self.variants if variant.is_cachefrag]
        parts = [tables.ratio_table(measure, self.trees, real, self.variants)
                 for measure in tables.RATIOS if real and measure in self.options.measures]
        return "\n".join([*parts, tables.cachefrag_table(self.trees, self.programs, ours)])


def main() -> int:
    options = parse_options()
    try:
        benchmark = Benchmark(options)
        if not options.show:
            benchmark.measure()
    except (Failure, OSError) as error:
        progress(f"{sys.argv[0]}: {error}")
        return 1
    print(benchmark.markdown(), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
