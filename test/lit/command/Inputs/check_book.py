"""Holds the JSON report of a saved profile against what book.c did in 1,000,000 steps."""

import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    report = json.load(file)
order, tally = report["structs"]


def pick(entry, *keys):
    return tuple(entry[key] for key in keys)


assert pick(report, "version", "basis", "bursts") == (1, "samples", int(sys.argv[2]))
assert report["cache"] == {"line_size": 64, "size": 32768, "ways": 8}
assert pick(report["processes"][0], "program", "exited", "complete") == ("book", True, True)

assert pick(order, "id", "name", "file", "line") == ("07ef8e1be52b3c4a", "order", "book.c", 9)
assert pick(order, "size", "align", "whole_loads", "whole_stores") == (192, 8, 0, 0)
assert order["difference_score"] == 18 * 1000001 + 2 * 19 * 2000000
assert [pick(field, "name", "type", "offset", "size", "loads", "stores", "escapes")
        for field in order["fields"]] == [
    ("price", "long", 0, 8, 1000000, 1, 0),
    ("client", "char[120]", 8, 120, 0, 0, 0),
    ("quantity", "long", 128, 8, 1000000, 1000000, 0),
    ("comment", "char[56]", 136, 56, 0, 0, 0),
]
assert pick(order["hottest_lines"][0], "function", "line", "count") == ("match", 28, 2000000)

assert 1700000 < order["misses"] < 2100000
assert {line["line"] for line in order["missing_lines"]} == {28, 29}
(finding,) = order["findings"]
assert (finding["kind"], sorted(finding["fields"])) == ("hot-cold", ["price", "quantity"])
assert finding["stack"][0]["function"] == "match"
assert finding["stack"][1]["module"].endswith("/book")
offsets = {field["name"]: field["offset"] for field in order["suggestion"]["fields"]}
assert len(offsets) == 4 and offsets["price"] // 64 == offsets["quantity"] // 64
assert order["suggestion"]["misses_after"] < 0.6 * order["suggestion"]["misses_before"]

assert pick(tally["fields"][2], "name", "offset", "bit_offset", "bit_width") == ("venue", 8, 1, 7)
assert pick(tally["pinned"][0], "fields", "file", "line") == (["note"], "book.c", 20)
assert pick(tally, "findings", "suggestion") == ([], None)
