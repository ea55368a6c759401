// Threads allocate, resize and free at random, far too often for all of it to be followed. The
// program works out its own peaks. Its objects, a rare struct's too, must be found with each
// allocator, and take what that allocator says that they do.
// RUN: %fresh && %cc -O2 -pthread %s -o host
// RUN: %profiled ./host 8 > expected && %census --expect expected run.* | grep 'heap: glibc'
// RUN: rm run.* && %profiled LD_PRELOAD=libjemalloc.so.2 ./host 0 > expected
// RUN: %census --expect expected run.* | grep 'heap: jemalloc'
// RUN: rm run.* && %profiled LD_PRELOAD=libmimalloc.so.2 ./host 0 > expected
// RUN: %census --expect expected run.* | grep 'heap: mimalloc'
#include "case.h"

#include <malloc.h>
#include <pthread.h>

enum { THREADS = 4, SLOTS = 20000, STEPS = 200000, MOST_TEXT_BYTES = 400 };

struct node {
  long value, others[16];
};

struct rare {
  long value, others[40];
};

static struct slot {
  struct node *node;
  char *text;
  size_t text_bytes;
} slots[THREADS][SLOTS];

static void *churn(void *argument) {
  struct slot *own = argument;
  uint64_t seed = (uint64_t)(own - slots[0]);
  for (int i = 0; i < STEPS; i++) {
    struct slot *slot = &own[i < SLOTS ? (size_t)i : next_index(&seed, SLOTS)];
    free(slot->node);
    slot->node = malloc(sizeof *slot->node);
    slot->node->value = i;
    slot->text_bytes = 1 + next_index(&seed, MOST_TEXT_BYTES);
    slot->text = realloc(slot->text, slot->text_bytes); // NOLINT(bugprone-suspicious-realloc-usage)
  }
  return NULL;
}

int main(int count, char **arguments) {
  size_t header_bytes = strtoul(arguments[count - 1], NULL, 10);
  struct rare *rare = malloc(sizeof *rare);
  REPEAT(1, rare, rare->value = 1);
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS; i++)
    pthread_create(&threads[i], NULL, churn, slots[i]);
  size_t requested_bytes = 0;
  size_t bytes = 0;
  size_t node_bytes = 0;
  for (int i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
    for (const struct slot *slot = slots[i]; slot < slots[i] + SLOTS; slot++) {
      requested_bytes += sizeof *slot->node + slot->text_bytes;
      node_bytes += malloc_usable_size(slot->node) + header_bytes;
      bytes += malloc_usable_size(slot->text) + header_bytes;
    }
  }
  printf("all.peak_bytes_requested %zu 0.15\n", requested_bytes);
  printf("all.peak_bytes %zu 0.25\n", bytes + node_bytes);
  printf("node.peak_objects %d 0.2\n", THREADS * SLOTS);
  printf("node.peak_bytes %zu 0.2\n", node_bytes);
  printf("rare.peak_objects 1 0\n");
  printf("rare.peak_bytes %zu 0\n", malloc_usable_size(rare) + header_bytes);
  free(rare);
}
