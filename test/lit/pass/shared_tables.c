// A header's structs lie in the program once, however many units use them, and each unit still
// counts. The header holds 12,000 bytes that cannot be compressed.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %python -c "import random; random.seed(1); print('struct wide { long hot;', \
// RUN:   *(f'char f{random.getrandbits(480):x};' for _ in range(200)), '};')" > wide.h
// RUN: %cc -O2 -I. -DNAME=first -c %s -o first.o
// RUN: %cc -O2 -I. -DNAME=second -c %s -o second.o
// RUN: %cc -O2 -I. -DNAME=third -mcmodel=medium -c %s -o third.o
// RUN: %cc -O2 -I. -c %s -o main.o
// RUN: llvm-size first.o | awk 'NR == 2 { exit $1 < 12000 }'
//
// Some libraries join their objects and hide their symbols.
// RUN: %plain_cc -r -nostdlib first.o second.o -o joined.o
// RUN: llvm-objcopy --keep-global-symbol=first --keep-global-symbol=second joined.o
//
// RUN: %cc main.o joined.o third.o -o app && %cc -fuse-ld=lld main.o joined.o third.o -o app_lld
// RUN: llvm-size -A app app_lld | awk '$1 == ".rodata" { n += $2 > 12000 && $2 < 24000 } \
// RUN:   END { exit n != 2 }'
// RUN: env CACHEFRAG_OPTIONS=report=0:profile=one ./app
// RUN: env CACHEFRAG_OPTIONS=report=0:profile=two ./app_lld
// RUN: cachefrag report --format=json one two \
// RUN:   | jq -e '.structs[0].fields | length == 201 and .[0].loads == 8 and .[0].stores == 6'

#if __has_include("wide.h")
#include "wide.h"
#else
struct wide { // for the linters
  long hot;
};
#endif

#ifdef NAME
void NAME(struct wide *object) { object->hot++; }
#else
void first(struct wide *object), second(struct wide *object), third(struct wide *object);

int main(void) {
  static struct wide object;
  first(&object);
  second(&object);
  third(&object);
  return object.hot != 3;
}
#endif
