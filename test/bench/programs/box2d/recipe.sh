# Box2D, a physics engine (C++, CMake).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo box2d; }

configure() {
  cmake -B out -DCMAKE_BUILD_TYPE=None -DBOX2D_BUILD_UNIT_TESTS=OFF -DBOX2D_BUILD_TESTBED=OFF \
    -DCMAKE_CXX_FLAGS="$CXXFLAGS -DNDEBUG"
}

build() {
  cmake --build out
  "$CXX" $CXXFLAGS -DNDEBUG -Iinclude "$INPUTS/pile.cpp" out/bin/libbox2d.a $LDFLAGS -o pile
}

binaries() { echo pile; }

workload() { $RUN ./pile; }
