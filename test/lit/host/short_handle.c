// A unit that does not pack its steps is counted and sampled. Its handle is shorter, and here
// nothing can be read after it.
// RUN: %fresh && %cc -O1 -I%root/include %s -o host
// RUN: env CACHEFRAG_OPTIONS=report=0 ./host 2> log && test ! -s log
#include "Inputs/host.h"

#include "cachefrag_abi.h"

#include <stddef.h>
#include <sys/mman.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the runtime's name. */
extern _Thread_local struct cf_thread_state __cachefrag_thread;

enum { HANDLE_BYTES = offsetof(struct cf_unit_handle, steps), MOST_POLLS = 100 };

__attribute__((disable_sanitizer_instrumentation)) int main(void) {
  static uint64_t spare[1];
  static const struct cf_packed_tables tables = {
      .size_bytes = sizeof tables, .counter_count = 1, .site_count = 1};
  size_t page_bytes = (size_t)getpagesize();
  char *pages =
      mmap(NULL, 2 * page_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(pages != MAP_FAILED && mprotect(pages + page_bytes, page_bytes, PROT_NONE) == 0);
  struct cf_unit_handle *unit =
      memcpy(pages + page_bytes - HANDLE_BYTES,
             &(struct cf_unit_handle){.abi_version = 3,
                                      .spare_counters = spare,
                                      .tables = &tables,
                                      .counters_offset_bytes = CF_UNATTACHED},
             HANDLE_BYTES);
  __cachefrag_register(unit);
  REQUIRE(__cachefrag_attach(unit) != spare);
  for (int polls = 0; !__cachefrag_thread.trace_limit; polls++) {
    REQUIRE(polls < MOST_POLLS);
    __cachefrag_thread.countdown = -1;
    __cachefrag_sample(unit, 0);
  }
}
