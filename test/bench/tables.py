"""Sets out the benchmark's saved results as Markdown."""

import statistics
from typing import Any, Callable, Sequence

from measures import LONG_RUN_SCALE
from trees import PLAIN, Tree, Variant

Trees = dict[tuple[str, Variant], Tree]

RATIOS = {
    "time": "Time",
    "instructions": "Instructions",
    "memory": "Peak memory",
    "size": "Binary size",
    "build": "Build time",
}
ABSENT = "-"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] + ["---:"] * (len(header) - 1), *rows]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def with_spread(ratios: list[float]) -> str:
    """The median, and the range of the middle half."""
    median = f"{statistics.median(ratios):.2f}"
    if len(ratios) < 2:
        return median
    low, _, high = statistics.quantiles(ratios, n=4, method="inclusive")
    return f"{median} ({low:.2f}–{high:.2f})"


def ratio(measure: str, tree: Tree, plain: Tree) -> float | None:
    value, base = tree.results.get(measure), plain.results.get(measure)
    if value and measure == "time":
        return float(statistics.median(value))
    return value / base if value and base else None


def ratio_table(measure: str, trees: Trees, programs: list[str], variants: list[Variant]) -> str:
    columns = []
    for variant in variants:
        ratios = [ratio(measure, trees[p, variant], trees[p, PLAIN]) for p in programs]
        cells = [ABSENT if not value
                 else with_spread(trees[program, variant].results[measure]) if measure == "time"
                 else f"{value:.2f}" for program, value in zip(programs, ratios)]
        known = [value for value in ratios if value]
        mean = f"**{statistics.geometric_mean(known):.2f}**" if known == ratios else ABSENT
        columns.append([*cells, mean])
    return table([RATIOS[measure], *(variant.title for variant in variants)],
                 list(zip([*programs, "**geometric mean**"], *columns)))


def cachefrag_table(trees: Trees, programs: list[str], variants: list[Variant]) -> str:
    """Figures that are not ratios, or that only cachefrag has."""
    rows = []

    def add_row(title: str, program: str, measure: str, show: Callable[[Any], str]) -> None:
        values = [trees[program, variant].results.get(measure) for variant in variants]
        if any(values):
            rows.append([title, *(show(value) if value else ABSENT for value in values)])

    for program in programs:
        add_row(f"{program}: exit report", program, "report", lambda r: f"{r['seconds']:.2f} s")
    for program in programs:
        if base := trees[program, PLAIN].results.get("memory"):
            add_row(f"{program}: extra memory", program, "memory",
                    lambda kib: f"{(kib - base) / 1024:.1f} MiB")
            add_row(f"{program}: extra memory with the report", program, "report",
                    lambda r: f"{(r['peak_kib'] - base) / 1024:.1f} MiB")
    for program in programs:
        add_row(f"{program}: extra memory, then on a run {LONG_RUN_SCALE} times as long", program,
                "long-run", lambda kib: f"{kib[0] / 1024:.1f}, {kib[1] / 1024:.1f} MiB")
        add_row("time ratio, one thread", program, "threads", lambda r: with_spread(r[0]))
        add_row("time ratio, two threads", program, "threads", lambda r: with_spread(r[1]))
    return table(["", *(variant.title for variant in variants)], rows) if rows else ""
