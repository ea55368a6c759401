// A host that has used up the thread keys which need no allocation still has its allocator left
// alone by a library that it loads, and dead threads' counters are still reused.
// RUN: %fresh && %cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so
// RUN: %plain_cc -O1 -pthread %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=run:sampling_rate=0 ./host && %counts run | FileCheck %s
// RUN: test "$(stat -c %%s run)" -lt 300000
// CHECK: codec.frames loads=0 stores=150000;
#include "Inputs/host.h"

#include <malloc.h>

static decode_function *decode;

static void *work(void *unused) {
  size_t before_bytes = mallinfo2().uordblks;
  for (int i = 0; i < 300; i++)
    decode(1);
  REQUIRE(mallinfo2().uordblks == before_bytes);
  return unused;
}

int main(void) {
  pthread_key_t key;
  void *library;
  for (int i = 0; i < 40; i++)
    pthread_key_create(&key, NULL);
  decode = load_plugin("./plugin.so", &library);
  for (int i = 0; i < 500; i++)
    run_thread(work, NULL);
}
