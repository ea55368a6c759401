# The Lua interpreter (C).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo lua5.4; }

generate() {
  echo '#define DEB_HOST_MULTIARCH "any"' >src/lua5.4-deb-multiarch.h
  rm src/luac.c
}

build() { "$CC" $CFLAGS -DLUA_USE_POSIX src/*.c $LDFLAGS -lm -o lua; }

binaries() { echo lua; }

workload() { $RUN ./lua "$INPUTS/mix.lua" "${SCALE:-1}"; }
