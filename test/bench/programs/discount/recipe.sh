# Discount, turning a long manual from Markdown into HTML (C, Make).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo discount; }

generate() {
  ./configure.sh
  make blocktags branch version.c
  print_input prose sections=30000 heading='# %d %s\n\n' paragraph='%s\n\n' stress='*%s*' > text.md
}

build() {
  make CC="$CC" CFLAGS="$CFLAGS -std=gnu89 -Wno-incompatible-function-pointer-types" \
    LDFLAGS="$LDFLAGS" markdown
}

workload() { $RUN ./markdown text.md | cksum; }
