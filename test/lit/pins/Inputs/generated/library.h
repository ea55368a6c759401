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

struct stack {
  void **items;
  size_t count;
};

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

void stack_push(struct stack *stack, void *item);
void *stack_pop(struct stack *stack);
void stack_visit(const struct stack *stack, void (*visit)(void *item, void *state), void *state);
void list_push(struct link **list, struct link *link);
struct link *list_pop(struct link **list);

/* These two use the file `saved`. */
void save(const void *bytes, size_t size_bytes);
void *map_saved(size_t size_bytes);

unsigned long hash(const void *bytes, size_t size_bytes);
long next_number(void);

#endif
