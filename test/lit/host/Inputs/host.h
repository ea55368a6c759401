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
#include <printf.h>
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

/* The runtime calls no function of the host's, so a test that has to act in the middle of a report
 * extends printf. Both parts of the extension then leave the work to glibc. */
static void (*on_formatting)(void);

static inline int decline_to_print(FILE *stream, const struct printf_info *format,
                                   const void *const *arguments) {
  (void)stream, (void)format, (void)arguments;
  return -2;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): glibc gives the type. */
static inline int decline_to_parse(const struct printf_info *format, size_t count, int *types,
                                   int *sizes) {
  (void)format, (void)count, (void)types, (void)sizes;
  on_formatting();
  return -1;
}

static inline void call_whenever_text_is_formatted(void (*function)(void)) {
  on_formatting = function;
  REQUIRE(register_printf_specifier('s', decline_to_print, decline_to_parse) == 0);
  REQUIRE(register_printf_specifier('u', decline_to_print, decline_to_parse) == 0);
}

/* An exit handler that is added before the C library has started runs after all others, and so
 * after the report. */
#define CALL_AFTER_REPORT(handler)                                                                 \
  static void add_last_handler(void) { on_exit(handler, NULL); }                                   \
  __attribute__((used, section(".preinit_array"))) static void (*adder)(void) = add_last_handler

typedef void decode_function(long times);

/* The `decode` of a library built from plugin.c. */
static inline decode_function *load_plugin(const char *path, void **library) {
  *library = dlopen(path, RTLD_NOW);
  REQUIRE(*library != NULL);
  return (decode_function *)dlsym(*library, "decode");
}

#endif
