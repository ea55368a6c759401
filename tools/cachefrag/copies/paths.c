#include "cachefrag/copies/paths.h"

#include "support/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

bool cf_lies_in(const char *folder, const char *path) {
  size_t length = strlen(folder);
  return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/');
}

const char *cf_real_path(struct cf_arena *arena, const char *path) {
  return path ? realpath(path, CF_NEW(arena, char, PATH_MAX)) : NULL;
}

void cf_add_path_move(struct cf_arena *arena, struct cf_path_moves *moves, const char *from,
                      const char *to) {
  CF_APPEND(arena, moves->items, moves->count, (struct cf_path_move){from, to});
}

static const char *before_any_of(const char *bytes, const char *text, const char *position) {
  while (position > text && strchr(bytes, position[-1]))
    position--;
  return position;
}

static bool follows(const char *text, const char *position, const char *part) {
  size_t length = strlen(part);
  return (size_t)(position - text) >= length && strncmp(position - length, part, length) == 0;
}

/* Rules that install put such a variable, which is mostly empty, before whole paths. */
static bool follows_staging_variable(const char *text, const char *slash) {
  const char *end = before_any_of("\"'\\)}", text, slash);
  return follows(text, end, "DESTDIR") || follows(text, end, "INSTALL_ROOT");
}

/* The slash of /src starts a path in `-I"/src"`, and not in `/usr/src` or `"$top"/src`. */
static bool starts_path(const char *text, const char *slash) {
  const char *start = before_any_of("\"'\\", text, slash);
  const char *flag = start;
  while (flag > text && isalpha((unsigned char)flag[-1]))
    flag--;
  if (flag > text && flag[-1] == '-')
    start = before_any_of("-\"'\\", text, flag);
  return start == text || strchr(" \t\r\n=:;,([{<>|&@`", start[-1]) ||
         follows_staging_variable(text, slash) || follows(text, slash, "://") ||
         follows(text, slash, ":///") || follows(text, slash, "#!");
}

static bool continues_name(char byte) {
  return isalnum((unsigned char)byte) || (unsigned char)byte >= 0x80 ||
         (byte && strchr("_-.+~", byte));
}

/* Returns where the path ends in the text, or null if it is not there. */
static const char *end_of_match(const char *text, const char *path) {
  for (; *path; path++, text++) {
    if ((*text == '\\' || *text == '$') && text[1] == *path && !isalnum((unsigned char)*path))
      text++;
    if (*text != *path)
      return NULL;
  }
  return continues_name(*text) ? NULL : text;
}

/* The same for a folder. `/src/../data` does not lie in /src, but `/src/../src` does. */
static const char *end_of_folder(const char *text, const char *folder) {
  const char *end = end_of_match(text, folder);
  for (const char *parent; end && (parent = end_of_match(end, "/.."));)
    end = end_of_match(parent, strrchr(folder, '/'));
  return end;
}

const char *cf_move_paths(struct cf_arena *arena, const struct cf_path_moves *moves,
                          const char *text) {
  struct cf_text moved = {.arena = arena};
  const char *done = text;
  for (const char *slash = strchr(text, '/'); slash; slash = strchr(slash + 1, '/')) {
    if (slash < done || !starts_path(text, slash))
      continue;
    for (size_t i = 0; i < moves->count && done <= slash; i++) {
      const char *end = end_of_folder(slash, moves->items[i].from);
      if (end) {
        cf_text_printf(&moved, "%.*s%s", (int)(slash - done), done, moves->items[i].to);
        done = end;
      }
    }
  }
  if (done == text)
    return text;
  cf_text_append(&moved, done, strlen(done));
  return moved.bytes;
}
