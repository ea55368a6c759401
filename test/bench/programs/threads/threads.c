/* Each of N threads does the same work on its own objects of one type. Counters that threads shared
 * would make two of them slower than one. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_THREADS = 2, NODE_COUNT = 4096, ROUNDS = 40000 };

struct node {
  struct node *next;
  unsigned long key, visits;
};

static struct worker {
  _Alignas(128) struct node nodes[NODE_COUNT];
  unsigned long sum;
} workers[MAX_THREADS];

__attribute__((noinline)) static unsigned long visit(struct node *node) {
  return node->key * ++node->visits;
}

static void *work(void *argument) {
  struct worker *worker = argument;
  for (size_t i = 0; i + 1 < NODE_COUNT; i++)
    worker->nodes[i] = (struct node){.next = &worker->nodes[i + 1], .key = i};
  for (int round = 0; round < ROUNDS; round++)
    for (struct node *node = worker->nodes; node; node = node->next)
      worker->sum += visit(node);
  return NULL;
}

int main(int argc, char **argv) {
  long count = argc == 2 ? strtol(argv[1], NULL, 10) : 0;
  if (count < 1 || count > MAX_THREADS)
    return EXIT_FAILURE;
  pthread_t threads[MAX_THREADS];
  for (long i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, work, &workers[i]) != 0)
      return EXIT_FAILURE;
  for (long i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    printf("%lu\n", workers[i].sum);
  }
  return EXIT_SUCCESS;
}
