# Clipper, intersecting two tangled polygons (C++).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo libpolyclipping; }

build() { "$CXX" $CXXFLAGS -Icpp "$INPUTS/intersect.cpp" cpp/clipper.cpp $LDFLAGS -o intersect; }

workload() { $RUN ./intersect; }
