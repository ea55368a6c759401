"""Prints the manual's table of system calls as C initialisers, each with a word for its row."""

import re
import sys

ROWS = ["always", "sampling", "profile", "report", "files", "stacks"]

with open(sys.argv[1], encoding="utf-8") as manual:
    section = manual.read().split("## Under a seccomp filter")[1].split("\n## ")[0]
cells = re.findall(r"^\|.*\| (`.*`) \|$", section, re.MULTILINE)
assert len(cells) == len(ROWS)
for row, cell in zip(ROWS, cells):
    for call in re.findall(r"`(\w+)`", cell):
        print(f'{{"{row}", SYS_{call}}},')
