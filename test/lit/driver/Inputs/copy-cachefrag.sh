#!/bin/sh
# usage: copy-cachefrag.sh BUILD_DIR DESTINATION
# Copies what the drivers need, so that a test can move or change it.
set -e
mkdir -p "$2/lib"
cp -a "$1/bin" "$1/include" "$2"
cp -a "$1/lib/cachefrag" "$2/lib"
