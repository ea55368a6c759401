"""Checks the bursts of a saved profile. Each further argument is a Python condition that must hold.

    bursts            how many there are
    threads           how many threads have one
    accesses          their events, scaled to the whole run
    of_thread(N)      the same for one thread
    places            their rounds and weights
    stacks            how many stacks there are
    near(A, B)        whether A is within 5% of B
    other(PATH)       all of the above for another profile
    sampled_like(P)   whether profile P has the same rounds, with weights that are near
"""

import struct
import sys
from pathlib import Path
from types import SimpleNamespace

BURST_CHUNK, STACK_CHUNK = 5, 7
BURST_HEADER = "checksum start end ready awake idle traced represented thread round events".split()


def chunks(path):
    with Path(path).open("rb") as file:
        used_bytes, = struct.unpack("<16xQ", file.read(24))
        data = file.read(used_bytes - 24)
    at = 0
    while at < len(data):
        kind, size = struct.unpack_from("<H2xI", data, at)
        yield kind, data[at + 8:at + 8 + size]
        at += 8 + size


def summarise(path):
    payloads = list(chunks(path))
    slots = [SimpleNamespace(**dict(zip(BURST_HEADER, struct.unpack_from("<8Q3I", payload))))
             for kind, payload in payloads if kind == BURST_CHUNK]
    kept = [burst for burst in slots if burst.events]

    def scaled(bursts):
        return round(sum(burst.events * burst.represented / burst.traced for burst in bursts))

    return SimpleNamespace(
        bursts=len(kept),
        threads=len({burst.thread for burst in kept}),
        accesses=scaled(kept),
        of_thread=lambda number: scaled(burst for burst in kept if burst.thread == number),
        places=[(burst.round, burst.represented) for burst in kept],
        stacks=sum(kind == STACK_CHUNK for kind, _ in payloads))


def near(a, b):
    return abs(a - b) <= 0.05 * b


def main():
    summary = summarise(sys.argv[1])

    def sampled_like(path):
        places = summarise(path).places
        return len(places) == summary.bursts and all(
            own[0] == other[0] and near(own[1], other[1])
            for own, other in zip(summary.places, places))

    names = vars(summary) | {"other": summarise, "near": near, "sampled_like": sampled_like}
    failed = [condition for condition in sys.argv[2:] if not eval(condition, names)]
    if failed:
        sys.exit(f"{failed} failed with {summary.bursts} bursts of {summary.threads} threads, "
                 f"{summary.accesses} accesses ({summary.of_thread(0)} of thread 0) and "
                 f"{summary.stacks} stacks")


if __name__ == "__main__":
    main()
