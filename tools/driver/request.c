#include "request.h"

#include "clang_options.h"
#include "support/text.h"
#include "system.h"

#include <libgen.h>
#include <string.h>
#include <unistd.h>

struct parser {
  struct cf_request request;
  const char *language; /* of the latest -x; null if file names decide */
  const char *foreign_width, *triple;
  bool has_linker_input;
  bool stops_before_link;
  bool changes_flags; /* Clang is not to see some flag as it was given */
  /* A stack, with the top in bit 0: whether the linker takes libraries from archives. */
  unsigned linker_states;
};

static bool equals(const char *a, const char *b) { return strcmp(a, b) == 0; }

/* What follows the prefix, or null if the text starts otherwise. */
static const char *after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static struct cf_arguments split_at_commas(struct cf_arena *arena, const char *list) {
  struct cf_arguments items = {.arena = arena};
  for (char *rest = cf_arena_string(arena, list); rest;)
    cf_arguments_add(&items, strsep(&rest, ","));
  return items;
}

/* Passes on a flag such as -fsanitize=address,cachefrag without our name, and returns whether the
 * list covers cachefrag. */
static bool pass_other_sanitizers(struct cf_request *request, const char *flag) {
  struct cf_arena *arena = request->for_clang.arena;
  const char *list = strchr(flag, '=') + 1;
  struct cf_arguments names = split_at_commas(arena, list);
  struct cf_text others = {.arena = arena};
  bool covered = false;
  for (size_t i = 0; i < names.count; i++) {
    bool is_ours = equals(names.items[i], "cachefrag");
    covered = covered || is_ours || equals(names.items[i], "all");
    if (!is_ours)
      cf_text_printf(&others, ",%s", names.items[i]);
  }
  if (others.size_bytes)
    cf_arguments_add(&request->for_clang,
                     cf_format(arena, "%.*s%s", (int)(list - flag), flag, others.bytes + 1));
  return covered;
}

/* Returns false for any flag that Clang can take as it is. */
static bool take_own_flag(struct cf_request *request, const char *flag) {
  if (equals(flag, "-fno-sanitize-cachefrag-sampling"))
    request->counts_only = true;
  else if (equals(flag, "-fsanitize-cachefrag-sampling"))
    request->counts_only = false;
  else if (after(flag, "-fsanitize="))
    request->instruments |= pass_other_sanitizers(request, flag);
  else if (after(flag, "-fno-sanitize="))
    request->instruments &= !pass_other_sanitizers(request, flag);
  else if (after(flag, "-fsanitize-recover=") || after(flag, "-fno-sanitize-recover=") ||
           after(flag, "-fsanitize-trap=") || after(flag, "-fno-sanitize-trap="))
    pass_other_sanitizers(request, flag);
  else
    return false;
  return true;
}

/* The file that the flag names as an ignore list, or null. */
static const char *ignore_list_of(const char *flag) {
  const char *path = after(flag, "-fsanitize-ignorelist=");
  return path ? path : after(flag, "-fsanitize-blacklist=");
}

static void note_ignore_list(struct cf_request *request, const char *flag) {
  const char *path = ignore_list_of(flag);
  if (path)
    cf_arguments_add(&request->ignore_lists, path);
  else if (equals(flag, "-fno-sanitize-ignorelist") || equals(flag, "-fno-sanitize-blacklist"))
    request->ignore_lists = (struct cf_arguments){.arena = request->ignore_lists.arena};
}

static void note_link_mode(struct cf_request *request, const char *flag) {
  if (equals(flag, "-shared") || equals(flag, "--shared"))
    request->is_shared = true;
  else if (equals(flag, "-static") || equals(flag, "--static") || equals(flag, "-static-pie"))
    request->is_static = true;
  else if (equals(flag, "-static-libsan"))
    request->embeds_runtime = true;
  else if (equals(flag, "-shared-libsan") || equals(flag, "-shared-libasan"))
    request->embeds_runtime = false;
  else if (equals(flag, "-nostdlib") || equals(flag, "-nodefaultlibs") || equals(flag, "-nolibc"))
    request->omits_libc = true;
}

/* The value of an option that has a short and a long name, in any of its four spellings. */
static const char *value_of(const char *short_name, const char *long_name, const char *flag,
                            const char *next) {
  if (equals(flag, short_name) || equals(flag, long_name))
    return next;
  const char *rest = after(flag, long_name);
  return rest && *rest == '=' ? rest + 1 : after(flag, short_name);
}

static void note_target(struct parser *parser, const char *flag, const char *next) {
  const char *triple = value_of("-target", "--target", flag, next);
  if (triple)
    parser->triple = triple;
  else if (equals(flag, "-m16") || equals(flag, "-m32") || equals(flag, "-mx32"))
    parser->foreign_width = flag;
  else if (equals(flag, "-m64"))
    parser->foreign_width = NULL;
}

static void note_linker_state(struct parser *parser, const char *option) {
  if (cf_linker_option_is_static(option))
    parser->linker_states |= 1;
  else if (cf_linker_option_is_dynamic(option))
    parser->linker_states &= ~1U;
  else if (equals(option, "--push-state"))
    parser->linker_states = parser->linker_states << 1 | (parser->linker_states & 1);
  else if (equals(option, "--pop-state"))
    parser->linker_states >>= 1;
}

/* Where the C library comes from its archive, so must the runtime. */
static void note_libc(struct parser *parser) {
  parser->request.is_static |= (parser->linker_states & 1) && !parser->request.is_shared;
}

static void note_linker_options(struct parser *parser, const char *flag, const char *next) {
  const char *list = equals(flag, "-Xlinker") ? next : after(flag, "-Wl,");
  parser->has_linker_input |= list || after(flag, "-l");
  if (equals(flag, "-lc")) {
    parser->request.names_libc = true;
    note_libc(parser);
  }
  if (!list)
    return;
  struct cf_arguments options = split_at_commas(parser->request.for_clang.arena, list);
  for (size_t i = 0; i < options.count; i++) {
    parser->stops_before_link |= cf_linker_option_is_partial(options.items[i]);
    note_linker_state(parser, options.items[i]);
  }
}

/* `next` is the argument that belongs to the option, if there is one. */
static void take_option(struct parser *parser, const char *flag, const char *next) {
  struct cf_request *request = &parser->request;
  request->has_other_sanitizer |=
      after(flag, "-fsanitize=") && !equals(flag, "-fsanitize=cachefrag");
  if (take_own_flag(request, flag)) {
    parser->changes_flags |= strstr(flag, "cachefrag") != NULL;
    return;
  }
  CF_ADD_ARGUMENTS(&request->for_clang, flag, next);

  const char *language = value_of("-x", "--language", flag, next);
  if (language)
    parser->language = equals(language, "none") ? NULL : language;
  request->preprocesses_only |= equals(flag, "-E");
  parser->stops_before_link |= cf_option_stops_before_link(flag);
  note_ignore_list(request, flag);
  note_link_mode(request, flag);
  note_target(parser, flag, next);
  note_linker_options(parser, flag, next);
}

static bool is_option(const char *argument) { return argument[0] == '-' && argument[1]; }

static void take_input(struct parser *parser, const char *path) {
  struct cf_arguments *for_clang = &parser->request.for_clang;
  cf_arguments_add(for_clang, is_option(path) ? cf_format(for_clang->arena, "./%s", path) : path);
  parser->has_linker_input |= *path && !cf_input_is_header(path, parser->language);
}

static void take_arguments(struct parser *parser, const struct cf_arguments *arguments) {
  /* `--` is dropped, because the runtime is named after the user's inputs. */
  bool options_ended = false;
  for (size_t i = 0; i < arguments->count; i++) {
    const char *argument = arguments->items[i];
    if (options_ended || !is_option(argument)) {
      take_input(parser, argument);
    } else if (equals(argument, "--")) {
      options_ended = true;
    } else if (!cf_option_takes_next(argument)) {
      take_option(parser, argument, NULL);
    } else if (i + 1 < arguments->count) {
      take_option(parser, argument, arguments->items[++i]);
    } else {
      /* Clang has to see that the value is missing, so nothing may follow. */
      cf_arguments_add(&parser->request.for_clang, argument);
      parser->stops_before_link = true;
    }
  }
}

/* Clang looks for a bare name in the user's folder, in the system's, and then beside itself. */
static const char *find_configuration(const struct cf_arguments *line, const char *name,
                                      const char *clang) {
  if (strchr(name, '/'))
    return name;
  const char *folders[] = {NULL, NULL, dirname(cf_arena_string(line->arena, clang))};
  for (size_t i = 0; i < line->count; i++)
    if (after(line->items[i], "--config-user-dir="))
      folders[0] = strchr(line->items[i], '=') + 1;
    else if (after(line->items[i], "--config-system-dir="))
      folders[1] = strchr(line->items[i], '=') + 1;
  for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
    const char *path = folders[i] ? cf_format(line->arena, "%s/%s", folders[i], name) : "";
    if (access(path, R_OK) == 0)
      return path;
  }
  return "";
}

/* Returns what Clang is to read instead, which is a copy if the file holds flags of ours. */
static const char *take_configuration(struct parser *parser, const struct cf_arguments *line,
                                      const char *name, const char *clang) {
  struct cf_arguments words = {.arena = line->arena};
  if (!cf_arguments_add_configuration(&words, find_configuration(line, name, clang)))
    return name;
  parser->changes_flags = false;
  take_arguments(parser, &words);
  struct cf_arguments rest = parser->request.for_clang;
  parser->request.for_clang = (struct cf_arguments){.arena = line->arena};
  return parser->changes_flags ? cf_arguments_as_file(&rest) : name;
}

/* Their flags count as if they came before the whole command line, which this returns. */
static struct cf_arguments
take_configurations(struct parser *parser, const struct cf_arguments *given, const char *clang) {
  struct cf_arguments line = {.arena = given->arena};
  cf_arguments_add_all(&line, given);
  for (size_t i = 0; i < line.count && !equals(line.items[i], "--"); i++) {
    const char *flag = line.items[i];
    const char *name = after(flag, "--config=");
    if (name)
      line.items[i] =
          cf_format(line.arena, "--config=%s", take_configuration(parser, given, name, clang));
    else if (cf_option_takes_next(flag) && ++i < line.count && equals(flag, "--config"))
      line.items[i] = take_configuration(parser, given, line.items[i], clang);
  }
  return line;
}

/* Clang checks each ignore list, even where it has no use for it, and stumbles on such a mark. */
static void hide_lists_with_byte_order_mark(struct cf_arguments *for_clang) {
  size_t kept_count = 0;
  for (size_t i = 0; i < for_clang->count; i++) {
    const char *path = ignore_list_of(for_clang->items[i]);
    struct cf_text content = {.arena = for_clang->arena};
    if (!path || !cf_append_file(&content, path) || !cf_has_byte_order_mark(content.bytes))
      for_clang->items[kept_count++] = for_clang->items[i];
  }
  for_clang->count = kept_count;
}

struct cf_request cf_request_parse(const struct cf_arguments *arguments, const char *clang) {
  struct parser parser = {.request = {.for_clang = {.arena = arguments->arena},
                                      .ignore_lists = {.arena = arguments->arena}}};
  struct cf_arguments line = take_configurations(&parser, arguments, clang);
  take_arguments(&parser, &line);
  if (!parser.request.omits_libc)
    note_libc(&parser);
  if (parser.request.instruments && !parser.request.has_other_sanitizer)
    hide_lists_with_byte_order_mark(&parser.request.for_clang);
  parser.request.links = parser.has_linker_input && !parser.stops_before_link;
  parser.request.runtime_folder = parser.triple ? cf_runtime_folder_for(parser.triple) : "";
  parser.request.foreign_target =
      parser.request.runtime_folder ? parser.foreign_width : parser.triple;
  return parser.request;
}
