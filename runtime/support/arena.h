/* Memory that is freed all at once. It comes straight from the kernel, so reporting inside a host
 * never touches the host's allocator. */
#ifndef CF_SUPPORT_ARENA_H
#define CF_SUPPORT_ARENA_H

#include <setjmp.h>
#include <stddef.h>

struct cf_arena_block;

/* All zeros is an empty arena. */
struct cf_arena {
  struct cf_arena_block *newest;
  char *cursor, *limit;
  /* Where to longjmp when the kernel refuses; without it the process says so and exits with 2. */
  jmp_buf *on_exhaustion;
};

/* Zeroed, aligned for any type, and never null. */
void *cf_arena_array(struct cf_arena *arena, size_t count, size_t element_bytes);

/* The same, for an array of which every page will be used. The kernel then supplies them all at
 * once, which is several times as fast as a page fault for each. */
void *cf_arena_resident_array(struct cf_arena *arena, size_t count, size_t element_bytes);

char *cf_arena_string(struct cf_arena *arena, const char *text);

/* An empty arena for short-lived work, which fails the way its parent does. */
struct cf_arena cf_arena_scratch(const struct cf_arena *parent);

/* Makes all that `child` holds last as long as `arena` does, and leaves `child` empty. */
void cf_arena_adopt(struct cf_arena *arena, struct cf_arena *child);

/* Frees everything; the arena can be used again. */
void cf_arena_release(struct cf_arena *arena);

/* Returns `items`, or a copy with room for one more. The capacity follows from the count, so the
 * array must have grown from null through this function alone. */
void *cf_arena_grow(struct cf_arena *arena, void *items, size_t count, size_t element_bytes);

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): types are arguments. */
#define CF_NEW(arena, type, count) ((type *)cf_arena_array(arena, count, sizeof(type)))

/* Appends a value to an array that started as null. Evaluates `items` and `count` repeatedly. */
#define CF_APPEND(arena, items, count, ...)                                                        \
  ((items) = (__typeof__(items))cf_arena_grow(arena, (void *)(items), count, sizeof *(items)),     \
   (items)[count] = (__VA_ARGS__), (void)(count)++)
/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
