"""holds.py FILE EXPRESSION...: fails unless each is true, with the JSON file's keys as names."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    document = json.load(file)
for expression in sys.argv[2:]:
    if not eval(expression, dict(document)):
        sys.exit(f"{expression} is false of {json.dumps(document, indent=1)}")
