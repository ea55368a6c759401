#include "report/symbolizer.h"

#include "profile/build_id.h"
#include "support/isolated.h"
#include "support/map.h"
#include "support/numbers.h"
#include "support/text.h"

#include <elf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  TIMEOUT_MS = 60 * 1000, /* a large program's debug information takes seconds to read */
  ANSWER_BYTES_PER_FRAME = 2048,
  MIN_ANSWER_BYTES = 64 << 10,
  MAX_NOTES_BYTES = 1024,
};

struct request {
  const struct cf_profile *profile;
  const struct cf_stack_frame *frames;
  size_t frame_count, answer_bytes;
};

/* ---- In the isolated copy of the process ---- */

static void read_build_id(int descriptor, struct cf_module_chunk *module) {
  Elf64_Ehdr file;
  if (pread(descriptor, &file, sizeof file, 0) != sizeof file)
    return;
  for (unsigned i = 0; i < file.e_phnum; i++) {
    Elf64_Phdr segment;
    char notes[MAX_NOTES_BYTES];
    off_t at = (off_t)(file.e_phoff + i * sizeof segment);
    if (pread(descriptor, &segment, sizeof segment, at) != sizeof segment)
      return;
    if (segment.p_type != PT_NOTE)
      continue;
    ssize_t size_bytes =
        pread(descriptor, notes, CF_MIN(segment.p_filesz, sizeof notes), (off_t)segment.p_offset);
    cf_read_build_id(notes, (size_t)CF_MAX(size_bytes, 0), module);
  }
}

/* Whether the file is still the one that ran, and its path can be put in a question. */
static bool can_ask_about(const struct cf_module *module) {
  struct stat status;
  if (strpbrk(module->path, "\"\r\n") || stat(module->path, &status) != 0 ||
      !S_ISREG(status.st_mode))
    return false;
  struct cf_module_chunk found = {0};
  int descriptor = open(module->path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return false;
  read_build_id(descriptor, &found);
  close(descriptor);
  return found.build_id_bytes == module->header.build_id_bytes &&
         memcmp(found.build_id, module->header.build_id, found.build_id_bytes) == 0;
}

/* One line for each frame, so that the answers line up. */
static bool write_questions(const struct request *request) {
  struct cf_arena arena = {0};
  struct cf_text text = {.arena = &arena};
  struct cf_map verdicts = {0};
  bool asks_any = false;
  for (size_t i = 0; i < request->frame_count; i++) {
    const struct cf_stack_frame *frame = &request->frames[i];
    const struct cf_module *module = &request->profile->modules[frame->module];
    uint32_t *can_ask = cf_map_entry(&arena, &verdicts, frame->module);
    if (*can_ask == CF_MAP_ABSENT)
      *can_ask = can_ask_about(module);
    asks_any |= *can_ask;
    cf_text_printf(&text, "\"%s\" 0x%" PRIx64 "\n", *can_ask ? module->path : "/dev/null",
                   frame->offset_bytes);
  }
  return asks_any &&
         pwrite(STDIN_FILENO, text.bytes, text.size_bytes, 0) == (ssize_t)text.size_bytes;
}

/* It gets no environment, so it preloads nothing of the host's and asks no debuginfod server. */
static bool start_symbolizer(void) {
  char *arguments[] = {"llvm-symbolizer", NULL};
  char *environment[] = {NULL};
  pid_t child;
  return posix_spawn(&child, CF_SYMBOLIZER_PATH, NULL, NULL, arguments, environment) == 0 ||
         (!getauxval(AT_SECURE) &&
          posix_spawnp(&child, arguments[0], NULL, NULL, arguments, environment) == 0);
}

static void ask(const void *input, void *answers) {
  const struct request *request = input;
  /* A child that is reaped this way does not count towards the host's peak memory. */
  (void)signal(SIGCHLD, SIG_IGN);
  if (memfd_create("questions", 0) != STDIN_FILENO || memfd_create("answers", 0) != STDOUT_FILENO ||
      memfd_create("errors", 0) != STDERR_FILENO || !write_questions(request) ||
      !start_symbolizer())
    return;
  wait(NULL);
  if (pread(STDOUT_FILENO, answers, request->answer_bytes - 1, 0) < 0)
    *(char *)answers = '\0';
}

/* ---- In the caller ---- */

/* The next whole line, without its newline, or null. */
static char *take_line(char **text) {
  char *line = *text;
  char *end = strchr(line, '\n');
  if (!end)
    return NULL;
  *end = '\0';
  *text = end + 1;
  return line;
}

static uint32_t take_last_number(char *location) {
  char *colon = strrchr(location, ':');
  if (!colon)
    return 0;
  *colon = '\0';
  return (uint32_t)strtoul(colon + 1, NULL, 10);
}

/* An answer is pairs of lines, FUNCTION and FILE:LINE:COLUMN, and then an empty one. */
static struct cf_symbol take_symbol(struct cf_arena *arena, char **answers) {
  struct cf_symbol symbol = {0};
  char *function;
  char *location;
  while ((function = take_line(answers)) && *function && (location = take_line(answers))) {
    take_last_number(location);
    uint32_t line = take_last_number(location);
    CF_APPEND(arena, symbol.places, symbol.place_count,
              (struct cf_place){.function = strcmp(function, "??") != 0 ? function : "",
                                .file = line ? location : "",
                                .line = line});
  }
  return symbol;
}

struct cf_symbol *cf_symbolize(struct cf_arena *arena, const struct cf_profile *profile,
                               const struct cf_stack_frame *frames, size_t frame_count) {
  struct cf_symbol *symbols = CF_NEW(arena, struct cf_symbol, frame_count);
  struct request request = {profile, frames, frame_count,
                            MIN_ANSWER_BYTES + frame_count * ANSWER_BYTES_PER_FRAME};
  char *answers =
      frame_count ? cf_run_isolated(arena, ask, &request, request.answer_bytes, TIMEOUT_MS) : NULL;
  for (size_t i = 0; answers && i < frame_count; i++)
    symbols[i] = take_symbol(arena, &answers);
  return symbols;
}
