"""Turns what help=1 prints into the rows of the table in docs/reference.md."""

import re
import sys

for name, default, text in re.findall(r"^  (\w+)=(.*)\n +(.*)$", sys.stdin.read(), re.MULTILINE):
    print(f"| `{name}` | {f'`{default}`' if default else 'none'} | {text} |")
