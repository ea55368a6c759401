# GNU ed, editing a text of a million lines (C, Make).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo ed; }

generate() {
  print_input prose sections=80000 heading='%d %s\n' paragraph='%s\n\n' stress='*%s*' > text.txt
  printf '%s\n' ',s/ w0 / none /' '1,1000m$' ',p' Q > commands.txt
}

configure() { ./configure CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="$LDFLAGS"; }

build() { make ed; }

workload() { $RUN ./ed -s text.txt < commands.txt | cksum; }
