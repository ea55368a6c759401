"""Runs walks.c under cachegrind for each SIZE,WAYS,LINE, and compares the two counts of misses."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

# Cachegrind also sees each function save its registers and return.
TOLERANCE_MISSES = 4


def misses_by_function(path):
    misses = Counter()
    for line in path.read_text().splitlines():
        if line.startswith("events:"):
            column = line.split().index("D1mw")
        elif line.startswith("fn="):
            function = line.removeprefix("fn=")
        elif line[:1].isdigit():
            misses[function] += int(line.split()[column])
    return misses


def main():
    program, *caches = sys.argv[1:]
    for cache in caches:
        command = ["valgrind", "-q", "--tool=cachegrind", "--cache-sim=yes", f"--D1={cache}",
                   "--I1=32768,8,64", "--LL=1048576,16,64", "--cachegrind-out-file=counts",
                   program, *cache.split(",")]
        lines = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
        measured = misses_by_function(Path("counts"))
        simulated = dict(line.split() for line in lines.splitlines())
        assert len(simulated) == 4, lines
        for walk, misses in simulated.items():
            print(cache, walk, misses, measured[walk])
            assert abs(int(misses) - measured[walk]) <= TOLERANCE_MISSES


if __name__ == "__main__":
    main()
