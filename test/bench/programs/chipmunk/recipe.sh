# Chipmunk2D, a physics engine (C, CMake).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo chipmunk; }

configure() {
  cmake -B out -DCMAKE_BUILD_TYPE=None -DBUILD_DEMOS=OFF -DBUILD_SHARED=OFF \
    -DFORCE_CLANG_BLOCKS=OFF -DCMAKE_C_FLAGS="$CFLAGS -DNDEBUG"
}

build() {
  cmake --build out
  "$CC" $CFLAGS -Iinclude "$INPUTS/pile.c" out/src/libchipmunk.a $LDFLAGS -lm -lpthread -o pile
}

binaries() { echo pile; }

workload() { $RUN ./pile; }
