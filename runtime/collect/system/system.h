/* The collector's lowest layer: the kernel, the processor, the options and the log. The program
 * that the runtime lives in, its host, must not notice any of them.
 *
 *   system      calls to the kernel          host_state  entering and leaving the runtime
 *   cpu         one file for each processor  lock        the locks, and what a fork resets
 *   options     their table and parser       log         where messages and the report go
 *   settings    this process's options      mappings    globals and shared memory
 *   spare_stack where the runtime's frames lie   clock   the kernel's clocks
 *
 * The calls here bypass the C library's wrappers, which may act on a pending cancellation. All are
 * safe in a signal handler, and may change errno. */
#ifndef CF_COLLECT_SYSTEM_H
#define CF_COLLECT_SYSTEM_H

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define CF_EXPORT __attribute__((visibility("default")))
/* cmake/LinkRuntime.cmake says why these are exported, and gives them the runtime's prefix. */
#define CF_THREAD_LOCAL _Thread_local CF_EXPORT __attribute__((tls_model("initial-exec")))

/* No machine's cache lines, nor the pairs of them that it prefetches, are longer. */
enum { CF_LINE_PAIR_BYTES = 128 };

size_t cf_page_bytes(void);

/* Whether an address of code or static data lies outside the main program. */
bool cf_is_in_shared_library(const void *address);

/* Zeroed private pages, or null. */
void *cf_map_memory(size_t size_bytes);
/* The same, but a forked child writes to the same pages. */
void *cf_map_memory_shared_with_children(size_t size_bytes);
/* Pages shared with the file, or null. */
void *cf_map_file(int descriptor, uint64_t offset_bytes, size_t size_bytes);
void cf_unmap(void *memory, size_t size_bytes);

/* For a host that locks its memory: later mappings take nothing from what it may lock. */
void cf_leave_mappings_unlocked(void);

/* Zeroed memory on cache lines of its own that is never freed, or null. Needs the lock. */
void *cf_allocate_forever(size_t size_bytes);

/* In a forked child: drops the allocator's state, which another thread may have been changing. */
void cf_allocator_after_fork(void);

/* What tells one file from another. */
struct cf_file_identity {
  dev_t device;
  ino_t inode;
  mode_t type;
};

/* Close-on-exec; -1 on failure. */
int cf_open(const char *path, int flags);
void cf_close(int descriptor);
bool cf_identify(int descriptor, struct cf_file_identity *identity);
bool cf_is_file(int descriptor, const struct cf_file_identity *identity);

/* Writes all it can, and lets neither SIGPIPE nor SIGXFSZ reach the host. */
bool cf_write(int descriptor, const char *bytes, size_t size_bytes);

/* Masks have bit n - 1 for signal n. Both return the mask as it was. */
uint64_t cf_block_signals(uint64_t mask);
uint64_t cf_set_signal_mask(uint64_t mask);
#define CF_SIGNAL_BIT(number) (UINT64_C(1) << ((number) - 1))

/* The kernel kills a process that blocks one of these and then causes it, as a host's seccomp
 * filter or guard page may. */
#define CF_SYNCHRONOUS_SIGNALS                                                                     \
  (CF_SIGNAL_BIT(SIGSEGV) | CF_SIGNAL_BIT(SIGBUS) | CF_SIGNAL_BIT(SIGSYS) | CF_SIGNAL_BIT(SIGTRAP))

pid_t cf_process_id(void);
pid_t cf_thread_id(void);

/* A lock in one word that starts as 0. */
void cf_word_lock(atomic_uint *word);
void cf_word_unlock(atomic_uint *word);

/* For a lock whose holder may never come back: gives up after about a tenth of a second. It then
 * sets `is_stuck`, so that nobody waits again until the lock has been seen free. */
bool cf_word_lock_or_give_up(atomic_uint *word, atomic_bool *is_stuck);

/* Waits while the word is not 0, but no longer than the limit; false if the time ran out. */
bool cf_word_await_zero(atomic_uint *word, time_t limit_seconds);
void cf_word_clear(atomic_uint *word);

/* Compares through the kernel, so a word that is not mapped gives false instead of a fault. */
bool cf_word_equals(const void *word, uint32_t value);

/* Room for any 32-bit number in decimal. */
struct cf_digits {
  char text[11];
};

/* Unlike printf, it is safe in a signal handler and needs next to no stack. */
const char *cf_decimal(struct cf_digits *digits, uint32_t number);

#endif
