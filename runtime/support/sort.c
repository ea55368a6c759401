#include "support/sort.h"

#include <stdalign.h>
#include <string.h>

enum { ON_STACK_BYTES = 2048 };

struct sorter {
  size_t element_bytes;
  cf_compare_function *compare;
  const void *context;
  char *spare; /* room for half the items */
};

static void merge_sort(const struct sorter *sorter, char *items, size_t count) {
  if (count < 2)
    return;
  size_t step = sorter->element_bytes;
  size_t left_bytes = count / 2 * step;
  char *right = items + left_bytes;
  const char *right_end = items + count * step;
  merge_sort(sorter, items, count / 2);
  merge_sort(sorter, right, count - count / 2);

  char *left = memcpy(sorter->spare, items, left_bytes);
  for (const char *left_end = left + left_bytes; left < left_end; items += step) {
    char **source =
        right < right_end && sorter->compare(right, left, sorter->context) < 0 ? &right : &left;
    memcpy(items, *source, step);
    *source += step;
  }
}

void cf_sort(struct cf_arena *arena, void *items, size_t count, size_t element_bytes,
             cf_compare_function *compare, const void *context) {
  alignas(max_align_t) char on_stack[ON_STACK_BYTES];
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct sorter sorter = {element_bytes, compare, context, on_stack};
  if (count / 2 * element_bytes > sizeof on_stack)
    sorter.spare = cf_arena_array(&scratch, count / 2, element_bytes);
  merge_sort(&sorter, items, count);
  cf_arena_release(&scratch);
}
