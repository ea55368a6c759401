#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void cf_driver_fail(const char *format, ...) {
  va_list values;
  va_start(values, format);
  fprintf(stderr, "%s: error: ", program_invocation_short_name);
  vfprintf(stderr, format, values);
  fputc('\n', stderr);
  va_end(values);
  exit(EXIT_FAILURE);
}

bool cf_append_descriptor(struct cf_text *text, int descriptor) {
  char buffer[1 << 16];
  ssize_t size_bytes = 0;
  do {
    size_bytes = read(descriptor, buffer, sizeof buffer);
    if (size_bytes < 0)
      return false;
    cf_text_append(text, buffer, (size_t)size_bytes);
  } while (size_bytes > 0);
  return true;
}

bool cf_append_file(struct cf_text *text, const char *path) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  bool complete = cf_append_descriptor(text, descriptor);
  close(descriptor);
  return complete;
}

const char *cf_inherited_file(const struct cf_text *content) {
  int descriptor = memfd_create("cachefrag", 0);
  if (descriptor < 0 ||
      write(descriptor, content->bytes, content->size_bytes) != (ssize_t)content->size_bytes)
    cf_driver_fail("cannot make a file in memory: %s", strerror(errno));
  return cf_format(content->arena, "/proc/self/fd/%d", descriptor);
}

char *cf_program_path(struct cf_arena *arena, const char *process) {
  return realpath(cf_format(arena, "/proc/%s/exe", process), CF_NEW(arena, char, PATH_MAX));
}
