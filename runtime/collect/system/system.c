#include "collect/system/system.h"

#include "support/numbers.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { SLAB_BYTES = 64 * 1024 };
enum lock_state { UNLOCKED, LOCKED, CONTENDED };

static char *slab_cursor;
static size_t slab_free_bytes;
static atomic_bool unlocks_mappings;

size_t cf_page_bytes(void) { return (size_t)getpagesize(); }

/* The loader would answer only under its lock, so this reads the program's own headers. A program
 * that does not say where they lie is static. */
bool cf_is_in_shared_library(const void *address) {
  const Elf64_Phdr *headers = (const Elf64_Phdr *)getauxval(AT_PHDR);
  size_t count = getauxval(AT_PHNUM);
  if (!count || headers[0].p_type != PT_PHDR)
    return false;
  uintptr_t offset = (uintptr_t)address - ((uintptr_t)headers - headers[0].p_vaddr);
  for (size_t i = 0; i < count; i++)
    if (headers[i].p_type == PT_LOAD && offset - headers[i].p_vaddr < headers[i].p_memsz)
      return false;
  return true;
}

static void *map(size_t size_bytes, long flags, long descriptor, uint64_t offset_bytes) {
  long address = syscall(SYS_mmap, NULL, size_bytes, (long)(PROT_READ | PROT_WRITE), flags,
                         descriptor, offset_bytes);
  if (address != -1 && unlocks_mappings)
    syscall(SYS_munlock, address, size_bytes);
  return address == -1 ? NULL : (void *)address;
}

void cf_leave_mappings_unlocked(void) { unlocks_mappings = true; }

void *cf_map_memory(size_t size_bytes) {
  return map(size_bytes, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

void *cf_map_memory_shared_with_children(size_t size_bytes) {
  return map(size_bytes, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
}

void *cf_map_file(int descriptor, uint64_t offset_bytes, size_t size_bytes) {
  return map(size_bytes, MAP_SHARED, descriptor, offset_bytes);
}

void cf_unmap(void *memory, size_t size_bytes) { syscall(SYS_munmap, memory, size_bytes); }

void *cf_allocate_forever(size_t size_bytes) {
  size_bytes = cf_round_up(size_bytes, CF_LINE_PAIR_BYTES);
  if (size_bytes > SLAB_BYTES / 4)
    return cf_map_memory(size_bytes);
  if (size_bytes > slab_free_bytes) {
    char *slab = cf_map_memory(SLAB_BYTES);
    if (!slab)
      return NULL;
    slab_cursor = slab;
    slab_free_bytes = SLAB_BYTES;
  }
  slab_cursor += size_bytes;
  slab_free_bytes -= size_bytes;
  return slab_cursor - size_bytes;
}

void cf_allocator_after_fork(void) { slab_free_bytes = 0; }

int cf_open(const char *path, int flags) {
  return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC | O_NOCTTY, DEFFILEMODE);
}

void cf_close(int descriptor) {
  int error = errno;
  syscall(SYS_close, descriptor);
  errno = error;
}

bool cf_identify(int descriptor, struct cf_file_identity *identity) {
  struct stat status;
  if (syscall(SYS_newfstatat, descriptor, "", &status, AT_EMPTY_PATH) != 0)
    return false;
  *identity = (struct cf_file_identity){status.st_dev, status.st_ino, status.st_mode & S_IFMT};
  return true;
}

bool cf_is_file(int descriptor, const struct cf_file_identity *identity) {
  struct cf_file_identity actual;
  return cf_identify(descriptor, &actual) && actual.device == identity->device &&
         actual.inode == identity->inode;
}

static uint64_t change_signal_mask(int how, uint64_t mask) {
  uint64_t previous = 0;
  syscall(SYS_rt_sigprocmask, how, &mask, &previous, sizeof mask);
  return previous;
}

uint64_t cf_block_signals(uint64_t mask) { return change_signal_mask(SIG_BLOCK, mask); }

uint64_t cf_set_signal_mask(uint64_t mask) { return change_signal_mask(SIG_SETMASK, mask); }

/* The host may have made its standard error non-blocking. */
static bool becomes_writable(int descriptor) {
  struct pollfd request = {.fd = descriptor, .events = POLLOUT};
  return syscall(SYS_ppoll, &request, 1L, &(struct timespec){.tv_sec = 1}, NULL, 0L) > 0;
}

static bool write_all(int descriptor, const char *bytes, size_t size_bytes) {
  while (size_bytes > 0) {
    long written_bytes = syscall(SYS_write, descriptor, bytes, size_bytes);
    if (written_bytes > 0) {
      bytes += written_bytes;
      size_bytes -= (size_t)written_bytes;
    } else if (written_bytes == 0 ||
               (errno == EAGAIN ? !becomes_writable(descriptor) : errno != EINTR)) {
      return false;
    }
  }
  return true;
}

bool cf_write(int descriptor, const char *bytes, size_t size_bytes) {
  const uint64_t write_signals = CF_SIGNAL_BIT(SIGPIPE) | CF_SIGNAL_BIT(SIGXFSZ);
  uint64_t previous_mask = cf_block_signals(write_signals);
  uint64_t hosts_pending = 0;
  syscall(SYS_rt_sigpending, &hosts_pending, sizeof hosts_pending);
  bool is_written = write_all(descriptor, bytes, size_bytes);
  if (!is_written) {
    int error = errno;
    uint64_t ours = write_signals & ~hosts_pending;
    syscall(SYS_rt_sigtimedwait, &ours, NULL, &(struct timespec){0}, sizeof ours);
    errno = error;
  }
  cf_set_signal_mask(previous_mask);
  return is_written;
}

pid_t cf_process_id(void) { return (pid_t)syscall(SYS_getpid); }

pid_t cf_thread_id(void) { return (pid_t)syscall(SYS_gettid); }

void cf_word_lock(atomic_uint *word) {
  unsigned expected = UNLOCKED;
  if (atomic_compare_exchange_strong(word, &expected, LOCKED))
    return;
  while (atomic_exchange(word, CONTENDED) != UNLOCKED)
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, CONTENDED, NULL);
}

bool cf_word_lock_or_give_up(atomic_uint *word, atomic_bool *is_stuck) {
  enum { SPINS = 1000, WAITS = 50, WAIT_NS = 2000 * 1000 };
  bool was_stuck = atomic_load_explicit(is_stuck, memory_order_relaxed);
  for (int spins = was_stuck ? 1 : SPINS; spins > 0; spins--) {
    unsigned expected = UNLOCKED;
    if (atomic_load_explicit(word, memory_order_relaxed) == UNLOCKED &&
        atomic_compare_exchange_strong(word, &expected, LOCKED)) {
      if (was_stuck)
        *is_stuck = false;
      return true;
    }
  }
  for (int waits = was_stuck ? 0 : WAITS; waits > 0; waits--) {
    if (atomic_exchange(word, CONTENDED) == UNLOCKED)
      return true;
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, CONTENDED, &(struct timespec){.tv_nsec = WAIT_NS});
  }
  *is_stuck = true;
  return false;
}

void cf_word_unlock(atomic_uint *word) {
  if (atomic_exchange(word, UNLOCKED) == CONTENDED)
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, 1);
}

bool cf_word_await_zero(atomic_uint *word, time_t limit_seconds) {
  const struct timespec limit = {.tv_sec = limit_seconds};
  for (unsigned value; (value = *word) != 0;)
    if (syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, &limit) != 0 && errno == ETIMEDOUT)
      return false;
  return true;
}

void cf_word_clear(atomic_uint *word) {
  *word = 0;
  syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* This futex operation compares first, and is told to wake and to move no waiters. */
bool cf_word_equals(const void *word, uint32_t value) {
  return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0L, word, value) >= 0 ||
         (errno != EAGAIN && errno != EFAULT);
}

const char *cf_decimal(struct cf_digits *digits, uint32_t number) {
  char *first = &digits->text[sizeof digits->text - 1];
  *first = '\0';
  do {
    *--first = (char)('0' + number % 10);
    number /= 10;
  } while (number != 0);
  return first;
}
