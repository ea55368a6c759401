# Prints which of `headers` headers each of `objects` object files needs, in a `format` for printf.
BEGIN {
  for (i = 0; i < objects; i++) {
    printf format, "all", "obj/" i ".o"
    for (k = 10 + random(40); k > 0; k--)
      printf format, "obj/" i ".o", "inc/" random(random(headers) + 1) ".h"
  }
  for (i = 0; i < headers; i++) printf format, "inc/" i ".h", "config.h"
}
