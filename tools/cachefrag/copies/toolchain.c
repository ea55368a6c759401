#include "cachefrag/copies/toolchain.h"

#include "cachefrag/copies/copy.h"
#include "common/other_programs.h"
#include "support/numbers.h"
#include "support/shell.h"
#include "support/text.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

char **cf_move_environment(struct cf_arena *arena, const struct cf_path_moves *moves,
                           char *const *environment) {
  char **moved = NULL;
  size_t count = 0;
  for (; *environment; environment++)
    CF_APPEND(arena, moved, count, (char *)cf_move_paths(arena, moves, *environment));
  CF_APPEND(arena, moved, count, NULL);
  return moved;
}

static bool sets(const char *entry, const char *name) {
  return strncmp(entry, name, strlen(name)) == 0 && entry[strlen(name)] == '=';
}

char **cf_with_variable(struct cf_arena *arena, char *const *environment, const char *name,
                        const char *value) {
  char **copy = NULL;
  size_t count = 0;
  for (; *environment; environment++)
    if (!sets(*environment, name))
      CF_APPEND(arena, copy, count, *environment);
  CF_APPEND(arena, copy, count, cf_format(arena, "%s=%s", name, value));
  CF_APPEND(arena, copy, count, NULL);
  return copy;
}

const char *cf_variable(char *const *environment, const char *name) {
  for (; *environment; environment++)
    if (sets(*environment, name))
      return *environment + strlen(name) + 1;
  return "";
}

/* Of a value such as "ccache gcc -std=c11": the last word before the flags. */
static const char *compiler_in(struct cf_arena *arena, const char *value) {
  const char *compiler = "";
  for (char *rest = cf_arena_string(arena, value); rest && *rest != '-';) {
    const char *word = strsep(&rest, " \t");
    compiler = *word ? word : compiler;
  }
  return compiler;
}

/* Such as gcc, clang++-19 or x86_64-linux-gnu-g++, but not a cross-compiler. */
static bool is_usual_compiler(const char *name, const char *machine) {
  static const char *const stems[] = {"cc", "gcc", "clang", "c++", "g++", "clang++"};
  static const char system[] = "-linux-gnu-";
  if (strncmp(name, machine, strlen(machine)) == 0 && strstr(name, system))
    name = strstr(name, system) + strlen(system);
  size_t length = strcspn(name, "-");
  if (name[length] && name[length + 1 + strspn(name + length + 1, "0123456789.")])
    return false;
  for (size_t i = 0; i < CF_LENGTH(stems); i++)
    if (strlen(stems[i]) == length && strncmp(name, stems[i], length) == 0)
      return true;
  return false;
}

struct writer {
  struct cf_arena *arena;
  struct cf_toolchain *toolchain;
  const char *folder, *flags;
  const char *cc, *cxx;
  struct utsname system;
  struct cf_text new_path; /* the stand-ins' folders, each with a colon */
  uint32_t folder_count;
};

static const char *script_for(const struct writer *writer, const char *compiler) {
  struct cf_arena *arena = writer->arena;
  /* With the old PATH, since the compiler may itself be a stand-in that searches for the next. */
  if (writer->flags)
    return cf_format(arena, "#!/bin/sh\nPATH=%s exec %s \"$@\" %s\n",
                     cf_shell_quoted(arena, cf_variable(writer->toolchain->environment, "PATH")),
                     cf_shell_quoted(arena, compiler), writer->flags);
  const char *name = basename(compiler);
  bool is_cxx = strstr(name, "++") || (strcmp(name, basename(writer->cxx)) == 0 &&
                                       strcmp(name, basename(writer->cc)) != 0);
  const char *driver = cf_installed_path(arena, is_cxx ? "bin/cachefrag-c++" : "bin/cachefrag-cc");
  return cf_format(arena, "#!/bin/sh\nexec %s %s \"$@\"\n",
                   cf_shell_quoted(arena, cf_installed_path(arena, "lib/cachefrag/instrument")),
                   cf_shell_quoted(arena, driver));
}

static bool add_stand_in(struct writer *writer, const char *folder, const char *compiler) {
  if (access(compiler, X_OK) != 0)
    return true;
  if (mkdir(folder, S_IRWXU) == 0)
    cf_text_printf(&writer->new_path, "%s:", folder);
  else if (errno != EEXIST)
    return false;
  const char *path = cf_format(writer->arena, "%s/%s", folder, basename(compiler));
  cf_add_path_move(writer->arena, &writer->toolchain->moves, compiler, path);
  return cf_write_new_file(path, script_for(writer, compiler), S_IRWXU);
}

/* Compilers in different folders may share a name, so their stand-ins stay apart too. */
static const char *next_folder(struct writer *writer) {
  return cf_format(writer->arena, "%s/%u", writer->folder, writer->folder_count++);
}

static bool add_stand_ins_for(struct writer *writer, const char *searched) {
  DIR *listing = searched[0] == '/' ? opendir(searched) : NULL;
  if (!listing)
    return true;
  const char *folder = next_folder(writer);
  bool is_written = true;
  for (const struct dirent *entry; is_written && (entry = readdir(listing));) {
    const char *name = entry->d_name;
    if (is_usual_compiler(name, writer->system.machine) || strcmp(name, writer->cc) == 0 ||
        strcmp(name, writer->cxx) == 0)
      is_written = add_stand_in(writer, folder, cf_format(writer->arena, "%s/%s", searched, name));
  }
  closedir(listing);
  return is_written;
}

bool cf_add_stand_ins(struct cf_arena *arena, struct cf_toolchain *toolchain, const char *folder,
                      const char *flags) {
  char **environment = toolchain->environment;
  struct writer writer = {.arena = arena,
                          .toolchain = toolchain,
                          .folder = folder,
                          .flags = flags,
                          .cc = compiler_in(arena, cf_variable(environment, "CC")),
                          .cxx = compiler_in(arena, cf_variable(environment, "CXX")),
                          .new_path = {.arena = arena}};
  if (uname(&writer.system) != 0 || mkdir(folder, S_IRWXU) != 0)
    return false;
  const char *path = cf_variable(environment, "PATH");
  for (char *rest = cf_arena_string(arena, path); rest;)
    if (!add_stand_ins_for(&writer, strsep(&rest, ":")))
      return false;
  if ((writer.cc[0] == '/' && !add_stand_in(&writer, next_folder(&writer), writer.cc)) ||
      (writer.cxx[0] == '/' && !add_stand_in(&writer, next_folder(&writer), writer.cxx)))
    return false;

  cf_text_printf(&writer.new_path, "%s", path);
  environment = cf_move_environment(arena, &toolchain->moves, environment);
  environment = cf_with_variable(arena, environment, "PATH", writer.new_path.bytes);
  /* ccache cannot see what a stand-in adds. */
  toolchain->environment = cf_with_variable(arena, environment, "CCACHE_DISABLE", "1");
  return true;
}
