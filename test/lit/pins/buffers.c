// Structs that lie at some distance into a buffer.
// RUN: %pins %s
#include <stdlib.h>
#include <string.h>

struct header {
  short kind, size;
};
struct draw {
  struct header header;
  int x, y;
};
struct queue {
  char *bytes;
  size_t used;
};
static void *push(struct queue *queue, size_t size) {
  queue->used += size;
  return queue->bytes + queue->used - size;
}
int draw_and_peek(struct queue *queue, size_t offset) {
  struct draw *draw = push(queue, sizeof *draw);
  draw->x = 1;
  // expected-remark@+1 {{draw[..header]?: it lies in one buffer with, and starts like, header}}
  return ((struct header *)(queue->bytes + offset))->kind;
}

struct key {
  int table, row;
};
struct hasher {
  unsigned char block[64];
  size_t used;
};
static void update(struct hasher *hasher, const void *bytes, size_t size) {
  memcpy(hasher->block + hasher->used, bytes, size);
  hasher->used += size;
}
unsigned hash(struct hasher *hasher, const struct key *key) {
  // expected-remark@+1 {{key[all]?: it is copied to or from a buffer whose bytes are examined}}
  update(hasher, key, sizeof *key);
  unsigned sum = 0;
  for (size_t i = 0; i < hasher->used; i++)
    sum = sum * 31 + hasher->block[i];
  return sum;
}

// Harmless from here on.
struct point {
  float x, y;
};
struct body {
  struct point position;
  float mass;
};
struct arena {
  char *next;
};
static void *allocate(struct arena *arena, size_t size) { return (arena->next += size) - size; }
float from_arena(struct arena *arena, const struct body *model, size_t index) {
  struct point *point = allocate(arena, sizeof *point);
  struct body *body = memcpy(allocate(arena, sizeof *body), model, sizeof *body);
  char *text = allocate(arena, index + 1);
  return point->x + body->mass + text[index];
}

struct entry {
  int id;
  long value;
};
struct list {
  char *elements;
  size_t count, element_size;
};
static void append(struct list *list, const void *element) {
  memcpy(list->elements + list->count++ * list->element_size, element, list->element_size);
}
char in_lists(struct list *entries, const struct list *letters, struct entry entry, size_t index) {
  entries->element_size = sizeof entry;
  append(entries, &entry);
  return letters->elements[index] + entry.id;
}
