// Steps and counts that lead from one object, or one field, to another.
// RUN: %pins %s
#include <poll.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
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

struct chunk {
  long magic;
  size_t size;
};
static size_t size_of(void *payload) { return ((size_t *)payload)[-1]; }
// expected-remark@+2 {{chunk[last size]: a field is reached at a fixed distance from its end}}
// expected-remark@+1 {{chunk[size]: a field is reached at a fixed distance from its end}}
size_t payload_size(struct chunk *chunk) { return size_of(chunk + 1); }

struct string {
  int length;
  char kind, flags[2], mark;
};
char last_letter(struct string *string) { return ((char *)(string + 1) + string->length)[-1]; }

struct wide {
  long cold[8], warm, hot;
};
long fetch(struct wide *wide) {
  __builtin_prefetch((char *)wide + 64);
  return wide->hot;
}

struct socket {
  int descriptor, waiting, sent;
};
int count_waiting(struct socket *socket) { return ioctl(0, FIONREAD, &socket->waiting); }

struct axes {
  float x, y, z;
};
struct matrix {
  struct axes top, middle, bottom;
};
struct body {
  struct axes position, speed;
  int id;
};
float elements(struct matrix *matrix, struct body *body, int index) {
  // expected-remark@+2 {{axes[x..z]: walked as an array of fields}}
  // expected-remark@+1 {{matrix[top..bottom]: walked as an array of fields}}
  return (&matrix->top.x)[index] + (&body->position.x)[index];
}

struct record {
  int id;
  short kind, flags;
};
long syscall(long number, ...);
long send_record(long number, struct record *record) {
  // expected-remark@+1 {{syscall runs from one field into the next}}
  return syscall(number, 1, &record->id, sizeof *record);
}

struct page {
  long id;
};
struct paged {
  intptr_t distance, value;
};
struct named {
  struct page head;
  long name_distance;
};
struct masked {
  uintptr_t distance, value;
};
size_t strlen(const char *text);
long from_first_member(struct paged *paged, struct named *named, struct masked *masked) {
  // expected-remark@+1 {{paged[..distance]?: other memory is found at a distance}}
  long sum = ((struct page *)((char *)&paged->distance - paged->distance))->id;
  // expected-remark@+1 {{masked[..distance]?: other memory is found at a distance}}
  sum += ((struct page *)((uintptr_t)&masked->distance - (masked->distance >> 8)))->id;
  // expected-remark@+1 {{named[..head]?: other memory is found at a distance}}
  return sum + (long)strlen((char *)&named->head + named->name_distance);
}

struct relative {
  long value, distance;
};
struct storage {
  struct {
    long words[32];
  } room;
  long used;
};
struct linked {
  struct page link;
  long value;
};
struct keyed {
  long key, value;
};
long within_members(struct relative *relative, struct storage *storage, struct linked *linked,
                    struct keyed *keyed) {
  long sum = ((struct page *)((char *)&relative->distance + relative->distance))->id;
  sum += ((struct page *)((char *)&storage->room + storage->used))->id;
  size_t link_offset = __builtin_offsetof(struct linked, link);
  sum += ((struct linked *)((char *)&linked->link - link_offset))->value;
  for (size_t i = 0; i < sizeof keyed->key; i++)
    sum += ((char *)&keyed->key)[i];
  return sum;
}

struct circle {
  struct page shape;
  long radius;
};
struct square {
  struct page shape;
  long width, height;
};
#define HOLDER(shape, type) ((type *)((char *)(shape) - __builtin_offsetof(type, shape)))
static long extent(struct page *shape) {
  return shape->id ? HOLDER(shape, struct circle)->radius : HOLDER(shape, struct square)->width;
}
long through_holders(struct circle *circle, struct square *square) {
  return extent(&circle->shape) + extent(&square->shape);
}

struct leaf {
  long key, value, extra;
};
struct kinded {
  long key, value, extra;
};
static void *aligned_allocate(unsigned bytes, size_t alignment) {
  return aligned_alloc(alignment, bytes);
}
long short_blocks(void) {
  // expected-remark@+1 {{leaf[..value]: it lies in a block that is shorter than itself}}
  struct leaf *leaf = malloc(2 * sizeof(long));
  leaf->key = 1;
  struct kinded *kinded = aligned_allocate(sizeof *kinded, 8);
  free(kinded);
  return leaf->key;
}

struct tested {
  long first, second, third, fourth;
};
int by_offsets(const int *table) {
  // expected-remark@+1 {{tested[|first|]: its offset is compared}}
  if (__builtin_offsetof(struct tested, first))
    return 1;
  // expected-remark@+1 {{tested[|third|]?: its offset is turned into an index}}
  return table[__builtin_offsetof(struct tested, third) >> 3];
}

struct cut {
  long first, second, third;
};
void *memset(void *bytes, int value, size_t count);
void clear_start(struct cut *cut) {
  uintptr_t base = (uintptr_t)cut;
  // expected-remark@+1 {{cut[|third|]: its offset is used as a length}}
  memset(cut, 0, (size_t)((char *)&cut->third - base));
}

struct middle {
  struct page inner;
  long value;
};
struct outer {
  long id;
  struct middle middle;
};
long from_inner(struct middle *middle) {
  // expected-remark@+1 {{middle[..inner]?: other memory is found at a distance}}
  return ((struct outer *)((char *)&middle->inner - __builtin_offsetof(struct outer, middle)))->id;
}
