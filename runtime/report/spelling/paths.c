#include "report/spelling/paths.h"

#include "support/text.h"

#include <string.h>

/* No option's value starts with it. */
enum { ANCHOR = '\001' };

const char *cf_tidy_path(struct cf_arena *arena, const char *path) {
  char *tidy = CF_NEW(arena, char, strlen(path) + 2);
  size_t size_bytes = 0;
  if (*path == '/')
    tidy[size_bytes++] = '/';
  size_t fixed_bytes = size_bytes; /* the root or the leading `../`, which no `..` undoes */
  for (const char *next = path; *next; next += strspn(next, "/")) {
    size_t name_bytes = strcspn(next, "/");
    bool goes_up = name_bytes == 2 && strncmp(next, "..", 2) == 0;
    if (goes_up && size_bytes > fixed_bytes) {
      for (size_bytes--; size_bytes > fixed_bytes && tidy[size_bytes - 1] != '/';)
        size_bytes--;
    } else if (goes_up ? *path != '/' : name_bytes > (size_t)(*next == '.')) {
      memcpy(tidy + size_bytes, next, name_bytes);
      size_bytes += name_bytes;
      tidy[size_bytes++] = '/';
      fixed_bytes = goes_up ? size_bytes : fixed_bytes;
    }
    next += name_bytes;
  }
  tidy[size_bytes > 1 ? size_bytes - 1 : size_bytes] = '\0';
  return tidy;
}

/* Cuts `folder` back until it holds `file` too, unless only `/` would be left. */
static void widen(struct cf_arena *arena, char *folder, const char *file) {
  if (*file != '/')
    return;
  file = cf_tidy_path(arena, file);
  size_t shared_bytes = 0;
  for (size_t i = 0; folder[i] && folder[i] == file[i]; i++)
    shared_bytes = folder[i] == '/' ? i + 1 : shared_bytes;
  if (shared_bytes > 1)
    folder[shared_bytes] = '\0';
}

const char *cf_project_folder(struct cf_arena *arena, const struct cf_profile *profile) {
  const struct cf_unit *busiest = NULL;
  for (uint32_t i = 0; i < profile->unit_count; i++)
    if (!busiest || profile->units[i].use_count > busiest->use_count)
      busiest = &profile->units[i];
  if (!busiest)
    return NULL;
  bool is_absolute = *busiest->main_file == '/';
  const char *start =
      is_absolute ? cf_format(arena, "%s/..", busiest->main_file) : busiest->directory;
  char *folder = cf_format(arena, "%s/", cf_tidy_path(arena, start));
  if (*folder != '/' || folder[1] == '/' || !folder[1])
    return NULL;
  for (uint32_t i = 0; is_absolute && i < profile->unit_count; i++) {
    widen(arena, folder, profile->units[i].main_file);
    widen(arena, folder, cf_format(arena, "%s/file", profile->units[i].directory));
  }
  for (uint32_t i = 0; is_absolute && i < profile->struct_count; i++)
    if (!(profile->structs[i].flags & CF_STRUCT_SYSTEM))
      widen(arena, folder, profile->structs[i].place.file);
  return folder;
}

bool cf_all_paths_start_at(struct cf_arena *arena, const struct cf_profile *profile,
                           const char *folder) {
  for (uint32_t i = 0; i < profile->unit_count; i++) {
    const struct cf_unit *unit = &profile->units[i];
    if (unit->use_count && *unit->main_file != '/' &&
        strcmp(cf_format(arena, "%s/", cf_tidy_path(arena, unit->directory)), folder) != 0)
      return false;
  }
  return true;
}

const char *cf_anchored_prefix(struct cf_arena *arena, const char *folder) {
  return cf_format(arena, "%c%s", ANCHOR, folder);
}

const char *cf_path_after(const char *prefix, const char *path) {
  const char *found = prefix && *prefix ? strstr(path, prefix) : NULL;
  return found ? found + strlen(prefix) : path;
}

/* A build folder often lies beside the sources, so a path may go up by one folder. */
static const char *relative_path(struct cf_arena *arena, const char *folder, const char *path) {
  if (strncmp(path, folder, strlen(folder)) == 0)
    return path + strlen(folder);
  const char *parent =
      cf_format(arena, "%s/", cf_tidy_path(arena, cf_format(arena, "%s..", folder)));
  bool is_beside = strncmp(path, parent, strlen(parent)) == 0;
  return is_beside ? cf_format(arena, "../%s", path + strlen(parent)) : path;
}

const char *cf_short_path(struct cf_arena *arena, const char *prefix, const char *path) {
  if (prefix && *prefix == ANCHOR)
    return relative_path(arena, prefix + 1, cf_tidy_path(arena, path));
  /* The user may have copied the prefix from a tidy path or from an untidy one. */
  const char *rest = cf_path_after(prefix, path);
  return rest == path ? cf_path_after(prefix, cf_tidy_path(arena, path))
                      : cf_tidy_path(arena, rest);
}

const char *cf_with_short_path(struct cf_arena *arena, const char *prefix, const char *reason) {
  const char *colon = strrchr(reason, ':');
  size_t digit_count = colon ? strspn(colon + 1, "0123456789") : 0;
  const char *file = NULL;
  for (const char *at = strstr(reason, " ("); at; at = strstr(at + 1, " ("))
    file = at + strlen(" (");
  if (!file || !digit_count || strcmp(colon + 1 + digit_count, ")") != 0)
    return reason;
  const char *path = cf_format(arena, "%.*s", (int)(colon - file), file);
  return cf_format(arena, "%.*s%s%s", (int)(file - reason), reason,
                   cf_short_path(arena, prefix, path), colon);
}
