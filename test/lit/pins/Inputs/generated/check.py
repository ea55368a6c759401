"""Asks `cachefrag apply` for random orders in generated programs, and judges what it does.

An order that it accepts must change neither what the program prints nor the file that it writes.
An order for a struct that only harmless idioms use must be accepted.
"""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

import idioms
from programs import Program


def build(compiler, units, folder):
    subprocess.run([*compiler, "-w", *units, "-o", "program"], cwd=folder, check=True)


def behaviour(folder, scenario, options=""):
    saved = folder / "saved"
    saved.unlink(missing_ok=True)
    done = subprocess.run(["./program", str(scenario.number)], cwd=folder, capture_output=True,
                          env=os.environ | {"CACHEFRAG_OPTIONS": options})
    return done.returncode, done.stdout, saved.read_bytes() if saved.exists() else None


def field_order(header, scenario):
    body = re.search(rf"^struct {scenario.struct} {{$(.*?)^}};", header, re.M | re.S)[1]
    return sorted(scenario.fields, key=lambda name: re.search(rf"\b{name}\b", body).start())


def random_order(generator, names):
    """Small changes get past a pin that holds too few fields; a shuffle seldom does."""
    order = list(names)
    while order == list(names):
        if generator.random() < 0.3:
            generator.shuffle(order)
        else:
            moved = order.pop(generator.randrange(len(order)))
            order.insert(generator.randrange(len(names)), moved)
    return order


class Trial:
    def __init__(self, options, seed):
        self.random = random.Random(seed)
        self.folder = options.scratch / f"seed{seed}"
        self.program = Program(self.random, options.cxx)
        self.plain = [options.clang + "++" * options.cxx]
        self.driver = "cachefrag-c++" if options.cxx else "cachefrag-cc"
        self.expected = []
        # C++ is slow to compile, so it takes only some of the idioms that the C has.
        for common, own, is_dependent in ((idioms.DEPENDENT, idioms.DEPENDENT_CXX, True),
                                          (idioms.HARMLESS, idioms.HARMLESS_CXX, False)):
            for idiom in own + self.random.sample(common, 6) if options.cxx else common:
                self.program.add(idiom, is_dependent)

    def behaviours(self, folder, units):
        build(self.plain, units, folder)
        return [behaviour(folder, scenario) for scenario in self.program.scenarios]

    def check_idioms(self):
        """The test's own premise: a blind reversal breaks just the idioms that are said to mind."""
        folder = self.folder / "reversed"
        found = self.behaviours(folder, self.program.write(folder, is_reversed=True))
        for scenario, before, after in zip(self.program.scenarios, self.expected, found):
            if before[0] != 0 or (before != after) != scenario.is_dependent:
                yield scenario, "is not what idioms.py says it is"

    def profile(self, folder):
        units = self.program.write(folder)
        build([self.driver, "-fsanitize=cachefrag", "-fno-sanitize-cachefrag-sampling"], units,
              folder)
        self.expected = [behaviour(folder, scenario, f"report=0:profile={scenario.number}.profile")
                         for scenario in self.program.scenarios]

    def check_orders(self, folder, name, orders):
        units = self.program.write(folder)
        scenarios = self.program.scenarios
        applied = subprocess.run(
            ["cachefrag", "apply", "--write", *(f"{s.number}.profile" for s in scenarios),
             *(f"--order={s.struct}={','.join(order)}" for s, order in zip(scenarios, orders))],
            cwd=folder, capture_output=True, text=True)
        (self.folder / f"{name}.log").write_text(applied.stderr)
        if applied.returncode not in (0, 1):
            sys.exit(f"apply ended with {applied.returncode}:\n{applied.stderr}")
        header = (folder / "program.h").read_text()
        found = self.behaviours(folder, units)
        for scenario, order, before, after in zip(scenarios, orders, self.expected, found):
            if after != before:
                yield scenario, f"WRONG PATCH: {name} order {','.join(order)}"
            elif not scenario.is_dependent and field_order(header, scenario) != order:
                yield scenario, f"needless refusal: see {name}.log"

    def faults(self, round_count):
        shutil.rmtree(self.folder, ignore_errors=True)
        folder = self.folder / "source"
        self.profile(folder)
        yield from self.check_idioms()
        fields = [list(scenario.fields) for scenario in self.program.scenarios]
        yield from self.check_orders(folder, "reversed", [names[::-1] for names in fields])
        for number in range(round_count):
            orders = [random_order(self.random, names) for names in fields]
            yield from self.check_orders(folder, f"random{number}", orders)
        self.program.write(folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path, help="keeps each program, and what apply said of it")
    parser.add_argument("--clang", required=True, help="the plain compiler")
    parser.add_argument("--cxx", action="store_true")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=2, help="of random orders, after a reversal")
    options = parser.parse_args()
    faults = {}
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        for scenario, fault in Trial(options, seed).faults(options.rounds):
            faults.setdefault(f"seed {seed}, {scenario.struct} ({scenario.idiom.name})", fault)
    sys.exit("\n".join(f"{where}: {fault}" for where, fault in faults.items()) or None)


if __name__ == "__main__":
    main()
