# Halibut, turning a long manual into plain text (C, CMake).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo halibut; }

generate() {
  print_input prose sections=10000 heading='\\C{c%d} %s\n\n' paragraph='%s\n\n' stress='\\e{%s}' \
    > text.but
}

configure() { cmake -B out -DCMAKE_BUILD_TYPE=None; }

build() { cmake --build out --target halibut; }

workload() { $RUN out/halibut --text=/dev/stdout text.but | cksum; }
