#include "common/failure.h"

#include "common/progress.h"
#include "support/printable.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void cf_fail(const char *format, ...) {
  char *message = NULL;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&message, format, arguments);
  va_end(arguments);
  struct cf_arena arena = {0};
  cf_end_progress();
  (void)fprintf(stderr, "cachefrag: %s\n",
                length < 0 ? "out of memory" : cf_printable(&arena, message));
  exit(CF_EXIT_BAD_INPUT);
}
