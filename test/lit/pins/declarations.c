// RUN: %pins %s
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>

struct plain {
  char tag;
  long value;
};

struct inner {
  short a, b;
};
// expected-remark@+2 {{inner[all]: packed, as a file or wire format is}}
// expected-remark@+1 {{wire[all]: packed, as a file or wire format is}}
struct __attribute__((packed)) wire {
  char tag;
  struct inner body;
};

#pragma pack(push, 2)
// expected-remark@+1 {{narrowed[all]: packed, as a file or wire format is}}
struct narrowed {
  char tag;
  long value;
};
struct unaffected {
  char tag;
  short value;
};
#pragma pack(pop)

struct flexible {
  long length;
  // expected-remark@+1 {{flexible[last data]: a trailing array that may run past the struct's end}}
  char data[];
};
struct one_element {
  long length;
  // expected-remark@+1 {{one_element[last data]: a trailing array that may run past the struct's}}
  char data[1];
};
struct nested {
  long id;
  // expected-remark@+1 {{nested[last tail]: a trailing array that may run past the struct's end}}
  struct one_element tail;
};
struct not_last {
  char data[1];
  long length;
};
struct ends_in_jump_buffer {
  long id;
  jmp_buf target;
};

struct extended {
  long length;
  char data[4];
};
struct fixed {
  long length;
  char data[4];
};
void *make_extended(size_t extra) {
  // expected-remark@+1 {{extended[last data]: a trailing array, allocated with room to spare}}
  return malloc(sizeof(struct extended) + extra);
}
void *make_fixed(size_t count) { return malloc(((sizeof(struct fixed) + 7) & ~7UL) * count); }

struct queue {
  long head;
  // expected-remark@+1 {{queue[|pad1|]?: padding that keeps fields apart}}
  char pad1[56];
  long tail;
  // expected-remark@+1 {{queue[|size|]: aligned to start a cache line}}
  _Alignas(64) long size;
};
struct game {
  long score;
  char keypad[56];
  _Alignas(16) float paddle[4];
};

struct marked {
  long id;
  // expected-remark@+1 {{marked[|begin|]: an empty array that marks a place}}
  char begin[0];
  long value;
};

// expected-remark@+1 {{uart[all]?: a block of volatile registers}}
struct uart {
  volatile uint32_t data;
  uint32_t reserved0[3];
  volatile uint32_t status;
};
struct counters {
  volatile long produced, consumed;
};

struct timer {
  uint32_t load, value;
};
void start(void) {
  // expected-remark@+1 {{timer[all]: placed at a fixed address}}
  ((volatile struct timer *)0x40001000)->load = 1;
}
struct plain *tombstone(void) { return (struct plain *)-1; }

// expected-remark@+1 {{chosen[all]: pinned in the source}}
struct __attribute__((annotate("cachefrag.pinned"))) chosen {
  long a, b;
};
struct chosen_field {
  long a;
  // expected-remark@+1 {{chosen_field[|b|]: pinned in the source}}
  __attribute__((annotate("cachefrag.pinned"))) long b;
  long c;
};

#define HEADER                                                                                     \
  void *next;                                                                                      \
  char kind
struct text {
  HEADER;
  long length;
};
struct table {
  HEADER;
  long count;
};
#define VECTOR(name, type)                                                                         \
  struct name {                                                                                    \
    long size;                                                                                     \
    type *items;                                                                                   \
  }
VECTOR(ints, int);
VECTOR(floats, float);
