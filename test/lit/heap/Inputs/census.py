"""Prints the census of some profiles for FileCheck, and checks the figures that are estimates.

Each line of the file given to --expect is `PATH VALUE TOLERANCE`. A path is a struct's name or
`all`, and then JSON keys, joined by dots. The tolerance is a share of the value.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path


def describe(site):
    return f"{site['line']} {site['allocator']} {site['kind']} {site.get('objects', '-')}"


def print_census(report):
    if "heap" not in report:
        print("no census")
        return
    print(f"heap: {report['heap']['allocator']} {report['peak_bytes_requested']}")
    for site in report["other_allocation_sites"]:
        print(f"other: {describe(site)} {site['bytes']};")
    for struct in sorted(report["structs"], key=lambda struct: struct["name"]):
        if "peak_objects" in struct and not struct["name"].startswith(("std::", "__gnu_cxx::")):
            sites = ", ".join(describe(site) for site in struct["allocation_sites"])
            print(f"{struct['name']}: {struct['peak_objects']} {struct['peak_bytes']}; {sites};")
    print("end")


def faults(report, expectations):
    if not expectations:
        yield "nothing is expected"
    for path, wanted, tolerance in (line.split() for line in expectations):
        name, *keys = path.split(".")
        found = report if name == "all" else next(s for s in report["structs"] if s["name"] == name)
        for key in keys:
            found = found[int(key) if key.isdigit() else key]
        if abs(found - int(wanted)) > int(wanted) * float(tolerance):
            yield f"{path} is {found}, not {wanted}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profiles", nargs="+")
    parser.add_argument("--expect", type=Path)
    options = parser.parse_args()
    command = ["cachefrag", "report", "--format=json", *options.profiles]
    report = json.loads(subprocess.check_output(command))
    print_census(report)
    if options.expect:
        sys.exit("\n".join(faults(report, options.expect.read_text().splitlines())) or None)


if __name__ == "__main__":
    main()
