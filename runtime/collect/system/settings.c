#include "collect/system/settings.h"

#include "collect/system/log.h"
#include "collect/system/system.h"
#include "profile/cache_geometry.h"
#include "support/numbers.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { QUOTED_WORD_BYTES = 80 };

__attribute__((weak)) CF_EXPORT const char *__cachefrag_default_options(void);

struct cf_options cf_options;
size_t cf_profile_directory_bytes;
bool cf_has_own_cache;

static void stay_silent(void *context, const char *word, size_t word_bytes, const char *problem) {
  (void)context, (void)word, (void)word_bytes, (void)problem;
}

static void warn(void *context, const char *word, size_t word_bytes, const char *problem) {
  (void)context;
  char quoted[QUOTED_WORD_BYTES + 1] = "";
  memcpy(quoted, word, CF_MIN(word_bytes, QUOTED_WORD_BYTES));
  CF_WARN("ignoring option '", quoted, word_bytes > QUOTED_WORD_BYTES ? "...': " : "': ", problem);
}

static void parse_all(struct cf_options *options, const char *const texts[2],
                      cf_option_complaint *complain) {
  cf_options_set_defaults(options);
  for (int i = 0; i < 2; i++)
    if (texts[i])
      cf_options_parse(options, texts[i], complain, NULL);
}

/* The host may change its directory before the file is needed. */
static void make_absolute(char *path) {
  static char directory[CF_PATH_BYTES];
  if (path[0] == '\0' || path[0] == '/')
    return;
  if (syscall(SYS_getcwd, directory, sizeof directory) <= 0 || directory[0] != '/')
    return;
  size_t directory_bytes = strlen(directory);
  size_t path_bytes = strlen(path) + 1;
  if (directory_bytes + 1 + path_bytes > CF_PATH_BYTES)
    return;
  memmove(path + directory_bytes + 1, path, path_bytes);
  path[directory_bytes] = '/';
  memcpy(path, directory, directory_bytes);
}

#define CACHE_FILE(name) "/sys/devices/system/cpu/cpu0/cache/index0/" name

/* The number on a file's one line, or 0. */
static uint32_t read_number(const char *path) {
  char text[sizeof(struct cf_digits) + 1];
  int descriptor = cf_open(path, O_RDONLY);
  if (descriptor < 0)
    return 0;
  long size_bytes = syscall(SYS_read, descriptor, text, sizeof text);
  cf_close(descriptor);
  uint32_t number = 0;
  return size_bytes > 1 && cf_parse_number(text, (size_t)size_bytes - 1, &number) ? number : 0;
}

/* On AArch64 the C library knows only the size of a line. */
static void default_to_machine(uint32_t *value, int sysconf_name, const char *path,
                               uint32_t usual) {
  if (*value != 0)
    return;
  long detected = sysconf(sysconf_name);
  if (detected <= 0)
    detected = read_number(path);
  *value = detected > 0 ? (uint32_t)detected : usual;
}

static void print_help(void) {
  static struct cf_arena arena;
  jmp_buf on_exhaustion;
  arena.on_exhaustion = &on_exhaustion;
  if (setjmp(on_exhaustion) == 0) {
    struct cf_text text = {.arena = &arena};
    cf_options_describe(&text);
    cf_log_write(text.bytes, text.size_bytes);
  }
  cf_arena_release(&arena);
}

void cf_settings_load(void) {
  const char *const texts[2] = {__cachefrag_default_options ? __cachefrag_default_options() : NULL,
                                secure_getenv("CACHEFRAG_OPTIONS")};
  parse_all(&cf_options, texts, stay_silent);
  cf_options.precision = CF_MAX(cf_options.precision, 1); /* 0 means the default */
  size_t given_bytes = strlen(cf_options.profile);
  make_absolute(cf_options.profile);
  cf_profile_directory_bytes = strlen(cf_options.profile) - given_bytes;
  make_absolute(cf_options.suppressions);
  if (strcmp(cf_options.log_path, "stdout") != 0 && strcmp(cf_options.log_path, "stderr") != 0)
    make_absolute(cf_options.log_path);
  cf_has_own_cache = !cf_options.cache_size && !cf_options.cache_ways;
  default_to_machine(&cf_options.line_size, _SC_LEVEL1_DCACHE_LINESIZE,
                     CACHE_FILE("coherency_line_size"), CF_USUAL_LINE_BYTES);
  default_to_machine(&cf_options.cache_size, _SC_LEVEL1_DCACHE_SIZE, CACHE_FILE("size"),
                     CF_USUAL_CACHE_BYTES);
  default_to_machine(&cf_options.cache_ways, _SC_LEVEL1_DCACHE_ASSOC,
                     CACHE_FILE("ways_of_associativity"), CF_USUAL_CACHE_WAYS);

  /* Only now is it known where warnings go, so a second pass finds them. */
  static struct cf_options ignored;
  cf_log_start(&cf_options);
  parse_all(&ignored, texts, warn);
  if (cf_options.help)
    print_help();
}
