# CaDiCaL, a SAT solver (C++ with templates and containers, its own configure script).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo cadical; }

generate() { awk -f "$INPUTS/clauses.awk" >clauses.cnf; }

# The script picks a level by the compiler's name, and the last one given counts.
configure() { ./configure CXX="$CXX" CXXFLAGS="$CXXFLAGS" -O2; }

build() { make -C build cadical; }

binaries() { echo build/cadical; }

workload() {
  $RUN build/cadical -c 5000 clauses.cnf |
    awk '/^c (conflicts|decisions|propagations):/ { print $2, $3 }'
}
