#include "library.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

void *allocate(size_t size_bytes) {
  void *memory = calloc(1, size_bytes);
  if (!memory)
    abort();
  return memory;
}

void *duplicate(const void *object, size_t size_bytes) {
  return memcpy(allocate(size_bytes), object, size_bytes);
}

void *pool_take(struct pool *pool) {
  void *object = pool->free_list;
  if (!object)
    return allocate(pool->object_bytes);
  pool->free_list = *(void **)object;
  return memset(object, 0, pool->object_bytes);
}

void pool_give(struct pool *pool, void *object) {
  *(void **)object = pool->free_list;
  pool->free_list = object;
}

void *same(void *pointer) { return pointer; }

void assign(void **place, void *pointer) { *place = pointer; }

void *unbox(const struct box *box) { return box->content; }

void *call(void *(*function)(void *), void *argument) { return function(argument); }

void list_push(struct link **list, struct link *link) {
  link->next = *list;
  *list = link;
}

struct link *list_pop(struct link **list) {
  struct link *first = *list;
  *list = first->next;
  return first;
}

void save(const void *bytes, size_t size_bytes) {
  FILE *file = fopen("saved", "ab");
  fwrite(bytes, 1, size_bytes, file);
  fclose(file);
}

void *map_saved(size_t size_bytes) {
  int file = open("saved", O_RDWR | O_CREAT, 0600);
  if (ftruncate(file, (off_t)size_bytes) != 0)
    abort();
  return mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}

unsigned long hash(const void *bytes, size_t size_bytes) {
  const unsigned char *next = (const unsigned char *)bytes;
  unsigned long sum = 0;
  while (size_bytes--)
    sum = sum * 31 + *next++;
  return sum;
}

long next_number(void) {
  static long number;
  return ++number;
}
