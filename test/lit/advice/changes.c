// Each change beyond an order, in the text, in SARIF, in suppressions and in the exit status.
// The outer caches are small, so that the misses of these few objects cost time.
// RUN: rm -rf %t && mkdir %t && cd %t && %cc -O2 -I%S/../Inputs %s -o app
// RUN: env CACHEFRAG_OPTIONS=%fixed_cache:l2_size=64K:l3_size=256K:exitcode=9:profile=run ./app 2> err
// RUN: test $(wc -l < err) -le 120
// RUN: not env CACHEFRAG_OPTIONS=%fixed_cache:exitcode=9:exitcode_all=1:report=0 ./app
// RUN: cachefrag report --struct=link run | FileCheck %s --check-prefix=POOL
// RUN: cachefrag report --struct=entry run | FileCheck %s --check-prefix=EMBED
// RUN: cachefrag report --struct=bucket run | FileCheck %s --check-prefix=ALIGN
// RUN: cachefrag report --struct=sample run | FileCheck %s --check-prefix=SHRINK
// RUN: cachefrag report --format=sarif run > all.sarif
// RUN: %python %S/../formats/Inputs/list_results.py all.sarif | FileCheck %s --check-prefix=SARIF
// RUN: printf 'pool:*\nembed:*\nalign:*\nshrink:*\n' > accepted
// RUN: cachefrag report --suppressions=accepted run | FileCheck %s --check-prefix=QUIET
#include "case.h"

enum { COUNT = 1 << 14, STEPS = 40 * COUNT };

struct link {
  struct link *next;
  char *text;
};

struct value {
  double weight, bias;
};
typedef struct value *value_handle;

struct entry {
  value_handle value;
  double scale;
};

struct bucket {
  double low[4], high[4];
};

struct sample {
  char kind;
  double value;
  char flag;
  long time;
  char unit;
  char *label;
  char state;
  double error;
};

static struct entry *table[COUNT];

static double walk_links(uint64_t *state) {
  struct link *head = NULL;
  for (int i = 0; i < COUNT; i++) {
    struct link *link = malloc(sizeof *link);
    *link = (struct link){head, malloc(100 + next_index(state, 100))};
    head = link;
  }
  double count = 0;
  REPEAT(STEPS / COUNT, head, for (struct link *at = head; at; at = at->next) count += !at->text);
  return count;
}

static double look_up_values(uint64_t *state) {
  for (int i = 0; i < COUNT; i++)
    table[i] = calloc(1, sizeof(struct entry));
  for (unsigned i = 0; i < COUNT; i++)
    table[i * 40503 % COUNT]->value = calloc(1, sizeof(struct value));
  double sum = 0;
  REPEAT(STEPS, table, struct entry *entry = table[next_index(state, COUNT)];
         sum += entry->scale * entry->value->weight + entry->value->bias);
  return sum;
}

static double probe_buckets(uint64_t *state) {
  struct bucket *buckets = calloc(COUNT, sizeof *buckets);
  double sum = 0;
  REPEAT(STEPS, buckets, struct bucket *bucket = &buckets[next_index(state, COUNT)];
         for (int k = 0; k < 4; k++) sum += bucket->low[k] + bucket->high[k]);
  free(buckets);
  return sum;
}

int main(void) {
  uint64_t state = 1;
  struct sample *samples = calloc(4 * (size_t)COUNT, sizeof *samples);
  KEEP(samples);
  const struct sample *first = samples;
  double sum = first->kind + first->value + first->flag + first->unit + first->state + first->error;
  sum += walk_links(&state) + look_up_values(&state) + probe_buckets(&state);
  printf("%g %d\n", sum, !first->label);
  free(samples);
}

// POOL: Allocated 100% in walk_links {{.*}}changes.c:{{[0-9]+}}, by malloc
// POOL: Pool its objects 16 bytes apart, in blocks aligned to 16; now other data lies between them.

// EMBED: Embed struct value in place of the pointer value, by hand, for 24 bytes in all

// ALIGN: Align its arrays to 64 bytes
// ALIGN: Tried in vain: reorder (no order is clearly better); split (too little of it is cold);

// SHRINK: Suggested order, 40 bytes (24 fewer):
// SHRINK: Shrink it to 40 bytes with that order. That saves 1.5 MiB.
// SHRINK: By hand it could go down to 32 bytes without time, which this run never read.

// SARIF-DAG: pool {{.*}} struct link: in a pool its objects would lie 16 bytes apart.
// SARIF-DAG: embed {{.*}} struct entry: it could hold the value that is reached only through value.
// SARIF-DAG: align {{.*}} struct bucket: aligned to 64 bytes
// SARIF-DAG: shrink {{.*}} struct sample: without its holes it would take 40 bytes.

// QUIET: SUMMARY: cachefrag: nothing to do {{.*}} findings suppressed)
