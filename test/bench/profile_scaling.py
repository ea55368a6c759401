#!/usr/bin/env python3
"""How the time and memory of `cachefrag report` grow with its input.

From one real profile it makes a program ten times as large, whose copies have structs and units of
their own, and it sums up to 1,000 runs. The counts in each report prove that all of it was read.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HEADER = struct.Struct("<8sIIQ")
CHUNK = struct.Struct("<HHI")
TABLE = struct.Struct("<III4x")
WORD = struct.Struct("<Q")
TABLES_CHUNK, UNIT_CHUNK = 8, 3
TABLE_LIST_OFFSET = 32
# For each table that holds struct ids: its number, and the id's place in a row.
STRUCT_IDS = [(4, 0), (5, 16), (7, 0)]
GOLDEN_RATIO, MASK = 0x9E3779B97F4A7C15, 2**64 - 1


def mix(value: int) -> int:
    value = (value ^ value >> 32) * GOLDEN_RATIO & MASK
    value = (value ^ value >> 29) * GOLDEN_RATIO & MASK
    return value ^ value >> 32


def hash_words(data: bytes) -> int:
    """cf_hash_bytes, for whole words."""
    value = len(data)
    for (word,) in WORD.iter_unpack(data):
        value = ((value << 23 & MASK | value >> 41) ^ word) * GOLDEN_RATIO & MASK
    return mix(mix(value))


def chunks(profile: bytes) -> Iterator[tuple[int, int, bytearray]]:
    at, used_bytes = HEADER.size, HEADER.unpack_from(profile)[3]
    while at < used_bytes:
        kind, head_bytes, size_bytes = CHUNK.unpack_from(profile, at)
        at += CHUNK.size + size_bytes
        yield kind, head_bytes, bytearray(profile[at - size_bytes:at])


def renumber_structs(tables: bytearray, copy: int) -> None:
    for table, id_offset in STRUCT_IDS:
        start, count, row_bytes = TABLE.unpack_from(tables, TABLE_LIST_OFFSET + table * TABLE.size)
        for at in range(start + id_offset, start + count * row_bytes, row_bytes):
            (old_id,) = WORD.unpack_from(tables, at)
            WORD.pack_into(tables, at, mix(old_id ^ copy) if old_id else 0)
    (size_bytes,) = struct.unpack_from("<I", tables, WORD.size)
    WORD.pack_into(tables, 0, hash_words(bytes(tables[WORD.size:size_bytes])))


def enlarged(profile: bytes, copies: int) -> bytes:
    body = bytearray()
    for copy in range(copies):
        new_hashes = {}
        for kind, head_bytes, payload in chunks(profile):
            old_hash = bytes(payload[:WORD.size])
            if kind == TABLES_CHUNK:
                renumber_structs(payload, copy)
                new_hashes[old_hash] = payload[:WORD.size]
            elif kind == UNIT_CHUNK:
                payload[:WORD.size] = new_hashes[old_hash]
            body += CHUNK.pack(kind, head_bytes, len(payload)) + payload
    magic, version, _, _ = HEADER.unpack_from(profile)
    return HEADER.pack(magic, version, 0, HEADER.size + len(body)) + body


def measure(cachefrag: Path, profiles: list[Path], scratch: Path) -> tuple[float, float, int]:
    """CPU seconds, peak MiB and the sum of all counts."""
    report, peak = scratch / "report.json", scratch / "peak"
    before = os.times()
    subprocess.run(["time", "-f%M", "-o", peak, cachefrag, "report", "--format=json", "-o", report,
                    *profiles], check=True)
    after = os.times()
    seconds = sum(after[2:4]) - sum(before[2:4])
    count = sum(entry["count"] for entry in json.loads(report.read_bytes())["structs"])
    return seconds, int(peak.read_text()) / 1024, count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("profile", type=Path)
    parser.add_argument("--cachefrag", type=Path,
                        default=Path(__file__).resolve().parents[2] / "build/bin/cachefrag")
    options = parser.parse_args()
    print("| Input | MiB read | CPU seconds | Peak MiB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        large = Path(scratch, "large")
        large.write_bytes(enlarged(options.profile.read_bytes(), 10))
        one_count = 0
        for name, factor, profiles in [("One profile", 1, [options.profile]),
                                       ("A program 10 times as large", 10, [large]),
                                       ("100 profiles", 100, [options.profile] * 100),
                                       ("1,000 profiles", 1000, [options.profile] * 1000)]:
            seconds, peak_mib, count = measure(options.cachefrag, profiles, Path(scratch))
            one_count = one_count or count
            if count != factor * one_count:
                sys.exit(f"{name}: the counts are not {factor} times one profile's")
            input_mib = sum(profile.stat().st_size for profile in profiles) / 2**20
            print(f"| {name} | {input_mib:,.0f} | {seconds:.2f} | {peak_mib:.0f} |", flush=True)


if __name__ == "__main__":
    main()
