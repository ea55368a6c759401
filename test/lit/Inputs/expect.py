"""Builds a program plain and instrumented, and holds its report against its own comments.

Both builds must print the same and exit alike. The comments are:

    // flags: F...      // sources: FILE...     // options: NAME=VALUE...
    // library: FILE    built as library.so
    // then: apply      runs `cachefrag apply --write`, which must edit the source and refuse
                        nothing; a plain rebuild must still print the same
    // expect: KIND ... see the methods of Outcome, with dashes for underscores
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

# Advice is for this L1 cache, whichever the machine has.
LINE_BYTES, CACHE_BYTES, CACHE_WAYS = 64, 32768, 8
# How far a saving may lie from the true one, either way, as a share of the misses.
SAVING_TOLERANCE = 0.04


def run(command, folder, check=True, **environment):
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True)
    if check and done.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{done.stderr.decode(errors='replace')}")
    return done


class Outcome:
    """Each public method checks one kind of expectation, and returns (found, wanted)."""

    def __init__(self, report, stdout):
        self._structs = report["structs"]
        self._stdout = stdout
        self.measured_misses = None  # by Cachegrind, before and after `apply`

    def _named(self, name):
        return [s for s in self._structs if s["name"] == name]

    def _lines(self, name, fields):
        offsets = {f["name"]: f["offset"] for f in self._named(name)[0]["suggestion"]["fields"]}
        return {offsets[field] // LINE_BYTES for field in fields}

    def _kinds(self, name):
        return [finding["kind"] for finding in self._named(name)[0]["findings"]]

    @staticmethod
    def _values(item, pairs):
        wanted = dict(pair.split("=") for pair in pairs)
        return {key: str(item.get(key)) for key in wanted}, wanted

    @staticmethod
    def _near(found, wanted):
        return f"{found:.3f}", f"{found if abs(found - wanted) <= SAVING_TOLERANCE else wanted:.3f}"

    def field(self, path, *pairs):
        owner, name = path.rsplit(".", 1)
        fields = [f for s in self._named(owner) for f in s["fields"] if f["name"] == name]
        return self._values(fields[0], pairs)

    def struct(self, name, *pairs):
        return self._values(self._named(name)[0], pairs)

    def between(self, name, key, low, high):
        found = self._named(name)[0][key]
        return found, min(max(found, float(low)), float(high))

    def tallies(self, name):
        """The program prints `tally FIELD KEY=VALUE...` for each field of the struct."""
        tallies = [line.split()[1:] for line in self._stdout.splitlines() if line[:6] == "tally "]
        checks = [self.field(f"{name}.{field}", *pairs) for field, *pairs in tallies]
        wrong = [(found, wanted) for found, wanted in checks if found != wanted]
        return (len(checks), wrong), (len(self._named(name)[0]["fields"]), [])

    def definitions(self, name, count):
        return len(self._named(name)), int(count)

    def first(self, name):
        return self._structs[0]["name"], name

    def finding(self, name, kind):
        return kind in self._kinds(name), True

    def no_finding(self, name, kind):
        return kind in self._kinds(name), False

    def no_suggestion(self, name):
        return self._named(name)[0]["suggestion"], None

    def together(self, name, *fields):
        return len(self._lines(name, fields)), 1

    def apart(self, name, *fields):
        return len(self._lines(name, fields)), len(fields)

    def pinned(self, name):
        return bool(self._named(name)[0]["pinned"]), True

    def not_pinned(self, name):
        return self._named(name)[0]["pinned"], []

    def saves(self, name, share):
        advice = self._named(name)[0]["suggestion"]
        return self._near(1 - advice["misses_after"] / advice["misses_before"], float(share))

    def measured_saving(self, share):
        before, after = self.measured_misses
        return self._near(1 - after / before, float(share))

    def measured_as_predicted(self):
        """Cachegrind counts as many misses fewer as all the suggestions promise."""
        before, after = self.measured_misses
        advice = [s["suggestion"] for s in self._structs if s["suggestion"]]
        promised = sum(a["misses_before"] - a["misses_after"] for a in advice)
        return self._near(promised / before, 1 - after / before)


class Case:
    def __init__(self, source, folder, level):
        shutil.rmtree(folder, ignore_errors=True)
        # `apply` searches the whole work tree, which must not take in other tests' files.
        (folder / ".git").mkdir(parents=True)
        self.source = Path(shutil.copy(source, folder))
        for header in Path(__file__).parent.glob("*.h"):
            shutil.copy(header, folder)
        if (source.parent / "Inputs").is_dir():
            shutil.copytree(source.parent / "Inputs", folder / "Inputs")
        self.folder = folder
        self.level = level
        self.text = source.read_text(errors="replace")

    def comments(self, name):
        return re.findall(rf"^// {name}: (.*)$", self.text, re.MULTILINE)

    def words(self, name):
        return " ".join(self.comments(name)).split()

    def build(self, cc, cxx, flags=()):
        compiler = cxx if self.source.suffix == ".cpp" else cc
        command = [compiler, f"-O{self.level}", "-I.", *flags, *self.words("flags")]
        for library in self.words("library"):
            run([*command, "-shared", "-fPIC", "-Wl,-z,defs", library, "-o", "library.so"],
                self.folder)
        run([*command, self.source.name, *self.words("sources"), "-o", "program"], self.folder)

    def run_plain(self, clang):
        self.build(clang, f"{clang}++")
        done = run(["./program"], self.folder, check=False)
        return done.returncode, done.stdout

    def misses(self):
        if not any(text.startswith("measured-") for text in self.comments("expect")):
            return None
        log = run(["valgrind", "--tool=cachegrind", "--cache-sim=yes", "--LL=1048576,16,64",
                   f"--D1={CACHE_BYTES},{CACHE_WAYS},{LINE_BYTES}",
                   "--cachegrind-out-file=/dev/null", "./program"],
                  self.folder).stderr.decode()
        return int(re.search(r"D1 +misses: +([\d,]+)", log)[1].replace(",", ""))

    def faults(self, clang, flags):
        plain = self.run_plain(clang)
        misses_before = self.misses()
        self.build("cachefrag-cc", "cachefrag-c++", ["-fsanitize=cachefrag", *flags])
        options = ":".join(["profile=run.%p.cachefrag", f"line_size={LINE_BYTES}",
                            f"cache_size={CACHE_BYTES}", f"cache_ways={CACHE_WAYS}", "timing=0",
                            "l2_size=1M", "l3_size=8M",
                            *self.words("options")])
        done = run(["./program"], self.folder, check=False, CACHEFRAG_OPTIONS=options)
        if (done.returncode, done.stdout) != plain:
            yield f"the program gave {(done.returncode, done.stdout[:200])}, not {plain}"
        profiles = [path.name for path in self.folder.glob("run.*")]
        report = run(["cachefrag", "report", "--format=json", *profiles], self.folder).stdout
        outcome = Outcome(json.loads(report), done.stdout.decode(errors="replace"))

        if "apply" in self.words("then"):
            applied = run(["cachefrag", "apply", "--write", *profiles], self.folder, check=False)
            if applied.returncode or self.source.read_text(errors="replace") == self.text:
                yield f"apply refused, or edited nothing: {applied.stderr.decode()}"
            if self.run_plain(clang) != plain:
                yield "apply changed what the program does"
            outcome.measured_misses = misses_before, self.misses()

        if not self.comments("expect"):
            yield "the source expects nothing"
        for expectation in self.comments("expect"):
            kind, *arguments = expectation.split()
            try:
                found, wanted = getattr(outcome, kind.replace("-", "_"))(*arguments)
            except (LookupError, TypeError) as error:
                found, wanted = f"nothing ({error!r})", None
            if found != wanted:
                yield f"expected {expectation}; found {found}, not {wanted}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--clang", required=True, help="the plain compiler")
    parser.add_argument("--levels", default="0,2")
    parser.add_argument("--flags", default="", help="for the instrumented build")
    options = parser.parse_args()
    faults = []
    for level in options.levels.split(","):
        case = Case(options.source, Path(f"{options.scratch}.O{level}"), level)
        faults += [f"-O{level}: {fault}"
                   for fault in case.faults(options.clang, shlex.split(options.flags))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
