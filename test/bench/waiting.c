/* Runs one loop over an array of structs, for waiting.py.
 *
 *   usage: waiting LOOP KIB SECONDS [compare]
 *
 * With `compare` it takes turns with as many steps over an array that fits in the L1 cache, and
 * prints the share of the time which that saves in each turn. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { LINE_BYTES = 64, SMALL_COUNT = 96, TURN_STEPS = 1 << 21 };

struct item {
  _Alignas(LINE_BYTES) int64_t count;
  double position;
  struct item *next, *partner;
  _Alignas(LINE_BYTES) double speed;
  int64_t limit;
  _Alignas(LINE_BYTES) uint64_t flags;
};

#define LOOPS(EACH)                                                                                \
  EACH(count, sum += item->count)                                                                  \
  EACH(filter, sum += item->count < item->limit && item->flags == 1)                               \
  EACH(add, item->count += item->limit ^ (int64_t)item->flags)                                     \
  EACH(move, item->position += item->speed * 0.01)                                                 \
  EACH(total, total += item->position)                                                             \
  EACH(hash, sum = (sum ^ item->flags) * 0x100000001b3 + (sum >> 29))                              \
  EACH(divide, total = item->speed / (total + 2) + item->position)                                 \
  EACH(gather, sum += item->partner->count + item->partner->limit)                                 \
  EACH(walk, sum += at->count; at = at->next)                                                      \
  EACH(chase, sum += at->limit; at = at->partner)

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a statement. */
#define DEFINE_LOOP(name, ...)                                                                     \
  __attribute__((noinline)) static double name(struct item *items, size_t item_count) {            \
    uint64_t sum = 0;                                                                              \
    double total = 0;                                                                              \
    const struct item *at = items;                                                                 \
    for (struct item *item = items; item < items + item_count; item++) {                           \
      __VA_ARGS__;                                                                                 \
    }                                                                                              \
    return (double)sum + total + (at == NULL);                                                     \
  }
/* NOLINTEND(bugprone-macro-parentheses) */
LOOPS(DEFINE_LOOP)

#define LIST_LOOP(name, ...) {#name, name},
static const struct loop {
  const char *name;
  double (*run)(struct item *items, size_t item_count);
} loops[] = {LOOPS(LIST_LOOP)};

/* `next` leads through the items in order, and `partner` through all of them at random. */
static struct item *new_items(size_t item_count) {
  struct item *items = aligned_alloc(LINE_BYTES, item_count * sizeof *items);
  if (!items)
    abort();
  for (size_t i = 0; i < item_count; i++)
    items[i] = (struct item){
        .next = &items[(i + 1) % item_count], .partner = &items[i], .speed = 1, .limit = 2};
  uint64_t random = 1;
  for (size_t i = item_count - 1; i > 0; i--) {
    random = random * 6364136223846793005 + 1442695040888963407;
    struct item *other = &items[(random >> 33) % i];
    struct item *partner = items[i].partner;
    items[i].partner = other->partner;
    other->partner = partner;
  }
  return items;
}

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double seconds_per_step(const struct loop *loop, struct item *items, size_t item_count) {
  static volatile double result;
  double start_seconds = cpu_seconds();
  size_t step_count = 0;
  for (; step_count < TURN_STEPS; step_count += item_count)
    result += loop->run(items, item_count);
  return (cpu_seconds() - start_seconds) / (double)step_count;
}

int main(int argc, char **argv) {
  const struct loop *end = loops + sizeof loops / sizeof *loops;
  if (argc < 4) {
    for (const struct loop *loop = loops; loop < end; loop++)
      puts(loop->name);
    return 0;
  }
  const struct loop *loop = loops;
  while (loop + 1 < end && strcmp(loop->name, argv[1]) != 0)
    loop++;
  size_t item_count = strtoul(argv[2], NULL, 10) * 1024 / sizeof(struct item);
  struct item *items = new_items(item_count);
  struct item *few_items = new_items(SMALL_COUNT);
  for (double end_seconds = cpu_seconds() + strtod(argv[3], NULL); cpu_seconds() < end_seconds;) {
    double seconds = seconds_per_step(loop, items, item_count);
    if (argc > 4)
      printf("%f\n", 1 - seconds_per_step(loop, few_items, SMALL_COUNT) / seconds);
  }
  free(few_items);
  free(items);
  return 0;
}
