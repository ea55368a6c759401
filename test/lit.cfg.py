"""Tests under lit/: one small program per behaviour, with its commands in its own comments."""

import os
import shlex

import lit.formats

config = globals()["config"]
config.name = "cachefrag"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".c", ".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = f"{config.source_dir}/test/lit"
config.test_exec_root = f"{config.build_dir}/test"

config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["PATH"] = os.pathsep.join([
    f"{config.build_dir}/bin",
    f"{config.build_dir}/test/bin",
    config.environment["PATH"],
    os.path.dirname(os.path.realpath(config.filecheck)),
])

inputs = shlex.quote(f"{config.test_source_root}/Inputs")
python = shlex.quote(config.python)
config.substitutions += [
    ("%cc", f"cachefrag-cc -fsanitize=cachefrag -I{inputs}"),
    ("%cxx", f"cachefrag-c++ -fsanitize=cachefrag -I{inputs}"),
    ("%plain_cc", f"{config.llvm_bin_dir}/clang -I{inputs}"),
    ("%plain_cxx", f"{config.llvm_bin_dir}/clang++ -I{inputs}"),
    ("%expect", f"{python} {inputs}/expect.py --clang={config.llvm_bin_dir}/clang"),
    # For CACHEFRAG_OPTIONS, wherever advice is checked: it must not follow the machine's cache or clock.
    ("%fixed_cache", "line_size=64:cache_size=32K:cache_ways=8:timing=0"),
    ("%python", python),
    ("%inputs", inputs),
    ("%build", shlex.quote(config.build_dir)),
    ("%runtime", shlex.quote(f"{config.build_dir}/lib/cachefrag")),
    ("%root", shlex.quote(config.source_dir)),
]
