// Steps and counts that lead from one object, or one field, to another.
// RUN: %pins %s
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/uio.h>

struct vertex {
  float x, y, z;
};
struct row {
  long key, value;
};
struct cell {
  long key, value;
};
struct header {
  long kind, length;
};
long by_numbers(struct vertex *vertices, struct row *rows, struct cell *cells, int index,
                struct header *header) {
  // expected-remark@+1 {{vertex[all]?: a fixed index may reach a field of a later element}}
  long sum = (long)((float *)vertices)[4];
  // expected-remark@+1 {{row[size]: its size is written as a number for a step}}
  sum += ((struct row *)((char *)rows + index * 16L))->key;
  // expected-remark@+1 {{cell[size]: its size is written as a number for a step}}
  for (char *next = (char *)cells; index--; next += 16)
    sum += ((struct cell *)next)->key;
  // expected-remark@+1 {{header[size]: its size is written as a number for a step}}
  return sum + header->kind + *((char *)header + 16);
}

struct counted {
  int length, capacity;
};
struct item {
  long key, value;
};
long by_sizes(struct counted *counted, struct item *items, size_t index) {
  return counted->length + ((int *)((char *)counted + sizeof *counted))[3] +
         ((int *)(counted + 1))[5] + ((struct item *)((char *)items + index * sizeof *items))->key;
}

struct connection {
  struct iovec head, body;
  struct pollfd in, out;
  struct timespec read_at, written_at;
};
void as_arrays(struct connection *connection) {
  // expected-remark@+1 {{connection[head..body]: walked as an array of fields}}
  writev(1, &connection->head, 2);
  // expected-remark@+1 {{connection[in..out]: walked as an array of fields}}
  poll(&connection->in, 2, 0);
  // expected-remark@+1 {{connection[read_at..written_at]: walked as an array of fields}}
  futimens(1, &connection->read_at);
}

struct pair {
  struct pollfd in, out;
};
void one_by_one(struct pair *pair) { poll(&pair->in, 1, 0); }

// An allocator that is built without a header gives a trailing array no room.
#define HEADER_BYTES 0
struct table {
  long used;
  char exponents[2];
};
static void *allocate(size_t size_bytes) { return malloc(size_bytes + HEADER_BYTES); }
long without_room(void) { return ((struct table *)allocate(sizeof(struct table)))->used; }
