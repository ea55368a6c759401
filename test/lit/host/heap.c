// The host's objects start where they would without cachefrag, and it gets the same descriptors.
// RUN: %fresh && %plain_cc -O1 %s -o plain && %cc -O1 %s -o host
// RUN: ./plain > expected && %profiled ./host | diff expected -
#include "Inputs/host.h"

struct item {
  long value;
};

int main(void) {
  for (int i = 0; i < 8; i++) {
    struct item *item = malloc(40);
    TOUCH(500000, *item, value);
    printf("%d %d\n", (int)((uintptr_t)item % 4096), open("/dev/null", O_RDONLY));
  }
}
