# Mini-XML, loading, searching and saving 100,000 orders (C, autotools).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo mxml; }

generate() {
  ./configure --disable-shared
  print_input shop orders=100000 > shop.xml
}

build() {
  make CC="$CC" OPTIM="$CFLAGS" libmxml.a
  "$CC" $CFLAGS -I. "$INPUTS/total.c" libmxml.a $LDFLAGS -o total
}

workload() { $RUN ./total < shop.xml | cksum; }
