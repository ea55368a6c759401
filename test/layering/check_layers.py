#!/usr/bin/env python3
"""Checks the source tree against the order of folders in cmake/SourceFolders.cmake.

A module is the files of one folder that share a name, such as map.c and map.h.
"""

import argparse
import graphlib
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

FOLDER_LIST = Path("cmake/SourceFolders.cmake")
SOURCE_ROOTS = [Path("runtime"), Path("pass"), Path("tools")]
SOURCE_SUFFIXES = {".c", ".cpp", ".h", ".def", ".inc"}
MAX_MODULES_PER_FOLDER = 13

# For each file, the project's files that it includes.
Includes = dict[Path, list[Path]]
# For each folder, in the list's order, those that it names after USES.
Uses = dict[Path, list[Path]]


def read_folder_list(root: Path) -> Uses:
    text = re.sub(r"#.*", "", (root / FOLDER_LIST).read_text(encoding="utf-8"))
    rows = [row.split() for row in re.findall(r"source_folder\(([^)]*)\)", text)]
    return {Path(row[0]): [Path(used) for used in row[2:]] for row in rows}


def read_includes(root: Path) -> Includes:
    """Like the build, looks for a header beside the file, above it, and then under each root."""
    files = {path.relative_to(root) for top in SOURCE_ROOTS for path in (root / top).rglob("*")
             if path.suffix in SOURCE_SUFFIXES}
    includes: Includes = {}
    for file in sorted(files):
        includes[file] = []
        text = (root / file).read_text(encoding="utf-8")
        for quote, name in re.findall(r'^\s*#\s*include\s*(["<])([^">]+)', text, re.MULTILINE):
            bases = [*file.parents, *SOURCE_ROOTS] if quote == '"' else SOURCE_ROOTS
            candidates = (Path(os.path.normpath(base / name)) for base in bases)
            includes[file] += [path for path in candidates if path in files][:1]
    return includes


def list_faults(uses: Uses, includes: Includes) -> Iterator[str]:
    folders = {file.parent for file in includes}
    for folder in sorted(folders - set(uses)):
        yield f"{folder} is in no target; add it to {FOLDER_LIST}"
    earlier: set[Path] = set()
    for folder, used_folders in uses.items():
        if folder not in folders:
            yield f"{folder} is listed, but holds no source"
        for used in used_folders:
            if used not in earlier:
                yield f"{folder} uses {used}, which is not listed before it"
        earlier.add(folder)


def direction_faults(uses: Uses, includes: Includes) -> Iterator[str]:
    allowed: dict[Path, set[Path]] = {}
    for folder, used_folders in uses.items():
        allowed[folder] = {folder}.union(*(allowed.get(used, set()) for used in used_folders))
    for file, headers in includes.items():
        for header in headers:
            if file.parent in allowed and header.parent not in allowed[file.parent]:
                yield f"{file} includes {header}, but {file.parent} may not use {header.parent}"


def cycle_faults(includes: Includes) -> Iterator[str]:
    graph: dict[Path, list[Path]] = {}
    for file, headers in includes.items():
        module = file.with_suffix("")
        others = {header.with_suffix("") for header in headers} - {module}
        graph[module] = sorted(others.union(graph.get(module, [])))
    while True:
        try:
            graphlib.TopologicalSorter(graph).prepare()
            return
        except graphlib.CycleError as error:
            cycle = error.args[1][::-1]
            yield "include cycle: " + " -> ".join(map(str, cycle))
            graph[cycle[0]].remove(cycle[1])


def size_faults(includes: Includes) -> Iterator[str]:
    modules = {file.with_suffix("") for file in includes}
    for folder, count in sorted(Counter(module.parent for module in modules).items()):
        if count > MAX_MODULES_PER_FOLDER:
            yield f"{folder} has {count} modules; split it into folders of about a dozen"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, nargs="?", default=Path(__file__).resolve().parents[2])
    root = parser.parse_args().root
    uses = read_folder_list(root)
    includes = read_includes(root)
    faults = [*list_faults(uses, includes), *direction_faults(uses, includes),
              *cycle_faults(includes), *size_faults(includes)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
