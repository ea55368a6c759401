#include "common/output.h"

#include "common/failure.h"
#include "support/numbers.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *output_name;
static char final_path[PATH_MAX];
static char draft_path[PATH_MAX + sizeof ".cachefrag-XXXXXX"];
static volatile sig_atomic_t has_draft;

static _Noreturn void fail_to_write(void) {
  cf_fail("cannot write %s: %s", output_name, strerror(errno));
}

static void remove_draft(void) {
  if (has_draft)
    unlink(draft_path);
}

static void remove_draft_and_die(int signal_number) {
  remove_draft();
  (void)signal(signal_number, SIG_DFL);
  (void)raise(signal_number);
}

static void remove_draft_however_we_end(void) {
  static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
  (void)atexit(remove_draft);
  for (size_t i = 0; i < CF_LENGTH(signals); i++)
    if (signal(signals[i], remove_draft_and_die) == SIG_IGN)
      (void)signal(signals[i], SIG_IGN);
  (void)signal(SIGXFSZ, SIG_IGN);
}

static mode_t new_file_mode(void) {
  mode_t mask = umask(0);
  umask(mask);
  return DEFFILEMODE & ~mask;
}

/* A symbolic link stays, and its target is replaced. */
static FILE *open_draft(const char *path, mode_t mode) {
  if (!realpath(path, final_path)) {
    if (errno != ENOENT || strlen(path) >= sizeof final_path)
      return NULL;
    memcpy(final_path, path, strlen(path) + 1);
  }
  const char *slash = strrchr(final_path, '/');
  (void)snprintf(draft_path, sizeof draft_path, "%.*s.cachefrag-XXXXXX",
                 slash ? (int)(slash + 1 - final_path) : 0, final_path);
  remove_draft_however_we_end();
  int descriptor = mkstemp(draft_path);
  if (descriptor < 0)
    return NULL;
  has_draft = true;
  (void)fchmod(descriptor, mode); /* some file systems have no modes */
  return fdopen(descriptor, "wb");
}

FILE *cf_open_output(const char *path) {
  output_name = path ? path : "standard output";
  if (!path)
    return stdout;
  struct stat status;
  FILE *file = NULL;
  if (stat(path, &status) != 0)
    file = open_draft(path, new_file_mode());
  else if (!S_ISREG(status.st_mode))
    file = fopen(path, "wb");
  else if (access(path, W_OK) == 0)
    file = open_draft(path, status.st_mode & ACCESSPERMS);
  if (!file)
    fail_to_write();
  return file;
}

void cf_close_output(FILE *file) {
  if (fflush(file) != 0 || ferror(file) || (has_draft && fsync(fileno(file)) != 0) ||
      fclose(file) != 0 || (has_draft && rename(draft_path, final_path) != 0))
    fail_to_write();
  has_draft = false;
}

void cf_write_output(const char *path, const char *bytes, size_t size_bytes) {
  FILE *file = cf_open_output(path);
  if (fwrite(bytes, 1, size_bytes, file) != size_bytes)
    fail_to_write();
  cf_close_output(file);
}
