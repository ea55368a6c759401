#!/bin/sh
# usage: use-installation.sh PREFIX PROJECT
# Takes a copy of examples/order_book from first build to patched source, as a user would.
set -eux
cachefrag=$1/bin/cachefrag
cache=line_size=64:cache_size=32K:cache_ways=8:timing=0
cd "$2"

cmake -B build -DCMAKE_PREFIX_PATH="$1" -DCMAKE_BUILD_TYPE=Release
cmake --build build
CACHEFRAG_OPTIONS=$cache:profile=before.profile build/order_book >before.out \
  2>before.report
grep 'SUMMARY: cachefrag:' before.report
"$cachefrag" report before.profile | grep 'struct order'

"$cachefrag" apply before.profile >reorder.patch
git init --quiet
git apply reorder.patch
cmake --build build
CACHEFRAG_OPTIONS=$cache:profile=after.profile build/order_book >after.out
cmp before.out after.out

# The patch is a gain, so taking it back is a regression.
"$cachefrag" diff --fail-above 5 before.profile after.profile
status=0
"$cachefrag" diff --fail-above 5 after.profile before.profile || status=$?
test "$status" = 1
