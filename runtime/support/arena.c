#include "support/arena.h"

#include <stdalign.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK_BYTES = 256 * 1024, FIRST_CAPACITY = 4 };

struct cf_arena_block {
  alignas(max_align_t) struct cf_arena_block *older;
  size_t size_bytes;
};

static _Noreturn void exhausted(const struct cf_arena *arena) {
  static const char message[] = "cachefrag: out of memory\n";
  if (arena->on_exhaustion)
    longjmp(*arena->on_exhaustion, 1);
  (void)!write(STDERR_FILENO, message, sizeof message - 1);
  _exit(2);
}

static char *add_block(struct cf_arena *arena, size_t payload_bytes, int map_flags) {
  size_t size_bytes = sizeof(struct cf_arena_block) + payload_bytes;
  struct cf_arena_block *block = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE,
                                      MAP_PRIVATE | MAP_ANONYMOUS | map_flags, -1, 0);
  if (block == MAP_FAILED)
    exhausted(arena);
  *block = (struct cf_arena_block){arena->newest, size_bytes};
  arena->newest = block;
  return (char *)(block + 1);
}

static void *allocate(struct cf_arena *arena, size_t count, size_t element_bytes, int map_flags) {
  size_t size_bytes;
  if (__builtin_mul_overflow(count, element_bytes, &size_bytes) || size_bytes > SIZE_MAX / 2)
    exhausted(arena);
  size_bytes = (size_bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
  if (size_bytes > BLOCK_BYTES / 4)
    return add_block(arena, size_bytes, map_flags);
  if (!arena->cursor || size_bytes > (size_t)(arena->limit - arena->cursor)) {
    arena->cursor = add_block(arena, BLOCK_BYTES, 0);
    arena->limit = arena->cursor + BLOCK_BYTES;
  }
  arena->cursor += size_bytes;
  return arena->cursor - size_bytes;
}

void *cf_arena_array(struct cf_arena *arena, size_t count, size_t element_bytes) {
  return allocate(arena, count, element_bytes, 0);
}

void *cf_arena_resident_array(struct cf_arena *arena, size_t count, size_t element_bytes) {
  return allocate(arena, count, element_bytes, MAP_POPULATE);
}

char *cf_arena_string(struct cf_arena *arena, const char *text) {
  size_t size_bytes = strlen(text) + 1;
  return memcpy(cf_arena_array(arena, size_bytes, 1), text, size_bytes);
}

struct cf_arena cf_arena_scratch(const struct cf_arena *parent) {
  return (struct cf_arena){.on_exhaustion = parent->on_exhaustion};
}

void cf_arena_adopt(struct cf_arena *arena, struct cf_arena *child) {
  struct cf_arena_block **end = &child->newest;
  while (*end)
    end = &(*end)->older;
  *end = arena->newest;
  arena->newest = child->newest;
  *child = cf_arena_scratch(child);
}

void cf_arena_release(struct cf_arena *arena) {
  for (struct cf_arena_block *block = arena->newest; block;) {
    struct cf_arena_block *older = block->older;
    munmap(block, block->size_bytes);
    block = older;
  }
  *arena = cf_arena_scratch(arena);
}

void *cf_arena_grow(struct cf_arena *arena, void *items, size_t count, size_t element_bytes) {
  if (!items)
    return cf_arena_array(arena, FIRST_CAPACITY, element_bytes);
  if (count < FIRST_CAPACITY || (count & (count - 1)) != 0)
    return items;
  return memcpy(cf_arena_array(arena, 2 * count, element_bytes), items, count * element_bytes);
}
