// The host brings its own instrumented malloc, memcpy and strlen. The runtime never allocates, up
// to the end of the report, and its own copying and measuring are not counted.
// RUN: %fresh && %cc -O1 -fno-builtin -pthread %s -o host
// RUN: %profiled ./host 2>&1 | grep SUMMARY: && %counts run.* | FileCheck %s
// CHECK: counts:
// CHECK-NEXT: calls.copies loads=0 stores=300000;
// CHECK-NEXT: calls.lengths loads=0 stores=1;
// CHECK-NEXT: end
#include "Inputs/host.h"

static struct calls {
  long copies, lengths;
} calls;

void *malloc(size_t size) { _exit(size ? 90 : 91); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return malloc(old ? size : 0); }
void free(void *block) { REQUIRE(block == NULL); }

__attribute__((noinline)) void *memcpy(void *to, const void *from, size_t size) {
  TOUCH(1, calls, copies);
  return memmove(to, from, size);
}

__attribute__((noinline)) size_t strlen(const char *text) {
  TOUCH(1, calls, lengths);
  return (size_t)(strchr(text, '\0') - text);
}

int main(void) {
  char text[4];
  for (int i = 0; i < 300000; i++)
    memcpy(text, "abc", sizeof text);
  return strlen(text) != 3;
}
