// A library that was closed leaves its bursts but no stacks, and a static program has no unwinder.
// RUN: %cc -O2 -shared -fPIC -DLIBRARY %s -o %t.so && %plain_cc %s -o %t
// RUN: %sampled %t %t.so && %bursts %t.profile 'near(accesses, 1e6)' 'stacks == 0'
// RUN: %sampled %t %t.so keep && %bursts %t.profile 'near(accesses, 1e6)' 'stacks > 0'
// RUN: %cc -O2 -static -Wl,--fatal-warnings -DLIBRARY -Dentry=main %s -o %t.static
// RUN: %sampled %t.static && %bursts %t.profile 'near(accesses, 1e6)' 'stacks == 0'
#include "Inputs/work.h"

#include <dlfcn.h>

#ifdef LIBRARY
int entry(void) {
  work(1000000);
  return 0;
}
#else
int main(int argc, char **argv) {
  void *library = dlopen(argv[1], RTLD_NOW);
  int (*entry)(void) = (int (*)(void))dlsym(library, "entry");
  return entry() || (argc == 2 && dlclose(library));
}
#endif
