"""Asks `cachefrag apply` to pool, split and align the structs of generated programs.

A change that it accepts must alter neither what the program prints nor the file that it writes. An
idiom that frees or copies behind its back must be refused, and one that does not must be accepted.
"""

import argparse
import random
import shutil
import subprocess
import sys
from pathlib import Path

import idioms
from check import behaviour, build
from programs import Program


class Trial:
    def __init__(self, options, seed):
        self.random = random.Random(seed)
        self.folder = options.scratch / f"seed{seed}"
        self.program = Program(self.random, options.cxx)
        self.plain = [options.clang + "++" * options.cxx]
        self.driver = "cachefrag-c++" if options.cxx else "cachefrag-cc"
        self.demands = []  # per scenario: the kinds to accept, and those to refuse
        for accepted, refused, group in idioms.OWNERSHIP_CXX if options.cxx else idioms.OWNERSHIP:
            for idiom in group:
                self.program.add(idiom, is_dependent=bool(refused))
                self.demands.append((accepted, refused))
        for idiom in self.random.sample(idioms.DEPENDENT + idioms.HARMLESS, options.others):
            self.program.add(idiom, idiom in idioms.DEPENDENT)
            self.demands.append(((), ()))

    def request(self, kind, scenario):
        if kind != "split":
            return f"--only={kind}:{scenario.struct}"
        # The idioms change `b`, and leave `a` hot.
        cold = [name for name in scenario.fields
                if name == "b" or (name != "a" and self.random.random() < 0.5)]
        return f"--only=split:{scenario.struct}={','.join(cold)}"

    def check(self, kind, folder, expected):
        units = self.program.write(folder)
        scenarios = self.program.scenarios
        applied = subprocess.run(
            ["cachefrag", "apply", "--write", *(f"{s.number}.profile" for s in scenarios),
             *(self.request(kind, scenario) for scenario in scenarios)],
            cwd=folder, capture_output=True, text=True)
        (self.folder / f"{kind}.log").write_text(applied.stderr)
        if applied.returncode not in (0, 1):
            sys.exit(f"apply ended with {applied.returncode}:\n{applied.stderr}")
        build(self.plain, units, folder)
        for scenario, before, (accepted, refused) in zip(scenarios, expected, self.demands):
            is_made = f"cachefrag: struct {scenario.struct} " in applied.stderr
            if behaviour(folder, scenario) != before or (is_made and kind in refused):
                yield scenario, f"WRONG PATCH: see {kind}.log"
            elif not is_made and kind in accepted:
                yield scenario, f"needless refusal: see {kind}.log"

    def faults(self, kinds):
        shutil.rmtree(self.folder, ignore_errors=True)
        folder = self.folder / "source"
        build([self.driver, "-fsanitize=cachefrag", "-fno-sanitize-cachefrag-sampling"],
              self.program.write(folder), folder)
        expected = [behaviour(folder, scenario, f"report=0:profile={scenario.number}.profile")
                    for scenario in self.program.scenarios]
        for scenario, (status, _, _) in zip(self.program.scenarios, expected):
            if status != 0:
                yield scenario, "fails before any change"
        for kind in kinds:
            yield from self.check(kind, folder, expected)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="keeps each program, and what apply said of it")
    parser.add_argument("--clang", required=True, help="the plain compiler")
    parser.add_argument("--cxx", action="store_true")
    parser.add_argument("--kinds", default="pool,split,align")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--others", type=int, default=12, help="of the idioms about orders")
    options = parser.parse_args()
    faults = {}
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        for scenario, fault in Trial(options, seed).faults(options.kinds.split(",")):
            faults.setdefault(f"seed {seed}, {scenario.struct} ({scenario.idiom.name})", fault)
    sys.exit("\n".join(f"{where}: {fault}" for where, fault in faults.items()) or None)


if __name__ == "__main__":
    main()
