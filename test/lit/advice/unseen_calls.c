// A field whose address goes to untraced code is as hot as one that is loaded. One whose address
// only goes to traced code that leaves it alone, or is stored or compared, stays cold.
// RUN: %expect %s %t
// Each of its ten short loops has to be sampled.
// options: sampling_rate=400
// flags: -pthread
// sources: Inputs/callees.c
// expect: together locked first last tested
// expect: together compared first last tested
// expect: together printed first last tested
// expect: together wrapped first last tested
// expect: together pointed_to first last tested
// expect: together assembled first last tested
// expect: saves locked 0.667
// expect: saves compared 0.667
// expect: saves printed 0.667
// expect: saves wrapped 0.667
// expect: saves pointed_to 0.667
// expect: saves assembled 0.667
// expect: saves nested 0.667
// expect: no-suggestion ignored
// expect: no-suggestion kept_by_pointer
// expect: no-suggestion stored
#include "case.h"

#include <pthread.h>
#include <string.h>

enum { COUNT = 4000, VISITS = 100000 };

void ignore(void *address);
void keep(void *address);
void lock_and_unlock(pthread_mutex_t *lock);

typedef char text[40];
struct guard {
  long owner;
  char name[32];
};

/* If `tested` is hot, three lines can become one. */
#define SPREAD(name, type)                                                                         \
  struct name {                                                                                    \
    long first;                                                                                    \
    char decoy[56];                                                                                \
    type tested;                                                                                   \
    char cold[24];                                                                                 \
    long last;                                                                                     \
    char rest[56];                                                                                 \
  }

/* Unless `tested` is hot, there is nothing to gain. */
#define PACKED(name)                                                                               \
  struct name {                                                                                    \
    long first, last;                                                                              \
    char decoy[112];                                                                               \
    text tested;                                                                                   \
    char rest[24];                                                                                 \
  }

#define VISIT(type, ...)                                                                           \
  do {                                                                                             \
    type *items = line_aligned(COUNT, sizeof *items);                                              \
    uint64_t seed = 1;                                                                             \
    REPEAT(VISITS, items, {                                                                        \
      __typeof__(items) item = &items[next_index(&seed, COUNT)];                                   \
      sum += item->first + item->last;                                                             \
      __VA_ARGS__;                                                                                 \
    });                                                                                            \
  } while (0)

static size_t (*volatile measure)(const char *) = strlen;
static void (*volatile remember)(void *) = keep;
static const char *volatile key = "key";
static void *volatile latest;
static long sum;

static void to_libraries(void) {
  char line[64];
  VISIT(SPREAD(locked, pthread_mutex_t), pthread_mutex_lock(&item->tested),
        pthread_mutex_unlock(&item->tested));
  VISIT(SPREAD(compared, text), sum += strcmp(item->tested, key) > 0);
  VISIT(SPREAD(printed, text), sum += snprintf(line, sizeof line, "<%s>", item->tested));
  VISIT(SPREAD(nested, struct guard), sum += strcmp(item->tested.name, key) > 0);
}

static void by_other_ways(void) {
  VISIT(SPREAD(wrapped, pthread_mutex_t), lock_and_unlock(&item->tested));
  VISIT(SPREAD(pointed_to, text), sum += (long)measure(item->tested); keep(item));
  VISIT(SPREAD(assembled, text), __asm__ volatile("nop" : "+m"(item->tested)));
}

static void to_traced_code(void) {
  VISIT(PACKED(ignored), ignore(item->tested));
  VISIT(PACKED(kept_by_pointer), remember(item->tested));
  VISIT(PACKED(stored), sum += latest == item->tested; latest = item->tested);
}

int main(void) {
  to_libraries();
  by_other_ways();
  to_traced_code();
  printf("%ld\n", sum);
}
