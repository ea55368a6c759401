// A library that brings a second C library along leaves the host's thread keys alone, and the same
// holds with the roles changed.
// RUN: %fresh && %cc -O1 -shared -fPIC %S/Inputs/plugin.c -o plugin.so
// RUN: %plain_cc -O1 -pthread %s -o host && %profiled ./host ./plugin.so
// RUN: %counts run.* | grep 'codec.frames loads=0 stores=1000;'
// RUN: %plain_cc -O1 -shared -fPIC -DIS_LIBRARY %s -o keyed.so
// RUN: %cc -O1 -pthread -DHAS_NO_KEY %s -o host && ./host ./keyed.so
#include "Inputs/host.h"

#ifdef IS_LIBRARY
void decode(long times) {
  pthread_key_t key;
  REQUIRE(times > 0 && pthread_key_create(&key, NULL) == 0 && pthread_getspecific(key) == NULL);
}
#else
static struct host {
  long libraries;
} host;

int main(int argc, char **argv) {
#ifndef HAS_NO_KEY
  pthread_key_t key;
  REQUIRE(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, &host) == 0);
#endif
  TOUCH(1, host, libraries);
  void *library = dlmopen(LM_ID_NEWLM, argv[argc - 1], RTLD_NOW);
  REQUIRE(library != NULL);
  ((decode_function *)dlsym(library, "decode"))(1000);
#ifndef HAS_NO_KEY
  REQUIRE(pthread_getspecific(key) == &host);
#endif
}
#endif
