#!/usr/bin/env python3
"""Compares a profile's misses with Cachegrind's, and the peak of its heap with Massif's.

Valgrind must have run a plain build of the same program on the same input. Cachegrind knows no
structs, so a struct is compared on the source lines whose misses are its own.
"""

import argparse
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

from tables import table
from trees import HERE

Line = tuple[str, int]  # a file's name without its folder, and a number
Struct = dict[str, Any]

LEAST_SHARE_OF_MISSES = 0.1
# A line is a struct's own if all else misses no more than this share as often there.
MOST_OTHER_SHARE = 0.1
# Code generation gives some loads the line of what uses them, or no line. That shows where
# Cachegrind finds fewer accesses than this for each use that was counted exactly.
LEAST_ACCESSES_PER_USE = 0.25
NEARBY_LINES = 3


class Cachegrind:
    """Its accesses and L1 data misses by line, and the options that analyse for the same cache."""

    def __init__(self, path: Path) -> None:
        text = path.read_text(errors="replace")
        size, line_size, ways = re.findall(r"D1 cache: +(\d+) B, (\d+) B, (\d+)-way", text)[0]
        self.options = [f"--cache-size={size}", f"--line-size={line_size}", f"--cache-ways={ways}"]
        self.accesses: Counter[Line] = Counter()
        self.misses: Counter[Line] = Counter()
        events = re.findall(r"^events: (.*)", text, re.MULTILINE)[0].split()
        file = ""
        for row in text.splitlines():
            if row.startswith("fl="):
                file = Path(row[3:]).name
            elif row[:1].isdigit():
                number, *values = map(int, row.split())
                counts = Counter(dict(zip(events, values)))
                self.accesses[file, number] += counts["Dr"] + counts["Dw"]
                self.misses[file, number] += counts["D1mr"] + counts["D1mw"]


def by_line(places: list[dict[str, Any]], key: str) -> Counter[Line]:
    sums: Counter[Line] = Counter()
    for place in places:
        sums[Path(place["file"]).name, place["line"]] += place[key]
    return sums


def misses_of(struct: Struct) -> Counter[Line]:
    return by_line(struct.get("missing_lines", []), "misses")


def holds(outer: Struct, inner: Struct) -> bool:
    """Whether `inner` is embedded in `outer`, so that a miss may count for both."""
    name = re.compile(rf"(\w+ )?{re.escape(inner['name'])}( ?\[\d*\])*")
    return inner["name"].startswith(outer["name"] + "::") or any(
        name.fullmatch(field["type"]) for field in outer["fields"] + outer.get("union_fields", []))


def own_lines(report: dict[str, Any], struct: Struct) -> set[Line]:
    """With those that use it alone and are said not to miss, or a low estimate would not show."""
    misses = misses_of(struct)
    other_misses = by_line(report["other_missing_lines"], "misses")
    used_by_others: set[Line] = set()
    for other in report["structs"]:
        if other is struct or holds(struct, other) or holds(other, struct):
            other_misses += misses_of(other) - misses
        else:
            other_misses += misses_of(other)
            used_by_others.update(by_line(other["hottest_lines"], "count"))
    lines = set(misses) | (set(by_line(struct["hottest_lines"], "count")) - used_by_others)
    return {line for line in lines if other_misses[line] <= MOST_OTHER_SHARE * misses[line]}


def comparable_lines(report: dict[str, Any], struct: Struct, cachegrind: Cachegrind) -> set[Line]:
    """Its own lines, but for those whose accesses Cachegrind finds elsewhere, as in `memset`."""
    misses, uses = misses_of(struct), by_line(struct["hottest_lines"], "count")
    lines = own_lines(report, struct)
    moved = {line for line in lines if not line[1] or cachegrind.accesses[line]
             <= max(LEAST_ACCESSES_PER_USE * uses[line], misses[line] / 2)}
    # Their misses may have gone to a line close by, and would swamp its own.
    return {(file, number) for file, number in lines - moved if not any(
        (file, near) in moved and misses[file, near] > misses[file, number] / MOST_OTHER_SHARE
        for near in range(number - NEARBY_LINES, number + NEARBY_LINES + 1))}


def row(name: str, estimate: int, truth: int, covered: str = "") -> list[str]:
    return [name, covered, f"{estimate:,}", f"{truth:,}", f"{estimate / max(truth, 1):.2f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("cachegrind", type=Path, help="its output, with --cache-sim=yes")
    parser.add_argument("massif", type=Path, help="its output")
    parser.add_argument("--cachefrag", type=Path, default=HERE.parent.parent / "build",
                        help="a build or install tree")
    options = parser.parse_args()
    cachegrind = Cachegrind(options.cachegrind)
    report = json.loads(subprocess.check_output([
        options.cachefrag / "bin/cachefrag", "report", "--format=json", *cachegrind.options,
        options.profile]))

    rows = [row("All misses", report["misses"], cachegrind.misses.total())]
    for struct in report["structs"]:
        if struct.get("misses", 0) > LEAST_SHARE_OF_MISSES * report["misses"]:
            lines, misses = comparable_lines(report, struct, cachegrind), misses_of(struct)
            estimate = sum(misses[line] for line in lines)
            truth = sum(cachegrind.misses[line] for line in lines)
            rows.append(row(struct["name"], estimate, truth, f"{estimate / struct['misses']:.0%}"))
    heaps = re.findall(r"^mem_heap_B=(\d+)", options.massif.read_text(), re.MULTILINE)
    rows.append(row("Bytes at the peak", report["peak_bytes_requested"], max(map(int, heaps))))
    print(table(["Figure", "Compared", "cachefrag", "Valgrind", "Ratio"], rows), end="")


if __name__ == "__main__":
    main()
