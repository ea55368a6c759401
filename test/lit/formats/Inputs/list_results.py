"""Checks what SARIF 2.1.0 requires of a report, and prints one line for each result."""

import json
import re
import sys

URI = re.compile(r"(file://)?([A-Za-z0-9._~/-]|%[0-9A-F]{2})+")

with open(sys.argv[1], encoding="utf-8") as file:
    log = json.load(file)
assert log["version"] == "2.1.0"
[run] = log["runs"]
rules = run["tool"]["driver"]["rules"]
for name, base in run["originalUriBaseIds"].items():
    print(name, base.get("uri"))
for result in sorted(run["results"], key=lambda result: result["ruleId"]):
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
    assert result["level"] in ("note", "warning") and result["relatedLocations"]
    for location in result["locations"] + result["relatedLocations"]:
        assert URI.fullmatch(location["physicalLocation"]["artifactLocation"]["uri"])
    [location] = [location["physicalLocation"] for location in result["locations"]]
    artifact = location["artifactLocation"]
    print(result["ruleId"], artifact.get("uriBaseId"),
          f"{artifact['uri']}:{location['region']['startLine']}", result["message"]["text"])
