// Each way in which C can use a member, and the ways that are no use at all.
// RUN: %expect %s %t --levels=0,1,2,3,s
// RUN: %expect %s %t --levels=2 --flags=-fno-sanitize-cachefrag-sampling
// expect: field item.read offset=0 size=8 loads=10 stores=0 escapes=0
// expect: field item.written loads=0 stores=20 escapes=0
// expect: field item.updated loads=60 stores=60 escapes=0
// expect: field item.handed_on loads=0 stores=0 escapes=4
// expect: field item.elements size=32 loads=10 stores=5 escapes=6
// expect: field item.pointer loads=7 stores=1
// expect: field item.measured loads=0 stores=0 escapes=0
// expect: field item.by_assembly loads=6 stores=3 escapes=0
// expect: field options.first loads=9 escapes=2
// expect: field options.second loads=0 stores=0 escapes=3
// The counts 10|20, 20|120, 120|4, 4|21, 21|8, 8|0 and 0|9 score 0, 120, 3*120, 21, 0, 2*8 and 2*9.
// expect: struct item difference_score=535
#include "case.h"
#include <stddef.h>

struct item {
  long read, written, updated, handed_on;
  long elements[4];
  long *pointer;
  long measured, by_assembly;
};

struct options {
  int first, second;
} options;

int main(void) {
  struct item *item = line_aligned(1, sizeof *item);
  long sum = 0;
  REPEAT(10, item, sum += item->read);
  REPEAT(20, item, (*item).written = 1);
  REPEAT(30, item, item->updated++; item->updated *= 1);
  REPEAT(4, item, KEEP(&item->handed_on));
  REPEAT(5, item, item->elements[repeat_ % 4] = *item->elements + *(item->elements + 1));
  REPEAT(6, item, KEEP(item->elements));
  item->pointer = &sum;
  REPEAT(7, item, item->pointer[0]++);
  REPEAT(3, item, __asm__("" : "+m"(item->by_assembly) : "m"(item->by_assembly)));
  REPEAT(9, &options, sum += options.first);
  REPEAT(5, &options, KEEP(repeat_ < 2 ? &options.first : &options.second));

  static int *const constant_address = &options.second;
  sum += *constant_address + sizeof item->measured + offsetof(struct item, measured);
  sum += (long)&((struct item *)0)->measured;
  KEEP(__builtin_constant_p(item->measured) + __builtin_object_size(&item->measured, 1));
  printf("%ld\n", sum);
}
