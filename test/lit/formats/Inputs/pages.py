"""Copies of a report's page with other data, so that no check depends on measured time."""

import copy
import json
import re

DATA = re.compile(r'(?<=type="application/json">)[^<]*')
MEASURED_KEYS = {
    "timing", "wait_share", "waiting_lines", "served_by", "time_saving", "bytes_saving",
    "peak_bytes", "peak_objects", "allocation_sites", "other_allocation_sites",
    "other_missing_blocks", "working_set", "tried",
}
KIB, MIB = 1 << 10, 1 << 20


def data_of(page):
    return json.loads(DATA.search(page.read_text())[0])


def write(page, name, data):
    text = json.dumps(data).replace("<", "\\u003c")
    path = page.with_suffix(f".{name}.html")
    path.write_text(DATA.sub(lambda _: text, page.read_text()))
    return path


def named(data, name):
    return next(record for record in data["structs"] if record["name"] == name)


def without_costs(value):
    """As an old profile gives it: no time, no memory, and only the findings about an order."""
    if isinstance(value, list):
        return [without_costs(item) for item in value]
    if not isinstance(value, dict):
        return value
    kept = {key: without_costs(item) for key, item in value.items() if key not in MEASURED_KEYS}
    if "findings" in kept:
        kept["findings"] = [finding for finding in kept["findings"]
                            if finding["kind"] in ("hot-cold", "false-sharing")]
    return kept


def with_costs(data):
    """The report of bodies.c with fixed figures of time and memory, and every further finding."""
    data = without_costs(copy.deepcopy(data))
    place = {"file": "main.c", "line": 7, "function": "main"}
    working_set = {"bytes": 8 * MIB, "at_least": False, "fits_in": "l3", "quarters": [
        {"bytes": size, "at_least": size > MIB} for size in (16 * KIB, 256 * KIB, 4 * MIB, 0)]}
    served_by = {"prefetched": 0.1, "l2": 0.2, "l3": 0.3, "memory": 0.4}
    data["cache"].update(l2_size=MIB, l3_size=32 * MIB)
    data.update(timing="measured", wait_share=0.5, served_by=served_by, peak_bytes=20 * MIB,
                waiting_lines=[{**place, "struct": "body", "wait_share": 0.4}],
                working_set=working_set)
    for record in data["structs"]:
        record.update(wait_share=0, time_saving=0)
    named(data, "settings").update(wait_share=0.1, peak_bytes=4 * MIB, peak_objects=1 << 18)
    body = named(data, "body")
    body.update(wait_share=0.4, time_saving=0.2, bytes_saving=4 * MIB, peak_bytes=160 << 16,
                peak_objects=1 << 16, served_by=served_by, working_set=working_set,
                allocation_sites=[{**place, "allocator": "malloc", "objects": 9, "bytes": 1440}])
    body["findings"][0]["time_saving"] = 0.001
    body["suggestion"]["may_slow_sweeps"] = True
    gain = {"fields": [], "time_saving": 0.1, "avoidable_misses": 5000}
    body["findings"] += [
        {**gain, "kind": "shrink", "size": 136, "order": [], "bytes_saving": MIB,
         "trim": {"size": 120, "unread_fields": ["notes"], "narrowed_fields": ["whole"]}},
        {**gain, "kind": "split", "hot_fields": ["m_inv", "v_bias"], "cold_fields": ["name"],
         "size": 32, "cold_size": 128, "form": "single", "bytes_saving": -MIB},
        {**gain, "kind": "pool", "size": 144, "align": 64, "scattered": True},
        {**gain, "kind": "align", "size": 192, "align": 64, "straddling_share": 0.75},
        {**gain, "kind": "embed", "fields": ["shapes"], "target": "settings", "size": 152},
    ]
    return data
