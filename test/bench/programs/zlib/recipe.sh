# zlib's minigzip, through a shared library (C, its own configure script).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo zlib; }

generate() { awk -f "$INPUTS/text.awk" >text.txt; }

configure() { ./configure; }

build() { make minigzipsh; }

binaries() { echo minigzipsh libz.so; }

workload() { LD_LIBRARY_PATH=. $RUN ./minigzipsh <text.txt | cksum; }
