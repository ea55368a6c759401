# The One True Awk, counting the pairs of words in a text (C, Make).
# shellcheck shell=bash disable=SC2086 # the flags are lists of words
package() { echo original-awk; }

generate() {
  make awkgram.tab.c proctab.c
  print_input prose sections=8000 heading='%d %s\n' paragraph='%s\n' stress='%s' > text.txt
}

build() { make CC="$CC" CFLAGS="$CFLAGS" ALLOC="$LDFLAGS" -o proctab.c; }

# shellcheck disable=SC2016 # for awk
workload() {
  $RUN ./a.out '{ for (i = 1; i < NF; i++) count[$i, $(i + 1)]++ }
    END { for (pair in count) if (count[pair] > 1) print count[pair], pair }' text.txt | cksum
}
