"""Prints the steps of the unit whose IR is on standard input, as cachefrag_timing.h packs them."""

import re
import struct
import sys
import zlib

text = re.search(r'^@cachefrag\.tables = .* c"([^"]*)" }', sys.stdin.read(), re.MULTILINE)[1]
packed = re.sub(rb"\\(\\|..)", lambda escape: b"\\" if escape[1] == b"\\" else
                bytes([int(escape[1], 16)]), text.encode())
assert struct.unpack_from("<i", packed) == (len(packed) - 4,)
steps = struct.iter_unpack("<h", zlib.decompress(packed[4:], -zlib.MAX_WBITS))
print("steps:", ", ".join(f"{'second' if step & 1 else 'first'}{step >> 2:+}"
                          f"{' timed' if step & 2 else ''}" for (step,) in steps))
