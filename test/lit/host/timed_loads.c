// Timing a load makes it early. The program must not be able to tell, even where the load faults:
// each access faults once, at its own address, and after the stores that come before it.
// RUN: %fresh && %cc -O2 %s -o host && env CACHEFRAG_OPTIONS=report=0:sampling_rate=10000 ./host
// RUN: %cc -O0 %s -o host && env CACHEFRAG_OPTIONS=report=0:sampling_rate=10000 ./host
#include "Inputs/host.h"

#include <signal.h>
#include <sys/mman.h>

enum { PAGE_BYTES = 4096, CELLS = 4096, ROUNDS = 1500, SWEPT = 64 };

struct cell {
  long value, cold[7];
};

static struct cell cells[CELLS];
static char *volatile expected_address;
static volatile long step, step_at_fault, fault_count;

static void on_fault(int signal, siginfo_t *info, void *context) {
  (void)signal, (void)context;
  if (info->si_addr != expected_address)
    abort();
  step_at_fault = step;
  fault_count++;
  mprotect(expected_address - (uintptr_t)expected_address % PAGE_BYTES, PAGE_BYTES,
           PROT_READ | PROT_WRITE);
}

__attribute__((noinline)) static long load_after_store(const struct cell *first,
                                                       const struct cell *guarded) {
  long value = first->value;
  step++;
  KEEP(first);
  return value + guarded->value;
}

__attribute__((noinline)) static void store_after_load(const struct cell *first,
                                                       struct cell *guarded) {
  guarded->value = first->value;
}

int main(void) {
  sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO}, NULL);
  struct cell *page = mmap(NULL, PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  uint64_t seed = 1;
  for (long round = 0; round < ROUNDS; round++) {
    for (int i = 0; i < SWEPT; i++)
      REPEAT(1, cells, cells[next_index(&seed, CELLS)].value++);
    struct cell *guarded = &page[round % (PAGE_BYTES / sizeof *page)];
    expected_address = (char *)guarded;
    mprotect(page, PAGE_BYTES, PROT_NONE);
    if (round % 2)
      cells->value += load_after_store(&cells[next_index(&seed, CELLS)], guarded);
    else
      store_after_load(&cells[next_index(&seed, CELLS)], guarded);
    REQUIRE(fault_count == round + 1 && step_at_fault == step);
  }
}
