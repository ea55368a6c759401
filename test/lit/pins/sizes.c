// RUN: %pins %s
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct job {
  long id, state;
};
struct row {
  long key, value;
};
struct engine {
  long speed, fuel;
};
struct handle {
  char opaque[32];
};
long in_fixed_room(size_t count, struct handle *handle) {
  // expected-remark@+1 {{job[size]: it lies in memory whose size is written as a number}}
  struct job *job = malloc(64);
  // expected-remark@+1 {{row[size]: it lies in memory whose size is written as a number}}
  struct row *rows = calloc(count, 16);
  // expected-remark@+2 {{handle[|opaque|]: a field is used as a type that only its offset aligns}}
  // expected-remark@+1 {{engine[size]: it lies in memory whose size is written as a number}}
  return job->id + rows->key + ((struct engine *)handle->opaque)->fuel;
}

struct counters {
  long counts[64];
};
long in_one_page(void) {
  // expected-remark@+1 {{counters[size]: it lies in memory whose size is written as a number}}
  struct counters *shared = mmap(0, 4096, PROT_READ, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  return shared->counts[1];
}

// The room follows the size, or holds many objects.
struct cell {
  long car, cdr;
};
enum { CELL_BYTES = sizeof(struct cell) };
long in_own_room(size_t element_bytes) {
  static char storage[sizeof(struct cell)];
  struct cell *one = malloc(CELL_BYTES);
  struct cell *slab = malloc(65536);
  struct cell *some = calloc(100, element_bytes);
  return one->car + slab->car + some->car + ((struct cell *)storage)->cdr;
}

struct block {
  int kind;
  size_t size;
  int mark;
  struct block *next;
};
void *allocate(size_t size) {
  struct block *block = malloc(sizeof *block + size);
  block->size = size;
  // expected-remark@+1 {{block[size]: its size aligns what follows it}}
  return block + 1;
}

struct series {
  short kind;
  int count;
};
double first_of(struct series *series) {
  // expected-remark@+1 {{series[size]: its size aligns what follows it}}
  return series->count ? *(double *)((char *)series + sizeof *series) : 0;
}

// Text needs no alignment.
struct string {
  size_t length, capacity;
};
char *set_text(struct string *string, const char *text) {
  memcpy(string + 1, text, string->length);
  return (char *)(string + 1);
}

struct key {
  int left, right;
  long depth;
};
struct query {
  struct key key;
  long limit;
};
int is_same(const struct query *one, const struct query *other) {
  // expected-remark@+2 {{query[size]: padding would be compared too by memcmp}}
  // expected-remark@+1 {{key[size]: padding would be compared too by memcmp}}
  return one->key.left && memcmp(one, other, sizeof *one) == 0;
}

struct stamp {
  unsigned index;
  unsigned short tag, kind;
};
// expected-remark@+1 {{stamp[size]: it is read or written as one atomic value}}
void publish(_Atomic struct stamp *shared, struct stamp stamp) { *shared = stamp; }

struct exact {
  long id, state;
};
struct bounded {
  long id, state;
};
// expected-remark@+1 {{exact[size]: its size is compared with a number}}
_Static_assert(sizeof(struct exact) == 16, "");
_Static_assert(sizeof(struct bounded) <= 64, "");
