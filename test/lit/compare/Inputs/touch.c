/* Touches as many MiB as its argument says. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

int main(int argc, char **argv) {
  prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* so that each page faults */
  size_t size_bytes = argc > 1 ? strtoul(argv[1], NULL, 10) << 20 : 1;
  volatile char *bytes = malloc(size_bytes);
  for (size_t i = 0; bytes && i < size_bytes; i += 4096)
    bytes[i] = 1;
  free((void *)bytes);
  puts("done");
  return 0;
}
