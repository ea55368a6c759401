# xmllint running XPath queries (C, autotools).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo libxml2; }

generate() {
  autoreconf -fi
  print_input shop orders=15000 >shop.xml
}

configure() {
  ./configure --disable-shared --disable-dependency-tracking --disable-maintainer-mode \
    --with-minimum --with-xpath --with-tree --with-output --without-python
}

build() { make xmllint; }

binaries() { echo xmllint; }

workload() {
  local query='' n
  for n in 1 2 3 4 5 6; do
    query+="count(//order[@region='r$n']), ' ', sum(//item[qty=$n]/price), ' ', "
    query+="count(//customer), ' ', "
  done
  $RUN ./xmllint --nonet --xpath "concat($query '')" shop.xml
}
