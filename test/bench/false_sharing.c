/* A producer and a consumer on a lock-free queue whose two ends lie side by side. */
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { CAPACITY = 1 << 16 };

struct queue {
  unsigned *items;
  atomic_ulong pushed;
  atomic_ulong popped;
  unsigned long known_popped; /* the producer's last look at the other end */
  unsigned long known_pushed; /* the consumer's */
};

static unsigned long item_count;

static void push(struct queue *queue, unsigned item) {
  unsigned long pushed = atomic_load_explicit(&queue->pushed, memory_order_relaxed);
  while (pushed - queue->known_popped == CAPACITY) {
    sched_yield();
    queue->known_popped = atomic_load_explicit(&queue->popped, memory_order_acquire);
  }
  queue->items[pushed % CAPACITY] = item;
  atomic_store_explicit(&queue->pushed, pushed + 1, memory_order_release);
}

static unsigned pop(struct queue *queue) {
  unsigned long popped = atomic_load_explicit(&queue->popped, memory_order_relaxed);
  while (popped == queue->known_pushed) {
    sched_yield();
    queue->known_pushed = atomic_load_explicit(&queue->pushed, memory_order_acquire);
  }
  unsigned item = queue->items[popped % CAPACITY];
  atomic_store_explicit(&queue->popped, popped + 1, memory_order_release);
  return item;
}

static void *produce(void *queue) {
  for (unsigned long i = 0; i < item_count; i++)
    push(queue, (unsigned)i);
  return NULL;
}

int main(int argc, char **argv) {
  static unsigned items[CAPACITY];
  static _Alignas(64) struct queue queue = {.items = items};
  item_count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
  pthread_t producer;
  if (pthread_create(&producer, NULL, produce, &queue) != 0)
    return 1;
  unsigned long checksum = 0;
  for (unsigned long i = 0; i < item_count; i++)
    checksum = checksum * 31 + pop(&queue);
  pthread_join(producer, NULL);
  printf("%lu items, checksum %lu\n", item_count, checksum);
}
