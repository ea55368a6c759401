#!/usr/bin/env python3
"""Measures what the patches of `cachefrag apply --allow=all` gain, and prints a table in Markdown.

Each program's patch, and what `apply` said of it, stay in the work folder with the results.
"""

import argparse
import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

import measures
from tables import ABSENT, table, with_spread
from trees import DEFAULT, HERE, PATCHED, PLAIN, Failure, Tree, Workshop, execute

PROGRAMS = ["ann", "awk", "bmake", "box2d", "cflow", "chipmunk", "clipper", "discount", "ed",
            "halibut", "hxnormalize", "mxml", "pkgconf", "tinyxml", "tsort"]
STEPS = ["patch", "time", "misses"]
# The words with which `apply` tells of a change, and the findings that it answers.
FINDINGS = {"new order": ["hot-cold", "shrink", "false-sharing"], "pooled": ["pool"],
            "split": ["split"], "aligned": ["align"]}
MIB = 1 << 20


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS, metavar="NAME",
                        help=f"some of: {' '.join(PROGRAMS)}")
    parser.add_argument("--steps", nargs="*", choices=STEPS, default=STEPS,
                        help="those to take again; the others' saved results are shown")
    build = HERE.parent.parent / "build"
    parser.add_argument("--cachefrag", type=Path, default=build, help="a build or install tree")
    parser.add_argument("--clang", default="clang-19", help="the Clang that it was built for")
    parser.add_argument("--work", type=Path, default=build / "gains", help="the work folder")
    parser.add_argument("--runs", type=int, default=11, help="timed runs of each patched program")
    return parser.parse_args()


def predictions(report: dict[str, Any], messages: str) -> dict[str, Any]:
    """What the report promised for the changes that `apply` made."""
    changes = re.findall(rf"^cachefrag: (?:struct|class) (.+) \(\S+\): ({'|'.join(FINDINGS)})",
                         messages, re.MULTILINE)
    made = {(name, kind) for name, change in changes for kind in FINDINGS[change]}
    findings = [finding for struct in report["structs"] for finding in struct["findings"]
                if (struct["name"], finding["kind"]) in made
                and (finding["kind"] != "shrink" or "order" in finding)]
    totals = {key: sum(finding.get(key, 0) for finding in findings)
              for key in ("time_saving", "bytes_saving")}
    return totals | {"changes": [change for _, change in changes]}


class Experiment:
    def __init__(self, shop: Workshop, program: str) -> None:
        self.plain, self.profiled, self.patched = (
            Tree(shop, program, variant) for variant in (PLAIN, DEFAULT, PATCHED))

    def patch(self) -> None:
        for tree in self.plain, self.profiled:
            if "build" not in tree.results:
                tree.save("build", tree.build())
        folder, tool = self.profiled.folder, self.profiled.shop.cachefrag / "bin/cachefrag"
        profile, patch = folder.parent / "profile", folder.parent / "patch.diff"
        profile.unlink(missing_ok=True)
        self.profiled.run(options=f":profile={profile}")
        # Or else `apply` would search the work tree around it.
        execute(["git", "init"], folder)
        applied = subprocess.run([tool, "apply", "--allow=all", profile], cwd=folder,
                                 capture_output=True, check=False)
        messages = applied.stderr.decode()
        if applied.returncode not in (0, 1):  # 1 tells of a refusal
            raise Failure(f"apply failed on {self.profiled}:\n{messages}")
        patch.write_bytes(applied.stdout)
        patch.with_suffix(".txt").write_text(messages)
        report = json.loads(execute([tool, "report", "--format=json", profile], folder).stdout)
        if applied.stdout:
            self.patched.build(patch)
        for outdated in "time", "memory", "misses":
            self.patched.results.pop(outdated, None)
        self.patched.save("predicted", predictions(report, messages))

    def has_patch(self) -> bool:
        return bool(self.patched.results.get("predicted", {}).get("changes"))

    def time(self, runs: int) -> None:
        self.plain.save("memory", measures.peak_kib(self.plain))
        self.patched.save("time", measures.time_ratios(self.plain, [self.patched], runs)[0])

    def count_misses(self) -> None:
        before, after = measures.misses(self.plain), measures.misses(self.patched)
        self.patched.save("misses", 1 - after / before)

    def row(self) -> list[str]:
        results = self.patched.results
        if not self.has_patch():
            return [self.plain.program, "none", *[ABSENT] * 5]
        predicted = results["predicted"]
        changes = [f"{predicted['changes'].count(change)} {change}" for change in FINDINGS
                   if change in predicted["changes"]]
        speed = memory = ABSENT
        if "time" in results:
            speed = with_spread([1 / ratio for ratio in results["time"]])
            saved_kib = self.plain.results["memory"] - results["memory"]
            percent = round(100 * saved_kib / self.plain.results["memory"])
            memory = f"{saved_kib / 1024:.1f} ({percent}%)" if percent else "0"
        return [self.plain.program, ", ".join(changes),
                speed, f"{1 / (1 - predicted['time_saving']):.2f}",
                memory, f"{predicted['bytes_saving'] / MIB:.1f}",
                f"{results['misses']:.0%}" if "misses" in results else ABSENT]


def main() -> int:
    options = parse_options()
    shop = Workshop(options.work.resolve(), options.cachefrag.resolve(), options.clang)
    rows = []
    try:
        for program in options.programs:
            print(program, file=sys.stderr, flush=True)
            experiment = Experiment(shop, program)
            if "patch" in options.steps:
                experiment.patch()
            if "time" in options.steps and experiment.has_patch():
                experiment.time(options.runs)
            if "misses" in options.steps and experiment.has_patch():
                experiment.count_misses()
            rows.append(experiment.row())
    except (Failure, OSError) as error:
        print(f"{sys.argv[0]}: {error}", file=sys.stderr)
        return 1
    print(table(["Program", "Changes", "Speed", "Predicted", "MiB saved", "Predicted",
                 "L1 misses saved"], rows), end="")
    return 0


if __name__ == "__main__":
    sys.exit(main())
