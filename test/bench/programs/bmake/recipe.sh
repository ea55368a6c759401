# NetBSD's make, planning a build of 20,000 files (C, a shell script).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo bmake; }

generate() {
  ./configure --without-meta
  # shellcheck disable=SC2016 # for the script
  sed -i -E -e '/^(CC|LDFLAGS)=/d; s/^CFLAGS="-g -O2/CFLAGS="$CFLAGS/' -e "s|$PWD|.|" make-bootstrap.sh
  print_input graph objects=20000 headers=4000 format='%s: %s\n' > graph.mk
  printf 'config.h:\n\ttouch config.h\n' >> graph.mk
}

build() { sh make-bootstrap.sh; }

workload() { $RUN ./bmake -r -n -f graph.mk | cksum; }
