#!/usr/bin/env python3
"""Tests the pins on other people's code.

Profiles each package's own test suite, has `cachefrag apply` reverse every struct that it accepts,
and runs the suite on a plain build of the result. packages.ini lists the packages.
"""

import argparse
import configparser
import json
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trees import HERE, Failure, execute, unpack

Struct = dict[str, Any]

BUILD_SYSTEMS = {
    "cmake": {"build": "cmake -G Ninja -B out $OPTIONS && ninja -C out",
              "test": "ctest --test-dir out --no-tests=error"},
    "autotools": {"build": "autoreconf -fi && ./configure --disable-shared $OPTIONS && make",
                  "test": "make check"},
}
# Pins come from the source, so the quickest build will do.
PLAIN_FLAGS = "-O0 -w"
COUNTED_FLAGS = f"{PLAIN_FLAGS} -fsanitize=cachefrag -fno-sanitize-cachefrag-sampling"
SAMPLED_FLAGS = "-O2 -w -fsanitize=cachefrag"


@dataclass
class Package:
    recipe: dict[str, str]
    folder: Path

    def build_and_test(self, tree: Path, compilers: tuple[str, str], flags: str) -> None:
        profiles = f"report=0:profile={self.folder}/profiles/%p:log_path={self.folder}/log"
        for step, options in ("build", "report=0"), ("test", profiles):
            execute(["sh", "-c", self.recipe[step].replace("\n", " ")], tree, CC=compilers[0],
                    CXX=compilers[1], CFLAGS=flags, CXXFLAGS=flags, LDFLAGS=flags,
                    OPTIONS=self.recipe.get("options", ""), CACHEFRAG_OPTIONS=options)


def own_structs(report: dict[str, Any], tree: Path) -> dict[str, Struct]:
    """Those that the package defines and that have an order, by place: a template counts once."""
    found = {}
    for struct in reversed(report["structs"]):
        path = Path(struct["directory"], struct["file"]).resolve()
        if path.is_relative_to(tree) and struct["keyword"] != "union" and own_fields(struct)[1:]:
            found[f"{path}:{struct['line']}"] = struct
    return found


def own_fields(struct: Struct) -> list[str]:
    return [field["name"] for field in struct["fields"] if field["name"].isidentifier()]


def reversal(struct: Struct) -> str:
    return f"--order={struct['file']}:{struct['name']}={','.join(reversed(own_fields(struct)))}"


def reverse_structs(tool: Path, structs: list[Struct], profile: Path, tree: Path) -> int:
    """Edits the tree, and returns how many structs `apply` accepted."""
    if not structs:
        return 0
    done = subprocess.run([str(tool), "apply", "--write", *map(reversal, structs), str(profile)],
                          cwd=tree, capture_output=True, text=True, errors="replace", check=False)
    (tree.parent / "applied.txt").write_text(done.stderr)
    if done.returncode not in (0, 1):
        raise Failure(f"apply ended with status {done.returncode}:\n{done.stderr[-2000:]}")
    return len(structs) - done.stderr.count("cachefrag: refused")


def try_package(name: str, package: Package, options: argparse.Namespace) -> tuple[int, int]:
    """Returns how many of its own structs were reversed, and how many the suite touched."""
    folder, tool = package.folder, options.bin.resolve() / "cachefrag"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "download").mkdir(parents=True)
    (folder / "profiles").mkdir()
    source = unpack(name, folder / "download", options.work / "apt")
    tree = shutil.copytree(source, folder / "profiled", symlinks=True)
    flags = SAMPLED_FLAGS if options.sampled else COUNTED_FLAGS
    package.build_and_test(tree, (f"{tool}-cc", f"{tool}-c++"), flags)

    profile = folder / "all.cachefrag"
    execute([tool, "merge", "-o", profile, *sorted((folder / "profiles").iterdir())], folder)
    report = json.loads(execute([tool, "report", "--format=json", profile], folder).stdout)
    touched = own_structs(report, tree).values()
    accepted = reverse_structs(tool, [s for s in touched if not s["pinned"]], profile, tree)

    edited = shutil.copytree(source, folder / "edited", symlinks=True)
    for original in source.rglob("*"):
        path = tree / original.relative_to(source)
        if path.is_file() and path.stat().st_mtime > profile.stat().st_mtime:
            shutil.copy(path, edited / path.relative_to(tree))
    plain = options.clang, options.clang.replace("clang", "clang++")
    package.build_and_test(edited, plain, PLAIN_FLAGS)
    return accepted, len(touched)


def main() -> int:
    recipes = configparser.ConfigParser(interpolation=None)
    recipes.read(HERE / "packages.ini")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("packages", nargs="*", default=recipes.sections(), help="default: all")
    parser.add_argument("--bin", type=Path, default=HERE.parents[1] / "build/bin")
    parser.add_argument("--clang", default="clang-19", help="the plain compiler")
    parser.add_argument("--sampled", action="store_true",
                        help="profile at -O2 with sampling, as users do; it takes longer")
    parser.add_argument("--work", type=Path,
                        default=Path(tempfile.gettempdir(), "cachefrag-suites"))
    options = parser.parse_args()
    if unknown := set(options.packages) - set(recipes.sections()):
        parser.error(f"packages.ini does not list {', '.join(sorted(unknown))}")

    all_accepted = all_touched = failures = 0
    for name in options.packages:
        recipe = BUILD_SYSTEMS.get(recipes[name].get("system", ""), {}) | dict(recipes[name])
        try:
            accepted, touched = try_package(name, Package(recipe, options.work / name), options)
        except Failure as error:
            print(f"{name}: FAILED: {error}", flush=True)
            failures += 1
            continue
        print(f"{name}: passes with {accepted} of {touched} structs reversed", flush=True)
        all_accepted += accepted
        all_touched += touched
    print(f"{all_accepted} of {all_touched} structs reversed; {failures} packages failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
