#include "cachefrag/formats/sarif_location.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define ROOT_ID "SRCROOT"

static const char *uri_of(struct cf_arena *arena, const char *path) {
  struct cf_text uri = {.arena = arena};
  cf_text_printf(&uri, "%s", *path == '/' ? "file://" : "");
  for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
    if ((*byte <= SCHAR_MAX && isalnum(*byte)) || strchr("-._~/", *byte))
      cf_text_printf(&uri, "%c", *byte);
    else
      cf_text_printf(&uri, "%%%02X", *byte);
  return uri.bytes;
}

/* Code hosts match findings to files by their path in the repository, so a path is made relative to
 * the working directory where it can be. */
static const char *shortest_path(const struct cf_sarif_paths *paths, const char *file,
                                 const char *directory) {
  char real[PATH_MAX];
  if (realpath(*file == '/' ? file : cf_format(paths->arena, "%s/%s", directory, file), real))
    file = cf_report_path(paths->report, cf_format(paths->arena, "%s", real));
  if (paths->root && strncmp(file, paths->root, strlen(paths->root)) == 0)
    file += strlen(paths->root);
  while (strncmp(file, "./", 2) == 0)
    file += 1 + strspn(file + 1, "/");
  return file;
}

struct cf_sarif_paths cf_sarif_paths_make(struct cf_arena *arena, const struct cf_report *report) {
  struct cf_sarif_paths paths = {arena, report, NULL};
  char real[PATH_MAX];
  if (realpath(".", real))
    paths.root = cf_format(arena, "%s/", strcmp(real, "/") == 0 ? "" : real);
  return paths;
}

json_t *cf_sarif_base_uris(const struct cf_sarif_paths *paths) {
  /* After a prefix was stripped, only the reader knows where the paths start. */
  bool is_known = paths->root && !paths->report->options.strip_path_prefix;
  return json_pack("{s{ss* s{ss}}}", ROOT_ID, "uri",
                   is_known ? uri_of(paths->arena, paths->root) : NULL, "description", "text",
                   "The root of the sources");
}

json_t *cf_sarif_location(const struct cf_sarif_paths *paths, const json_t *place,
                          const char *directory) {
  const char *file = json_string_value(json_object_get(place, "file"));
  if (!file || !*file)
    return NULL;
  const char *own_directory = json_string_value(json_object_get(place, "directory"));
  file = shortest_path(paths, file, own_directory ? own_directory : directory);
  json_int_t line = json_integer_value(json_object_get(place, "line"));
  return json_pack("{s{s{ss ss*} so*}}", "physicalLocation", "artifactLocation", "uri",
                   uri_of(paths->arena, file), "uriBaseId", *file == '/' ? NULL : ROOT_ID, "region",
                   line ? json_pack("{sI}", "startLine", line) : NULL);
}
