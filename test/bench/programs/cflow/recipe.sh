# GNU cflow, listing who calls each of 16,000 functions (C, autotools).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo cflow; }

generate() {
  ./configure --disable-nls --disable-dependency-tracking
  print_input calls functions=16000 > calls.txt
}

build() {
  make -C gnu CC="$CC" CFLAGS="$CFLAGS"
  make -C src CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="$LDFLAGS"
}

workload() { $RUN src/cflow --xref calls.txt | cksum; }
