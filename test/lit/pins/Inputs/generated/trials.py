"""What check.py and changes.py share: how a generated program is built, run, edited and judged."""

import argparse
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

from programs import Program


def build(compiler, units, folder):
    subprocess.run([*compiler, "-w", *units, "-o", "program"], cwd=folder, check=True)


def behaviour(folder, scenario, options=""):
    saved = folder / "saved"
    saved.unlink(missing_ok=True)
    done = subprocess.run(["./program", str(scenario.number)], cwd=folder, capture_output=True,
                          env=os.environ | {"CACHEFRAG_OPTIONS": options})
    return done.returncode, done.stdout, saved.read_bytes() if saved.exists() else None


class Trial:
    """One seed's program. A subclass adds the idioms, and its `faults` yields what went wrong."""

    def __init__(self, options, seed):
        self.options = options
        self.random = random.Random(seed)
        self.folder = options.scratch / f"seed{seed}"
        self.source = self.folder / "source"
        self.program = Program(self.random, options.cxx)

    def profile(self):
        """Returns how each scenario behaves before any change."""
        shutil.rmtree(self.folder, ignore_errors=True)
        driver = "cachefrag-c++" if self.options.cxx else "cachefrag-cc"
        build([driver, "-fsanitize=cachefrag", "-fno-sanitize-cachefrag-sampling"],
              self.program.write(self.source), self.source)
        return [behaviour(self.source, scenario, f"report=0:profile={scenario.number}.profile")
                for scenario in self.program.scenarios]

    def behaviours(self, folder, units):
        build([self.options.clang + "++" * self.options.cxx], units, folder)
        return [behaviour(folder, scenario) for scenario in self.program.scenarios]

    def apply(self, name, requests):
        """Edits the original sources. Returns what `apply` said, and how they then behave."""
        units = self.program.write(self.source)
        profiles = [f"{scenario.number}.profile" for scenario in self.program.scenarios]
        applied = subprocess.run(["cachefrag", "apply", "--write", *profiles, *requests],
                                 cwd=self.source, capture_output=True, text=True)
        (self.folder / f"{name}.log").write_text(applied.stderr)
        if applied.returncode not in (0, 1):
            sys.exit(f"apply ended with {applied.returncode}:\n{applied.stderr}")
        return applied.stderr, self.behaviours(self.source, units)


def make_parser(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("scratch", type=Path, help="keeps each program, and what apply said of it")
    parser.add_argument("--clang", required=True, help="the plain compiler")
    parser.add_argument("--cxx", action="store_true")
    parser.add_argument("--first-seed", type=int, default=1)
    parser.add_argument("--seeds", type=int, default=1)
    return parser


def run(trial_class, options):
    """Exits with the first fault of each scenario, if there is any."""
    faults = {}
    for seed in range(options.first_seed, options.first_seed + options.seeds):
        for scenario, fault in trial_class(options, seed).faults():
            faults.setdefault(f"seed {seed}, {scenario.struct} ({scenario.idiom.name})", fault)
    sys.exit("\n".join(f"{where}: {fault}" for where, fault in faults.items()) or None)
