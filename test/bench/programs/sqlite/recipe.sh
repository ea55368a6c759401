# SQLite's shell (C, one unit of 240,000 lines).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo sqlite3; }

generate() {
  ./configure --disable-tcl
  make sqlite3.c shell.c
}

build() {
  "$CC" $CFLAGS -DSQLITE_THREADSAFE=0 -DSQLITE_OMIT_LOAD_EXTENSION sqlite3.c shell.c $LDFLAGS -lm \
    -o sqlite3
}

binaries() { echo sqlite3; }

workload() { $RUN ./sqlite3 -init /dev/null :memory: <"$INPUTS/mix.sql"; }
