"""Makes a profile say that its L1 cache is the machine's own, and not one that an option set.

Usage: set_own_cache.py PROFILE
"""

import sys
from pathlib import Path

# From runtime/profile/format.h.
PROCESS_FLAGS_OFFSET, OWN_CACHE = 36, 1 << 3

path = Path(sys.argv[1])
data = bytearray(path.read_bytes())
data[PROCESS_FLAGS_OFFSET] |= OWN_CACHE
path.write_bytes(data)
