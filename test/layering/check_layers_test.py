"""Shows that check_layers.py passes a sound tree, and fails on each kind of fault."""

import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).with_name("check_layers.py")
LIST = "cmake/SourceFolders.cmake"
SOUND_TREE = {
    LIST: """
        source_folder(runtime/low)
        # source_folder(runtime/gone)
        source_folder(runtime/middle USES runtime/low)
        source_folder(pass/aside USES runtime/low)
        source_folder(tools/high
          USES runtime/middle)
    """,
    "runtime/low/a.h": "#include <stdio.h>",
    "runtime/low/a.c": '#include "low/a.h"\n#include "low/b.h"',
    "runtime/low/b.h": "",
    "runtime/middle/c.h": '#include "low/a.h"',
    "pass/aside/d.h": '#include "clang/AST/Decl.h"',
    "tools/high/e.h": "",
    "tools/high/main.cpp": '#include "e.h"\n#include "middle/c.h"\n#include "low/b.h"',
}


class CheckLayers(unittest.TestCase):
    def expect(self, changes: dict[str, str], *faults: str) -> None:
        with tempfile.TemporaryDirectory() as root:
            for name, text in (SOUND_TREE | changes).items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_text(text)
            run = subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)
        self.assertEqual((run.stdout.splitlines(), run.stderr), (list(faults), ""))
        self.assertEqual(run.returncode, 1 if faults else 0)

    def test_sound_tree(self) -> None:
        self.expect({})

    def test_cycle_through_source_files(self) -> None:
        self.expect({"runtime/low/b.c": '#include "a.h"'},
                    "include cycle: runtime/low/a -> runtime/low/b -> runtime/low/a")

    def test_include_of_a_later_folder(self) -> None:
        for spelling in '"middle/c.h"', "<middle/c.h>", '"../middle/c.h"':
            self.expect({"runtime/low/x.c": f"#  include {spelling}"},
                        "runtime/low/x.c includes runtime/middle/c.h, "
                        "but runtime/low may not use runtime/middle")

    def test_include_of_an_earlier_folder_that_is_not_used(self) -> None:
        self.expect({"tools/high/e.h": '#include "aside/d.h"'},
                    "tools/high/e.h includes pass/aside/d.h, but tools/high may not use pass/aside")

    def test_folder_in_no_target(self) -> None:
        self.expect({"runtime/low/deeper/x.c": ""},
                    f"runtime/low/deeper is in no target; add it to {LIST}")

    def test_faulty_list(self) -> None:
        self.expect({LIST: "source_folder(pass/empty USES runtime/low)" + SOUND_TREE[LIST]},
                    "pass/empty is listed, but holds no source",
                    "pass/empty uses runtime/low, which is not listed before it")

    def test_crowded_folder(self) -> None:
        full = {f"pass/aside/m{i}.{suffix}": "" for i in range(12) for suffix in ("cpp", "h")}
        self.expect(full)
        self.expect(full | {"pass/aside/last.h": ""},
                    "pass/aside has 14 modules; split it into folders of about a dozen")


if __name__ == "__main__":
    unittest.main()
