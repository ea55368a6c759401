"""Prints `struct.field loads=N stores=N` for each field that the given profiles touch, sorted."""

import json
import subprocess
import sys

command = ["cachefrag", "report", "--format=json", *sys.argv[1:]]
report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
lines = [
    f"{record['name']}.{field['name']} loads={field['loads']} stores={field['stores']};"
    for record in report["structs"]
    for field in record["fields"]
    if field["loads"] or field["stores"]
]
print("\n".join(["counts:", *sorted(lines), "end"]))
