#include "collect/store/profile_file.h"

#include "collect/system/log.h"
#include "collect/system/settings.h"
#include "collect/system/system.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* How much of the file is mapped at once. Under RLIMIT_AS it takes only a small share of that. */
enum { WINDOW_BYTES = 32 << 20, WINDOWS_PER_ADDRESS_SPACE = 256 };

/* Static, since a forked child may create its file on a small stack. */
static char path[CF_PATH_BYTES];
static char draft_path[CF_PATH_BYTES];
static struct cf_file_identity identity;
static bool maps_sparingly;

const char *cf_profile_file_path(void) { return path; }

static bool fail(int error) {
  errno = error;
  return false;
}

static bool append(char *name, const char *text, size_t text_bytes) {
  size_t name_bytes = strlen(name);
  if (name_bytes + text_bytes >= CF_PATH_BYTES)
    return fail(ENAMETOOLONG);
  *(char *)mempcpy(name + name_bytes, text, text_bytes) = '\0';
  return true;
}

static bool append_number(char *name, const char *prefix, uint32_t number) {
  struct cf_digits digits;
  const char *text = cf_decimal(&digits, number);
  return append(name, prefix, strlen(prefix)) && append(name, text, strlen(text));
}

/* PID, then PID-1, PID-2 and so on. */
static bool append_process(char *name, const char *prefix, uint32_t attempt) {
  return append_number(name, prefix, (uint32_t)cf_process_id()) &&
         (attempt == 0 || append_number(name, "-", attempt));
}

static const char *first_placeholder(void) {
  return strstr(cf_options.profile + cf_profile_directory_bytes, "%p");
}

/* The option with each %p replaced, or with a suffix if it has none. */
static bool name_for_process(char *name, uint32_t attempt) {
  const char *rest = cf_options.profile;
  name[0] = '\0';
  for (const char *at = first_placeholder(); at; rest = at + 2, at = strstr(rest, "%p"))
    if (!append(name, rest, (size_t)(at - rest)) || !append_process(name, "", attempt))
      return false;
  return append(name, rest, strlen(rest)) &&
         (first_placeholder() || append_process(name, ".", attempt));
}

static int create_unused_name(char *name) {
  for (uint32_t attempt = 0; name_for_process(name, attempt); attempt++) {
    int descriptor = cf_open(name, O_RDWR | O_CREAT | O_EXCL);
    if (descriptor >= 0 || errno != EEXIST)
      return descriptor;
  }
  return -1;
}

/* 0 for no more than is needed. Under a limit on address space, nearly all is left to the host. */
static size_t usual_window_bytes(void) {
  struct rlimit limit;
  if (maps_sparingly || getrlimit(RLIMIT_AS, &limit) != 0)
    return 0;
  return CF_MIN(limit.rlim_cur / WINDOWS_PER_ADDRESS_SPACE, WINDOW_BYTES);
}

static bool map_window(int descriptor, uint64_t offset_bytes, size_t least_bytes,
                       struct cf_window *window) {
  size_t page_bytes = cf_page_bytes();
  size_t size_bytes = cf_round_up(CF_MAX(least_bytes, usual_window_bytes()), page_bytes);
  /* Going past the limit would raise SIGXFSZ. */
  struct rlimit limit;
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < offset_bytes + size_bytes) {
    uint64_t most_bytes = limit.rlim_cur - limit.rlim_cur % page_bytes;
    if (most_bytes < offset_bytes + least_bytes)
      return fail(EFBIG);
    size_bytes = most_bytes - offset_bytes;
  }
  if (syscall(SYS_ftruncate, descriptor, offset_bytes + size_bytes) != 0)
    return false;
  *window = (struct cf_window){cf_map_file(descriptor, offset_bytes, size_bytes), size_bytes};
  if (!window->start)
    return false;
  /* Reading ahead would only fill the page cache with zeros. */
  syscall(SYS_madvise, window->start, size_bytes, MADV_RANDOM);
  return true;
}

static bool write_first_page(int descriptor, const void *first_bytes, size_t size_bytes,
                             struct cf_window *window) {
  if (!cf_identify(descriptor, &identity) || !map_window(descriptor, 0, size_bytes, window) ||
      !cf_profile_file_commit(window->start, cf_page_bytes()))
    return false;
  memcpy(window->start, first_bytes, size_bytes);
  return true;
}

/* A device or a link must survive: renaming over /dev/null would break the machine. */
static bool may_replace(const char *name) {
  struct stat status;
  return syscall(SYS_newfstatat, AT_FDCWD, name, &status, AT_SYMLINK_NOFOLLOW) != 0 ||
         S_ISREG(status.st_mode);
}

bool cf_profile_file_create(bool is_forked_child, const void *first_bytes, size_t size_bytes,
                            struct cf_window *window) {
  /* Truncating an old profile would kill a process that still has it mapped, so it is replaced. */
  bool replaces = !is_forked_child && !first_placeholder();
  if (replaces && !may_replace(cf_options.profile)) {
    CF_WARN("cannot write the profile ", cf_options.profile, ": Not a regular file");
    return false;
  }
  maps_sparingly = false;
  int descriptor = create_unused_name(draft_path);
  stpcpy(path, replaces || !draft_path[0] ? cf_options.profile : draft_path);
  bool is_created = descriptor >= 0 &&
                    write_first_page(descriptor, first_bytes, size_bytes, window) &&
                    (!replaces || syscall(SYS_renameat, AT_FDCWD, draft_path, AT_FDCWD, path) == 0);
  int error = errno;
  if (descriptor >= 0)
    cf_close(descriptor);
  if (descriptor >= 0 && !is_created)
    syscall(SYS_unlinkat, AT_FDCWD, draft_path, 0);
  if (!is_created)
    CF_WARN("cannot write the profile ", path, ": ", cf_error_text(error));
  return is_created;
}

/* -1 if the name has come to mean another file. */
static int reopen(void) {
  int descriptor = cf_open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
  if (descriptor < 0 || cf_is_file(descriptor, &identity))
    return descriptor;
  cf_close(descriptor);
  errno = ESTALE;
  return -1;
}

bool cf_profile_file_extend(uint64_t offset_bytes, size_t least_bytes, struct cf_window *window) {
  int descriptor = reopen();
  if (descriptor < 0)
    return false;
  bool is_mapped = map_window(descriptor, offset_bytes, least_bytes, window);
  cf_close(descriptor);
  return is_mapped;
}

/* Where the disk is full, a store by the kernel fails with EFAULT; one of ours would raise SIGBUS.
 * Any call that stores will do, and this one exists on every kernel, unlike MADV_POPULATE_WRITE. */
bool cf_profile_file_commit(char *pages, size_t size_bytes) {
  size_t page_bytes = cf_page_bytes();
  for (char *page = pages; page < pages + size_bytes; page += page_bytes) {
    struct timespec *probe = (struct timespec *)page;
    if (syscall(SYS_clock_gettime, CLOCK_MONOTONIC, probe) != 0)
      return fail(errno == EFAULT ? ENOSPC : errno);
    *probe = (struct timespec){0};
  }
  return true;
}

void cf_profile_file_evict(char *bytes, size_t size_bytes) {
  size_t page_bytes = cf_page_bytes();
  size_t lead_bytes = -(uintptr_t)bytes % page_bytes;
  if (size_bytes >= lead_bytes + page_bytes)
    syscall(SYS_madvise, bytes + lead_bytes, size_bytes - lead_bytes, MADV_DONTNEED);
}

void cf_profile_file_map_sparingly(void) { maps_sparingly = true; }

void cf_profile_file_trim(uint64_t size_bytes) {
  maps_sparingly = true;
  int descriptor = reopen();
  if (descriptor < 0)
    return;
  syscall(SYS_ftruncate, descriptor, size_bytes);
  cf_close(descriptor);
}
