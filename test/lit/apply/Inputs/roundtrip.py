"""Profiles a program, applies cachefrag's diff with Git, and requires the same output afterwards.

Runs in the program's folder, and prints what `cachefrag apply` says.
"""

import argparse
import os
import shlex
import subprocess
import sys
from pathlib import Path

OPTIONS = "profile=profile:report=0:line_size=64:cache_size=32K:cache_ways=8"


def build_and_run(compiler, sources, flags):
    """C and C++ may be mixed. Returns the finished run."""
    objects = [f"{source}.o" for source in sources]
    for source, target in zip(sources, objects):
        language = "c++" if source.endswith(".cpp") else "c"
        own = [flag for flag in flags if not flag.startswith("-std=")
               or ("++" in flag) == (language == "c++")]
        subprocess.run([*compiler, *own, "-c", source, "-o", target], check=True)
    libraries = ["-lstdc++"] if any(source.endswith(".cpp") for source in sources) else []
    subprocess.run([*compiler, *objects, *libraries, "-pthread", "-o", "program"], check=True)
    return subprocess.run(["./program"], check=True, capture_output=True,
                          env=os.environ | {"CACHEFRAG_OPTIONS": OPTIONS})


def roundtrip(clang, sources, flags, arguments, samples=False):
    """Returns the run of `apply` and that of the edited program."""
    compiler = ["cachefrag-cc", "-fsanitize=cachefrag"]
    if not samples:
        compiler.append("-fno-sanitize-cachefrag-sampling")
    before = build_and_run(compiler, sources, flags)
    applied = subprocess.run(["cachefrag", "apply", *arguments, "profile"], capture_output=True)
    Path("layout.diff").write_bytes(applied.stdout)
    if applied.stdout:
        subprocess.run(["git", "apply", "--whitespace=nowarn", "layout.diff"], check=True)
    after = build_and_run([clang], sources, flags)
    if after.stdout != before.stdout:
        sys.exit(f"The output changed:\n{before.stdout.decode()}\nto\n{after.stdout.decode()}")
    return applied, after


def check_again(compiler, sources, flags, expected):
    """A sanitizer's report ends the program with an error, and so fails the test."""
    if build_and_run(compiler, sources, flags).stdout != expected:
        sys.exit(f"The output changed under {shlex.join(compiler)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False,
                                     fromfile_prefix_chars="@")
    parser.add_argument("sources", nargs="+")
    parser.add_argument("--clang", required=True)
    parser.add_argument("--flags", default="")
    parser.add_argument("--samples", action="store_true")
    parser.add_argument("--status", type=int, default=0, help="that `apply` must end with")
    parser.add_argument("--sanitize", action="append", default=[], help="also runs it under this")
    parser.add_argument("--gcc", action="store_true", help="also builds it with GCC")
    options, arguments = parser.parse_known_args()
    flags = shlex.split(options.flags)
    applied, after = roundtrip(options.clang, options.sources, flags, arguments, options.samples)
    sys.stdout.buffer.write(applied.stderr)
    if applied.returncode != options.status:
        sys.exit(f"apply ended with {applied.returncode}:\n{applied.stderr.decode()}")
    for sanitizer in options.sanitize:
        check_again([options.clang, f"-fsanitize={sanitizer}", "-fno-sanitize-recover=all"],
                    options.sources, flags, after.stdout)
    if options.gcc:
        check_again(["gcc", "-O2"], options.sources, flags, after.stdout)


if __name__ == "__main__":
    main()
