#include "collect/system/log.h"

#include "collect/system/system.h"
#include "support/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The copy of standard error gets one of the last few descriptors, out of the host's way. One above
 * 1023 would make the kernel grow the process's table further. */
enum { HIGHEST_COPY = 1023, COPY_CHOICES = 16, LOWEST_COPY = 32 };
enum { LINE_BYTES = 512 };

/* glibc's own standard error, which is never freed, and its list of the open streams. A host may
 * have set `stdout` or `stderr` to one of its own, and closed that. */
/* NOLINTBEGIN(bugprone-reserved-identifier, cert-fio38-c, misc-non-copyable-objects) */
extern CF_EXPORT FILE _IO_2_1_stderr_, *_IO_list_all;
CF_EXPORT void _IO_list_lock(void);
CF_EXPORT void _IO_list_unlock(void);
/* NOLINTEND(bugprone-reserved-identifier, cert-fio38-c, misc-non-copyable-objects) */

static struct cf_file_identity first_stdin, first_stderr; /* all zeros if closed */
static int stderr_copy = -1;
static char log_file[CF_PATH_BYTES + sizeof(struct cf_digits)]; /* empty if there is none */
static const char *log_path_option;
static bool uses_stdout;

static void name_log_file(void) {
  const char *path = log_path_option;
  uses_stdout = strcmp(path, "stdout") == 0;
  if (path[0] == '\0' || uses_stdout || strcmp(path, "stderr") == 0)
    return;
  struct cf_digits digits;
  stpcpy(stpcpy(stpcpy(log_file, path), "."), cf_decimal(&digits, (uint32_t)cf_process_id()));
}

/* Some hosts close standard error on their way out, before the report. */
static void copy_stderr(void) {
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur < LOWEST_COPY + COPY_CHOICES)
    return;
  long lowest = (long)CF_MIN(limit.rlim_cur, HIGHEST_COPY + 1) - COPY_CHOICES;
  stderr_copy = (int)syscall(SYS_fcntl, STDERR_FILENO, F_DUPFD_CLOEXEC, lowest);
}

static bool copy_is_ours(void) {
  return stderr_copy >= 0 && cf_is_file(stderr_copy, &first_stderr) &&
         syscall(SYS_fcntl, stderr_copy, F_GETFD) == FD_CLOEXEC;
}

void cf_log_start(const struct cf_options *options) {
  log_path_option = options->log_path;
  name_log_file();
  cf_identify(STDIN_FILENO, &first_stdin);
  if (cf_identify(STDERR_FILENO, &first_stderr) && options->report && !log_file[0] && !uses_stdout)
    copy_stderr();
}

/* A daemon must not hold its starter's pipe open. */
void cf_log_after_fork(void) {
  if (copy_is_ours())
    cf_close(stderr_copy);
  stderr_copy = -1;
  name_log_file();
}

/* After a host has closed everything, the first file that it opens becomes standard input. */
static bool stdin_was_reused(void) {
  struct cf_file_identity current;
  return cf_identify(STDIN_FILENO, &current) && !S_ISCHR(current.type) &&
         !cf_is_file(STDIN_FILENO, &first_stdin);
}

/* The stream starts unbuffered, and freopen makes it an ordinary one. */
static bool stderr_was_reopened(void) {
  enum { GLIBC_UNBUFFERED_FLAG = 2 };
  return (_IO_2_1_stderr_._flags & GLIBC_UNBUFFERED_FLAG) == 0;
}

static bool looks_like_a_log(const struct cf_file_identity *file) {
  long flags = syscall(SYS_fcntl, STDERR_FILENO, F_GETFL);
  if (S_ISFIFO(file->type))
    return (flags & O_ACCMODE) == O_WRONLY;
  return S_ISREG(file->type) &&
         ((flags & O_APPEND) != 0 || cf_is_file(STDOUT_FILENO, file) || stderr_was_reopened());
}

/* A host that closed descriptor 2 may have got it back for a data file or a socket, which a report
 * would corrupt. So a changed one is trusted only where the change looks deliberate. */
static bool stderr_is_trusted(void) {
  struct cf_file_identity current;
  if (cf_is_file(STDERR_FILENO, &first_stderr))
    return true;
  if (!cf_identify(STDERR_FILENO, &current) || syscall(SYS_fcntl, STDERR_FILENO, F_GETFD) != 0 ||
      fileno_unlocked(&_IO_2_1_stderr_) != STDERR_FILENO)
    return false;
  return S_ISCHR(current.type) || (!stdin_was_reused() && looks_like_a_log(&current));
}

/* -1 if there is none. */
static int standard_stream(void) {
  if (uses_stdout)
    return STDOUT_FILENO;
  if (stderr_is_trusted())
    return STDERR_FILENO;
  return copy_is_ours() ? stderr_copy : -1;
}

struct line {
  void (*write)(const char *bytes, size_t size_bytes);
  size_t size_bytes;
  char bytes[LINE_BYTES];
};

static void append(struct line *line, const char *text) {
  for (; *text != '\0'; text++) {
    if (line->size_bytes == LINE_BYTES - 1) {
      line->write(line->bytes, line->size_bytes);
      line->size_bytes = 0;
    }
    bool is_control = (unsigned char)*text < ' ' || *text == '\x7f';
    line->bytes[line->size_bytes++] = (char)(is_control ? '?' : *text);
  }
}

static void print_line(void (*write)(const char *, size_t), const char *const *parts) {
  struct line line = {.write = write};
  struct cf_digits digits;
  append(&line, "==");
  append(&line, cf_decimal(&digits, (uint32_t)cf_process_id()));
  append(&line, "== cachefrag: ");
  for (; *parts; parts++)
    append(&line, *parts);
  line.bytes[line.size_bytes++] = '\n';
  write(line.bytes, line.size_bytes);
}

static void write_to_stream(const char *bytes, size_t size_bytes) {
  int descriptor = standard_stream();
  if (descriptor >= 0)
    cf_write(descriptor, bytes, size_bytes);
}

/* The file is open only for the moment, so the host can neither see nor reuse its descriptor. */
static bool write_to_file(const char *bytes, size_t size_bytes) {
  int descriptor = cf_open(log_file, O_WRONLY | O_CREAT | O_APPEND);
  if (descriptor < 0)
    return false;
  bool is_written = cf_write(descriptor, bytes, size_bytes);
  cf_close(descriptor);
  return is_written;
}

void cf_log_write(const char *bytes, size_t size_bytes) {
  if (log_file[0]) {
    if (write_to_file(bytes, size_bytes))
      return;
    print_line(write_to_stream, (const char *const[]){"warning: cannot write the log ", log_file,
                                                      ": ", cf_error_text(errno), NULL});
  }
  write_to_stream(bytes, size_bytes);
}

bool cf_log_is_terminal(void) {
  int descriptor = log_file[0] ? -1 : standard_stream();
  return descriptor >= 0 && isatty(descriptor);
}

/* fflush(NULL) would wait for a thread that is reading a stream, perhaps for ever. */
void cf_log_flush_streams(void) {
  _IO_list_lock();
  for (FILE *stream = _IO_list_all; stream; stream = stream->_chain) {
    if (ftrylockfile(stream) != 0)
      continue;
    if (__fwriting(stream) && __fpending(stream) > 0)
      fflush_unlocked(stream);
    funlockfile(stream);
  }
  _IO_list_unlock();
}

void cf_log_line(const char *const *parts) { print_line(cf_log_write, parts); }

const char *cf_error_text(int error) {
  const char *text = strerrordesc_np(error);
  return text ? text : "Unknown error";
}
