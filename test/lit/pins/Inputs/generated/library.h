/* Generic code that all the scenarios of a generated program share. It is valid C and C++. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONTAINER_OF(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

struct box {
  int tag;
  void *content;
};

struct link {
  struct link *next;
};

/* All containers of one type count as one, and so do all callbacks of one type. So the idioms that
 * depend on a layout get their own of each. */
#define DEFINE_STACK(name, state_type)                                                             \
  struct name {                                                                                    \
    void **items;                                                                                  \
    size_t count;                                                                                  \
  };                                                                                               \
  static inline void name##_push(struct name *stack, void *item) {                                 \
    stack->items = (void **)realloc(stack->items, (stack->count + 1) * sizeof *stack->items);      \
    stack->items[stack->count++] = item;                                                           \
  }                                                                                                \
  static inline void *name##_pop(struct name *stack) { return stack->items[--stack->count]; }      \
  static inline void name##_visit(const struct name *stack, void (*visit)(void *, state_type *),   \
                                  state_type *state) {                                             \
    for (size_t i = 0; i < stack->count; i++)                                                      \
      visit(stack->items[i], state);                                                               \
  }
DEFINE_STACK(stack, void)
DEFINE_STACK(pile, long)

struct pool {
  size_t object_bytes;
  void *free_list;
};

void *allocate(size_t size_bytes);
void *duplicate(const void *object, size_t size_bytes);
void *pool_take(struct pool *pool);
void pool_give(struct pool *pool, void *object);

void *same(void *pointer);
void assign(void **place, void *pointer);
void *unbox(const struct box *box);
void *call(void *(*function)(void *), void *argument);

void list_push(struct link **list, struct link *link);
struct link *list_pop(struct link **list);

/* These two use the file `saved`. */
void save(const void *bytes, size_t size_bytes);
void *map_saved(size_t size_bytes);

unsigned long hash(const void *bytes, size_t size_bytes);
long next_number(void);

#endif
