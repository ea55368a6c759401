"""usage: loads.py FIELD=LOADS,... COMMAND...

Runs an instrumented program, and checks that exactly these fields were loaded, and how often.
"""

import json
import os
import subprocess
import sys
import tempfile

expected, *command = sys.argv[1:]
with tempfile.TemporaryDirectory() as folder:
    options = f"report=0:profile={folder}/%p"
    subprocess.run(command, env=os.environ | {"CACHEFRAG_OPTIONS": options}, check=True)
    profiles = [f"{folder}/{name}" for name in os.listdir(folder)]
    if len(profiles) != 1:
        sys.exit(f"expected one profile, found {len(profiles)}")
    report = subprocess.check_output(["cachefrag", "report", "--format=json", *profiles])

fields = [field for struct in json.loads(report)["structs"] for field in struct["fields"]]
found = ",".join(sorted(f"{field['name']}={field['loads']}" for field in fields if field["loads"]))
if found != expected:
    sys.exit(f"expected {expected}, found {found}")
