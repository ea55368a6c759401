"""Gives a profile that was made with timing=0 made-up times, so that tests need no clock.

Usage: set_times.py PROFILE NS_PER_ACCESS

No load is timed, so latencies follow from the footprints, with a 1 MiB L2 and an 8 MiB L3.
"""

import struct
import sys
from pathlib import Path

PROCESS, BURST = 1, 5
PACE_WORK = 1024
# Offsets in the heads of runtime/profile/format.h.
CACHE_SIZES, USER_NS = 88, 96
START_NS, REPRESENTED_WORK, CLOCK_TICKS = 8, 56, 80


def main() -> None:
    path, ns_per_access = Path(sys.argv[1]), float(sys.argv[2])
    data = bytearray(path.read_bytes())
    pace = round(ns_per_access * PACE_WORK)
    at, process, work = 24, 0, 0
    while at < struct.unpack_from("<Q", data, 16)[0]:
        kind, _, size = struct.unpack_from("<HHI", data, at)
        head = at + 8
        if kind == PROCESS:
            process = head
        elif kind == BURST:
            start_ns, end_ns = struct.unpack_from("<QQ", data, head + START_NS)
            struct.pack_into("<QII", data, head + CLOCK_TICKS, end_ns - start_ns, pace, pace)
            work += struct.unpack_from("<Q", data, head + REPRESENTED_WORK)[0]
        at = head + size
    struct.pack_into("<II", data, process + CACHE_SIZES, 1 << 20, 8 << 20)
    struct.pack_into("<Q", data, process + USER_NS, round(work * ns_per_access))
    path.write_bytes(data)


if __name__ == "__main__":
    main()
