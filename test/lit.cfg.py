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

runtime_dir = f"{config.build_dir}/lib/cachefrag"
if "aarch64" in globals()["lit_config"].params:  # see aarch64/compiler
    config.test_exec_root += "/aarch64"
    config.environment["CACHEFRAG_BIN_DIR"] = f"{config.build_dir}/bin"
    config.environment["LLVM_BIN_DIR"] = config.llvm_bin_dir
    config.llvm_bin_dir = f"{config.test_exec_root}/bin"
    config.environment["PATH"] = config.llvm_bin_dir + os.pathsep + config.environment["PATH"]
    runtime_dir += "/aarch64-linux-gnu"

inputs = shlex.quote(f"{config.test_source_root}/Inputs")
python = shlex.quote(config.python)
config.substitutions += [
    ("%cc", f"cachefrag-cc -fsanitize=cachefrag -I{inputs}"),
    ("%cxx", f"cachefrag-c++ -fsanitize=cachefrag -I{inputs}"),
    ("%plain_cc", f"{config.llvm_bin_dir}/clang -I{inputs}"),
    ("%plain_cxx", f"{config.llvm_bin_dir}/clang++ -I{inputs}"),
    ("%expect", f"{python} {inputs}/expect.py --clang={config.llvm_bin_dir}/clang"),
    # For CACHEFRAG_OPTIONS, wherever advice is checked: it must not follow the machine.
    ("%fixed_cache", "line_size=64:cache_size=32K:cache_ways=8:l2_size=1M:l3_size=8M:timing=0"),
    ("%python", python),
    ("%inputs", inputs),
    ("%build", shlex.quote(config.build_dir)),
    ("%runtime", shlex.quote(runtime_dir)),
    ("%root", shlex.quote(config.source_dir)),
]
