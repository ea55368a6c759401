#include "report/stacks/symbolizer.h"

#include "profile/build_id.h"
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
  USUAL_FRAME_CAPACITY = 512, /* more than a text report shows */
  MAX_NOTES_BYTES = 1024,
};

struct request {
  const struct cf_profile *profile;
  const struct cf_stack_frame *warm_up_frames;
  const struct cf_symbolizer *symbolizer;
};

/* What the caller and the copy share. The answers follow the frames. */
struct exchange {
  size_t frame_count;
  struct cf_stack_frame frames[];
};

static char *answers_of(struct exchange *exchange, const struct cf_symbolizer *symbolizer) {
  return (char *)(exchange->frames + symbolizer->frame_capacity);
}

static size_t answer_bytes(const struct cf_symbolizer *symbolizer) {
  return MIN_ANSWER_BYTES +
         (symbolizer->warm_up_count + symbolizer->frame_capacity) * ANSWER_BYTES_PER_FRAME;
}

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

/* Sets up the standard descriptors for the symbolizer. Returns the one for questions, or -1. */
static int open_descriptors(void) {
  int ends[2];
  if (pipe(ends) != 0 || ends[0] != STDIN_FILENO)
    return -1;
  int questions = fcntl(ends[1], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
  close(ends[1]);
  bool has_outputs =
      memfd_create("answers", 0) == STDOUT_FILENO && memfd_create("errors", 0) == STDERR_FILENO;
  return has_outputs ? questions : -1;
}

/* It gets no environment, so it preloads nothing of the host's and asks no debuginfod server. */
static bool spawn_symbolizer(pid_t *child) {
  char *arguments[] = {"llvm-symbolizer", NULL};
  char *environment[] = {NULL};
  return posix_spawn(child, CF_SYMBOLIZER_PATH, NULL, NULL, arguments, environment) == 0 ||
         (!getauxval(AT_SECURE) &&
          posix_spawnp(child, arguments[0], NULL, NULL, arguments, environment) == 0);
}

/* llvm-symbolizer, and the questions that it has not been sent yet. */
struct child {
  pid_t process_id; /* 0 until it is started */
  int descriptor;
  struct cf_text questions;
};

/* One line for each frame, so that the answers line up. Returns whether any can be answered. */
static bool add_questions(struct cf_text *questions, const struct cf_profile *profile,
                          const struct cf_stack_frame *frames, size_t frame_count) {
  struct cf_map can_ask_by_module = {0};
  bool can_ask_any = false;
  for (const struct cf_stack_frame *frame = frames; frame < frames + frame_count; frame++) {
    const struct cf_module *module = &profile->modules[frame->module];
    uint32_t *can_ask = cf_map_entry(questions->arena, &can_ask_by_module, frame->module);
    if (*can_ask == CF_MAP_ABSENT)
      *can_ask = can_ask_about(module);
    can_ask_any |= *can_ask;
    cf_text_printf(questions, "\"%s\" 0x%" PRIx64 "\n", *can_ask ? module->path : "/dev/null",
                   frame->offset_bytes);
  }
  return can_ask_any;
}

/* Starts the child if it is not running yet. */
static bool send_questions(struct child *child) {
  if (!child->process_id) {
    child->descriptor = open_descriptors();
    if (child->descriptor < 0 || !spawn_symbolizer(&child->process_id))
      return false;
    close(STDIN_FILENO);
  }
  size_t size_bytes = child->questions.size_bytes;
  child->questions.size_bytes = 0;
  return write(child->descriptor, child->questions.bytes, size_bytes) == (ssize_t)size_bytes;
}

static void ask(const void *input, void *result) {
  const struct request *request = input;
  const struct cf_symbolizer *symbolizer = request->symbolizer;
  struct exchange *exchange = result;
  /* A child that is reaped this way does not count towards the host's peak memory. */
  (void)signal(SIGCHLD, SIG_IGN);
  struct cf_arena arena = {0};
  struct child child = {.questions = {.arena = &arena}};
  bool has_failed = symbolizer->warm_up_count &&
                    add_questions(&child.questions, request->profile, request->warm_up_frames,
                                  symbolizer->warm_up_count) &&
                    !send_questions(&child);
  cf_await_caller(result);
  bool has_asked =
      !has_failed &&
      add_questions(&child.questions, request->profile, exchange->frames, exchange->frame_count) &&
      send_questions(&child);
  if (!child.process_id)
    return;
  if (!has_asked && waitpid(child.process_id, NULL, WNOHANG) == 0)
    kill(child.process_id, SIGKILL);
  close(child.descriptor);
  wait(NULL);
  char *answers = answers_of(exchange, symbolizer);
  if (!has_asked || pread(STDOUT_FILENO, answers, answer_bytes(symbolizer) - 1, 0) < 0)
    *answers = '\0';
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
static struct cf_frame_source take_symbol(struct cf_arena *arena, char **answers) {
  struct cf_frame_source symbol = {0};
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

/* The symbolizer's counts are set already. */
static void start(struct cf_symbolizer *symbolizer, const struct cf_profile *profile,
                  const struct cf_stack_frame *warm_up_frames) {
  size_t size_bytes = sizeof(struct exchange) +
                      symbolizer->frame_capacity * sizeof(struct cf_stack_frame) +
                      answer_bytes(symbolizer);
  symbolizer->copy =
      cf_start_isolated(ask, &(struct request){profile, warm_up_frames, symbolizer}, size_bytes);
}

struct cf_symbolizer cf_symbolizer_start(const struct cf_profile *profile,
                                         const struct cf_stack_frame *frames, size_t frame_count) {
  struct cf_symbolizer symbolizer = {.warm_up_count = frame_count,
                                     .frame_capacity = USUAL_FRAME_CAPACITY};
  start(&symbolizer, profile, frames);
  return symbolizer;
}

void cf_symbolizer_stop(struct cf_symbolizer *symbolizer) {
  cf_await_isolated(&symbolizer->copy, TIMEOUT_MS);
  cf_release_isolated(&symbolizer->copy);
}

struct cf_frame_source *cf_symbolize(struct cf_arena *arena, const struct cf_profile *profile,
                                     struct cf_symbolizer *started,
                                     const struct cf_stack_frame *frames, size_t frame_count) {
  struct cf_frame_source *symbols = CF_NEW(arena, struct cf_frame_source, frame_count);
  if (!frame_count)
    return symbols;
  struct cf_symbolizer fresh = {.frame_capacity = frame_count};
  bool can_use_started = started && started->copy.result && frame_count <= started->frame_capacity;
  struct cf_symbolizer *symbolizer = can_use_started ? started : &fresh;
  /* Nothing may run out of memory between the start and the release. */
  char *answers = CF_NEW(arena, char, answer_bytes(symbolizer));
  if (!can_use_started)
    start(&fresh, profile, NULL);
  struct exchange *exchange = symbolizer->copy.result;
  if (!exchange)
    return symbols;
  exchange->frame_count = frame_count;
  memcpy(exchange->frames, frames, frame_count * sizeof *frames);
  if (cf_await_isolated(&symbolizer->copy, TIMEOUT_MS))
    memccpy(answers, answers_of(exchange, symbolizer), '\0', answer_bytes(symbolizer));
  cf_release_isolated(&symbolizer->copy);

  for (size_t i = 0; i < symbolizer->warm_up_count; i++)
    take_symbol(arena, &answers);
  for (size_t i = 0; i < frame_count; i++)
    symbols[i] = take_symbol(arena, &answers);
  return symbols;
}
