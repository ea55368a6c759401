# pkgconf resolving a tree of packages (C, Meson).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo pkgconf; }

generate() {
  mkdir pc
  awk -f "$INPUTS/packages.awk"
}

configure() { meson setup out --buildtype=plain --default-library=static -Dtests=false; }

build() { ninja -j1 -C out pkgconf; }

binaries() { echo out/pkgconf; }

workload() { PKG_CONFIG_LIBDIR=pc $RUN out/pkgconf --libs p1; }
