# TinyXML, loading, searching and saving 100,000 orders (C++).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo tinyxml; }

generate() { print_input shop orders=100000 > shop.xml; }

build() { "$CXX" $CXXFLAGS -I. "$INPUTS/total.cpp" tiny*.cpp $LDFLAGS -o total; }

workload() { $RUN ./total | cksum; }
