#!/usr/bin/env bash
# usage: recipe.sh PROGRAM COMMAND...
#
# Runs a step of programs/PROGRAM/recipe.sh in the working directory. A recipe may define:
#
#   package     prints the name of its Debian source package
#   generate    makes what every build shares, given a plain CC: sources and the workload's input
#   configure   prepares one build, given CC, CXX, CFLAGS, CXXFLAGS and LDFLAGS
#   build       compiles and links, one file at a time; this is the step that is timed
#   binaries    prints the files whose size counts
#   workload    runs the program as an argument of $RUN, and prints a proof of its work
#
# $INPUTS is the recipe's folder. `print_input NAME [VARIABLE=VALUE...]` runs inputs/NAME.awk.
set -eo pipefail
export INPUTS=${0%/*}/programs/$1
shift

# shellcheck disable=SC2317 # run by name
{
  package() { :; }
  generate() { :; }
  configure() { :; }
  print_input() {
    local folder=${0%/*}/inputs settings=("${@:2}")
    awk "${settings[@]/#/-v}" -f "$folder/random.awk" -f "$folder/$1.awk"
  }
}

# shellcheck source=/dev/null
. "$INPUTS/recipe.sh"
"$@"
