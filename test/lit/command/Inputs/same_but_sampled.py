"""Checks that each later JSON report has the first one's exact figures, and about its estimates."""

import json
import sys
from pathlib import Path

whole, *samples = (json.loads(Path(path).read_text()) for path in sys.argv[1:])


def exact_figures(report: dict) -> list:
    structs = sorted((struct["name"], struct["size"], struct.get("peak_objects"),
                      [(field["loads"], field["stores"]) for field in struct["fields"]])
                     for struct in report["structs"])
    return [report["processes"], report["peak_bytes"], structs]


for sample in samples:
    assert exact_figures(sample) == exact_figures(whole)
    assert 0 < sample["bursts"] < whole["bursts"] / 4
    for key in "accesses", "misses":
        assert 0.85 < sample[key] / whole[key] < 1.15, (key, sample[key], whole[key])
