/* Shared by the programs that test life inside a host. */
#ifndef HOST_H
#define HOST_H

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include "case.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static inline void require(int holds, const char *condition, int line) {
  if (holds)
    return;
  fprintf(stderr, "line %d: %s does not hold\n", line, condition);
  _exit(99);
}
#define REQUIRE(condition) require((condition) != 0, #condition, __LINE__)

/* Stores to the field so many times. */
#define TOUCH(times, object, field) REPEAT(times, &(object), (object).field = 1)

static inline void await_success(pid_t child) {
  int status = -1;
  REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

static inline pthread_t start_thread(void *(*function)(void *), void *argument) {
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, function, argument) == 0);
  return thread;
}

static inline void run_thread(void *(*function)(void *), void *argument) {
  REQUIRE(pthread_join(start_thread(function, argument), NULL) == 0);
}

/* A figure from /proc/self/status, such as "VmHWM:". */
static inline long status_kib(const char *name) {
  char text[4096] = "";
  int descriptor = open("/proc/self/status", O_RDONLY);
  REQUIRE(read(descriptor, text, sizeof text - 1) > 0 && close(descriptor) == 0);
  return strtol(strstr(text, name) + strlen(name), NULL, 10);
}

typedef void decode_function(long times);

/* The `decode` of a library built from plugin.c. */
static inline decode_function *load_plugin(const char *path, void **library) {
  *library = dlopen(path, RTLD_NOW);
  REQUIRE(*library != NULL);
  return (decode_function *)dlsym(*library, "decode");
}

#endif
