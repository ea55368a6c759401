// Libraries that hold a copy of the runtime share one with the program and each other, however they
// hide their symbols. All are counted and sampled, in one profile and one report.
// RUN: %fresh && echo '{ global: decode; local: *; };' > exports
// RUN: library() { name=$1 && shift && %cc -O1 -shared -fPIC -DNAME=$name %S/Inputs/plugin.c "$@" \
// RUN:   -o $name.so; }
// RUN: library scripted -static-libsan -Wl,--version-script=exports
// RUN: library excluded -static-libsan -Wl,--exclude-libs,ALL -fuse-ld=lld
// RUN: library symbolic -static-libsan -Wl,-Bsymbolic-functions && library shared
// RUN: check() { "$@" -O1 %s -o host && rm -f run.* && \
// RUN:   %profiled ./host ./{scripted,excluded,symbolic,shared}.so 2> err && \
// RUN:   test "$(grep -c SUMMARY: err) $(ls run.* | wc -l)" = '1 1' && %counts run.* | FileCheck %s && \
// RUN:   cachefrag report --format=json run.* | jq -e '.bursts > 10'; }
// RUN: check %cc -static-libsan
// RUN: check %cc -Wl,--no-as-needed ./scripted.so
// RUN: check %plain_cc
// CHECK: excluded.frames loads=0 stores=1000000;
// CHECK: scripted.frames loads=0 stores=1000000;
// CHECK: shared.frames loads=0 stores=1000000;
// CHECK: symbolic.frames loads=0 stores=1000000;
//
// A copy outlives dlclose even if the command that linked it did not instrument.
// RUN: %cc -O1 -fPIC -c %S/Inputs/plugin.c && cachefrag-cc -shared -static-libsan plugin.o -o late.so
// RUN: %plain_cc -O1 %s -o host && ./host ./late.so 2>&1 | grep SUMMARY:
//
// A copy that the loader binds to the program's takes none of its room for thread-local variables.
// RUN: library open -static-libsan && for i in $(seq 40); do cp open.so open$i.so; done
// RUN: %cc -O1 -static-libsan %s -o host && ./host ./open?*.so
#include "Inputs/host.h"

static struct host {
  long libraries;
} host;

int main(int argc, char **argv) {
  for (int i = 1; i < argc; i++) {
    void *library;
    load_plugin(argv[i], &library)(1000000);
    TOUCH(1, host, libraries);
    REQUIRE(dlclose(library) == 0);
  }
}
