"""Builds the program in this folder, and compares its pins with the comments of cases.c or .cpp.

A struct is checked if its line ends in `// order:` and its pins, none more and none fewer:
`a<b` is an order, `a<?b` a doubt, and `a..b` a prefix whose place is the line that says
`// blame: NAME`. Such a struct has a member `used`, which a generated `main` reads so that the
report lists it. Files named unseen.* are built without the plugin. Arguments go to the compiler.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any


def describe(pin: dict[str, Any], name: str, source: str) -> str:
    first, last = pin["fields"][0], pin["fields"][-1]
    if pin["kind"] == "order":
        return f"{first}<{'' if pin['certain'] else '?'}{last}"
    lines = source.splitlines() if pin["file"].startswith("cases.") else []
    is_blamed = "".join(lines[pin["line"] - 1:pin["line"]]).endswith(f"// blame: {name}")
    return f"{first}..{last}" + ("" if is_blamed else f"@{pin['file']}:{pin['line']}")


def report_on(cases: Path, names: list[str]) -> Any:
    reads = "".join(f"  static struct {name} *volatile a_{name};\n"
                    f"  a_{name} = (struct {name} *)calloc(1, sizeof *a_{name});\n"
                    f"  sum += a_{name}->used;\n" for name in names)
    main = Path("main" + cases.suffix)
    main.write_text(f'#include "{cases}"\n#include <stdlib.h>\n'
                    f"int main(void) {{\n  int sum = 0;\n{reads}  return sum;\n}}\n")
    compiler = ["cachefrag-cc" if cases.suffix == ".c" else "cachefrag-c++", "-w", *sys.argv[1:]]
    units = [str(path) for path in sorted(Path().glob("*" + cases.suffix)) if path != cases]
    for unit in units:
        flags = [] if unit.startswith("unseen.") else ["-fsanitize=cachefrag"]
        subprocess.run([*compiler, *flags, "-c", unit, "-o", unit + ".o"], check=True)
    objects = [unit + ".o" for unit in units]
    subprocess.run([*compiler, "-fsanitize=cachefrag", *objects, "-o", "app"], check=True)
    options = {"CACHEFRAG_OPTIONS": "profile=profile:report=0"}
    subprocess.run(["./app"], env={**os.environ, **options}, check=True)
    return json.loads(subprocess.check_output(["cachefrag", "report", "--format=json", "profile"]))


def main() -> int:
    cases = next(Path().glob("cases.c*"))
    source = cases.read_text()
    expected = {name: set(pins.split())
                for name, pins in re.findall(r"^struct (\w+).*// order:(.*)$", source, re.M)}
    structs = {struct["name"]: struct for struct in report_on(cases, list(expected))["structs"]}
    failures = 0
    for name, wanted in expected.items():
        found = {describe(pin, name, source): pin["reason"] for pin in structs[name]["pinned"]}
        if set(found) != wanted:
            print(f"{name}: expected {sorted(wanted)}, found {found}")
            failures += 1
    return 1 if failures or not expected else 0


if __name__ == "__main__":
    sys.exit(main())
