#include "arguments.h"

#include "system.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_RESPONSE_FILE_DEPTH = 100 };

static const char blanks[] = " \t\r\n";
static const char byte_order_mark[] = "\xef\xbb\xbf";

void cf_arguments_add(struct cf_arguments *arguments, const char *argument) {
  CF_APPEND(arguments->arena, arguments->items, arguments->count, argument);
}

void cf_arguments_add_until_null(struct cf_arguments *arguments, const char *const *items) {
  for (; *items; items++)
    cf_arguments_add(arguments, *items);
}

void cf_arguments_add_all(struct cf_arguments *arguments, const struct cf_arguments *more) {
  for (size_t i = 0; i < more->count; i++)
    cf_arguments_add(arguments, more->items[i]);
}

/* Unquotes in place the word at `*cursor`, and moves past it. As in Clang, a backslash escapes the
 * next character inside either kind of quotes too. */
static char *take_word(char **cursor) {
  char *word = *cursor;
  char *from = word;
  char *to = word;
  char quote = 0;
  for (; *from && (quote || !strchr(blanks, *from)); from++) {
    if (*from == '\\' && from[1])
      *to++ = *++from;
    else if (*from == quote)
      quote = 0;
    else if (!quote && (*from == '"' || *from == '\''))
      quote = *from;
    else
      *to++ = *from;
  }
  *cursor = *from ? from + 1 : from;
  *to = 0;
  return word;
}

/* Drops the lines that begin with #, and joins one that ends in a backslash to the next. */
static void tidy_configuration(char *text) {
  char *to = text;
  bool starts_line = true;
  for (const char *from = text; *from;) {
    if (starts_line && from[strspn(from, " \t")] == '#') {
      from += strcspn(from, "\n");
      starts_line = false;
    } else if (strncmp(from, "\\\n", 2) == 0 || strncmp(from, "\\\r\n", 3) == 0) {
      from = strchr(from, '\n') + 1;
      starts_line = false;
    } else {
      if (*from == '\\' && from[1])
        *to++ = *from++;
      starts_line = *from == '\n';
      *to++ = *from++;
    }
  }
  *to = 0;
}

struct cf_arguments cf_arguments_split(struct cf_arena *arena, char *text, bool is_configuration) {
  struct cf_arguments words = {.arena = arena};
  if (cf_has_byte_order_mark(text))
    text += strlen(byte_order_mark);
  if (is_configuration)
    tidy_configuration(text);
  while (*text) {
    const char *word = take_word(&text);
    if (*word)
      cf_arguments_add(&words, word);
  }
  return words;
}

bool cf_has_byte_order_mark(const char *text) {
  return strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0;
}

/* In a configuration file, <CFGDIR> is the file's folder, at which the name of an @FILE starts. */
static const char *in_folder(struct cf_arena *arena, const char *word, const char *folder) {
  static const char placeholder[] = "<CFGDIR>";
  struct cf_text text = {.arena = arena};
  for (const char *at; (at = strstr(word, placeholder)); word = at + strlen(placeholder))
    cf_text_printf(&text, "%.*s%s", (int)(at - word), word, folder);
  cf_text_printf(&text, "%s", word);
  bool is_relative = text.bytes[0] == '@' && text.bytes[1] != '/';
  return is_relative ? cf_format(arena, "@%s/%s", folder, text.bytes + 1) : text.bytes;
}

static bool add_file(struct cf_arguments *arguments, const char *path, bool is_configuration,
                     int depth) {
  struct cf_arena *arena = arguments->arena;
  struct cf_text content = {.arena = arena};
  if (!cf_append_file(&content, path))
    return false;
  if (depth == MAX_RESPONSE_FILE_DEPTH)
    cf_driver_fail("response file '%s' includes itself, or lies more than %d files deep", path,
                   MAX_RESPONSE_FILE_DEPTH);
  if (strlen(content.bytes) != content.size_bytes)
    cf_driver_fail("response file '%s' is not UTF-8 text", path);

  const char *folder = is_configuration ? realpath(dirname(cf_arena_string(arena, path)),
                                                   CF_NEW(arena, char, PATH_MAX))
                                        : NULL;
  struct cf_arguments words = cf_arguments_split(arena, content.bytes, is_configuration);
  for (size_t i = 0; i < words.count; i++) {
    const char *word = folder ? in_folder(arena, words.items[i], folder) : words.items[i];
    if (word[0] != '@' || !add_file(arguments, word + 1, is_configuration, depth + 1))
      cf_arguments_add(arguments, word);
  }
  return true;
}

/* Clang knows what to say about a file that cannot be read. */
void cf_arguments_expand(struct cf_arguments *arguments, const char *argument) {
  if (argument[0] != '@' || !add_file(arguments, argument + 1, false, 0))
    cf_arguments_add(arguments, argument);
}

bool cf_arguments_add_configuration(struct cf_arguments *arguments, const char *path) {
  return add_file(arguments, path, true, 0);
}

const char *cf_arguments_as_file(const struct cf_arguments *arguments) {
  struct cf_text content = {.arena = arguments->arena};
  for (size_t i = 0; i < arguments->count; i++) {
    cf_text_append(&content, "\"", 1);
    for (const char *character = arguments->items[i]; *character; character++) {
      if (*character == '"' || *character == '\\')
        cf_text_append(&content, "\\", 1);
      cf_text_append(&content, character, 1);
    }
    cf_text_append(&content, "\"\n", 2);
  }
  return cf_inherited_file(&content);
}

void cf_execute(const char *program, const struct cf_arguments *arguments) {
  struct cf_arguments line = {.arena = arguments->arena};
  cf_arguments_add(&line, program);
  cf_arguments_add_all(&line, arguments);
  cf_arguments_add(&line, NULL);
  execv(program, (char *const *)line.items);
  if (errno == E2BIG)
    execl(program, program, cf_format(line.arena, "@%s", cf_arguments_as_file(arguments)),
          (char *)NULL);
  cf_driver_fail("cannot run %s: %s", program, strerror(errno));
}
