/* One loop over objects in address order, which uses fields from the start, the middle and the end
 * of each. It prints a sum as proof of its work, and the nanoseconds of its best pass.
 *
 * usage: sweeps LOOP MEGABYTES, with objects of OBJECT_BYTES */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifndef OBJECT_BYTES
#define OBJECT_BYTES 128
#endif

enum { GAP_BYTES = OBJECT_BYTES - 32, FIRST_GAP_BYTES = GAP_BYTES / 16 * 8, VISITS = 16000000 };

struct item {
  struct item *next;
  unsigned long count;
  char name[FIRST_GAP_BYTES];
  unsigned long price;
  char notes[GAP_BYTES - FIRST_GAP_BYTES];
  unsigned long total;
};

static struct item *items, **pointers;
static size_t item_count;

static unsigned long value_of(const struct item *item) {
  return item->count * item->price + item->total;
}

static unsigned long read_array(void) {
  unsigned long sum = 0;
  for (size_t i = 0; i < item_count; i++)
    sum += value_of(&items[i]);
  return sum;
}

static unsigned long update_array_backwards(void) {
  for (size_t i = item_count; i-- > 0;)
    items[i].total = value_of(&items[i]);
  return items->total;
}

static unsigned long read_through_pointers(void) {
  unsigned long sum = 0;
  for (size_t i = 0; i < item_count; i++)
    sum += value_of(pointers[i]);
  return sum;
}

static unsigned long read_list(void) {
  unsigned long sum = 0;
  for (const struct item *item = *pointers; item; item = item->next)
    sum += value_of(item);
  return sum;
}

static unsigned long update_list(void) {
  unsigned long total = 0;
  for (struct item *item = *pointers; item; item = item->next)
    total = item->total = value_of(item);
  return total;
}

static const struct loop {
  const char *name;
  unsigned long (*run)(void);
  int has_array;
} loops[] = {{"read_array", read_array, 1},
             {"update_array_backwards", update_array_backwards, 1},
             {"read_through_pointers", read_through_pointers, 0},
             {"read_list", read_list, 0},
             {"update_list", update_list, 0}};

static double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static void make_items(int has_array) {
  pointers = (struct item **)calloc(item_count, sizeof(struct item *));
  items = has_array ? calloc(item_count, sizeof *items) : NULL;
  for (size_t i = 0; i < item_count; i++) {
    struct item *item = items ? &items[i] : calloc(1, sizeof *item);
    if (!item || !pointers)
      abort();
    item->count = i;
    item->price = i % 7;
    pointers[i] = item;
    if (i)
      pointers[i - 1]->next = item;
  }
}

static void time_loop(const struct loop *loop) {
  make_items(loop->has_array);
  unsigned long sum = 0;
  double best_ns = 1e18;
  for (size_t visits = 0; visits < VISITS; visits += item_count) {
    double start_ns = now_ns();
    sum += loop->run();
    double pass_ns = now_ns() - start_ns;
    best_ns = pass_ns < best_ns ? pass_ns : best_ns;
  }
  printf("%lu %.0f\n", sum, best_ns);
}

/* Without arguments, it lists the loops. */
int main(int argc, char **argv) {
  item_count = argc == 3 ? strtoul(argv[2], NULL, 10) * 1000000 / sizeof *items : 0;
  for (const struct loop *loop = loops; loop < loops + sizeof loops / sizeof *loops; loop++)
    if (!item_count)
      puts(loop->name);
    else if (strcmp(loop->name, argv[1]) == 0)
      time_loop(loop);
  return 0;
}
