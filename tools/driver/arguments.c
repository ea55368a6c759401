#include "arguments.h"

#include "system.h"

#include <errno.h>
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

static void expand(struct cf_arguments *arguments, const char *argument, int depth) {
  struct cf_text content = {.arena = arguments->arena};
  /* Clang knows what to say about a file that cannot be read. */
  if (argument[0] != '@' || !cf_append_file(&content, argument + 1)) {
    cf_arguments_add(arguments, argument);
    return;
  }
  if (depth == MAX_RESPONSE_FILE_DEPTH)
    cf_driver_fail("response file '%s' includes itself, or lies more than %d files deep",
                   argument + 1, MAX_RESPONSE_FILE_DEPTH);
  if (strlen(content.bytes) != content.size_bytes)
    cf_driver_fail("response file '%s' is not UTF-8 text", argument + 1);

  char *cursor = content.bytes;
  if (strncmp(cursor, byte_order_mark, strlen(byte_order_mark)) == 0)
    cursor += strlen(byte_order_mark);
  while (*cursor) {
    const char *word = take_word(&cursor);
    if (*word)
      expand(arguments, word, depth + 1);
  }
}

void cf_arguments_expand(struct cf_arguments *arguments, const char *argument) {
  expand(arguments, argument, 0);
}

static const char *as_response_file(const struct cf_arguments *arguments) {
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
  return cf_format(arguments->arena, "@%s", cf_inherited_file(&content));
}

void cf_execute(const char *program, const struct cf_arguments *arguments) {
  struct cf_arguments line = {.arena = arguments->arena};
  cf_arguments_add(&line, program);
  cf_arguments_add_all(&line, arguments);
  cf_arguments_add(&line, NULL);
  execv(program, (char *const *)line.items);
  if (errno == E2BIG)
    execl(program, program, as_response_file(arguments), (char *)NULL);
  cf_driver_fail("cannot run %s: %s", program, strerror(errno));
}
