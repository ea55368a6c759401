#include "ccache.h"

#include "support/numbers.h"
#include "system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* When ccache has nothing to cache it becomes the compiler, and so is not the parent. */
bool cf_is_run_by_ccache(struct cf_arena *arena) {
  char *parent = cf_program_path(arena, cf_format(arena, "%d", getppid()));
  return parent && strcmp(basename(parent), "ccache") == 0;
}

/* Errors in the sources are left to the run of Clang that follows. */
static void append_verbatim_sources(struct cf_text *text, const char *clang,
                                    const struct cf_arguments *command) {
  int ends[2];
  pid_t child = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0)
    cf_driver_fail("cannot start %s: %s", clang, strerror(errno));
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    struct cf_arguments verbatim = *command;
    CF_ADD_ARGUMENTS(&verbatim, "-frewrite-includes", "-o", "-");
    cf_execute(clang, &verbatim);
  }
  close(ends[1]);
  if (!cf_append_descriptor(text, ends[0]))
    cf_driver_fail("cannot read the output of %s: %s", clang, strerror(errno));
  close(ends[0]);
  waitpid(child, NULL, 0);
}

void cf_add_ccache_key(struct cf_arguments *command, const char *clang,
                       const struct cf_request *request, uint64_t plugin_hash) {
  char directory[PATH_MAX];
  if (!getcwd(directory, sizeof directory))
    cf_driver_fail("cannot name the working directory: %s", strerror(errno));
  struct cf_text inputs = {.arena = command->arena};
  cf_text_printf(&inputs, "%" PRIx64 " %s\n", plugin_hash, directory);
  for (size_t i = 0; i < request->ignore_lists.count; i++)
    cf_append_file(&inputs, request->ignore_lists.items[i]);
  append_verbatim_sources(&inputs, clang, command);

  /* The key poses as the name of a source file. Since ccache cannot open that file, it also gives
   * up its direct mode, in which it would answer without running us. */
  struct cf_text header = {.arena = command->arena};
  cf_text_printf(&header, "#line 1 \"cachefrag-key-%016" PRIx64 "\"\n",
                 cf_hash_bytes(inputs.bytes, inputs.size_bytes));
  CF_ADD_ARGUMENTS(command, "-include", cf_inherited_file(&header));
}
