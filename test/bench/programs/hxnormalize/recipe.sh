# hxnormalize, of the HTML-XML-utils, tidying a long manual (C, autotools).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo html-xml-utils; }

generate() {
  ./configure --without-libcurl --without-libidn2 --without-libidn
  make hxnormalize CFLAGS=-O0
  rm ./*.o hxnormalize
  print_input prose sections=2000 heading='<h2 id="s%d">%s</h2>\n' paragraph='<p>%s</p>\n' \
    stress='<em>%s</em>' > text.html
}

build() { make CC="$CC" CFLAGS="$CFLAGS" LDFLAGS="$LDFLAGS" -o cexport hxnormalize; }

workload() { $RUN ./hxnormalize -x < text.html | cksum; }
