#include "analysis/result/pins.h"

#include "support/numbers.h"
#include "support/shell.h"
#include "support/sort.h"
#include "support/text.h"

enum { MAX_UNPINNED_PLACES = 6 };

bool cf_pin_is_liftable(const struct cf_pin *pin) {
  return strcmp(pin->reason, CF_PINNED_BY_HAND) != 0;
}

uint32_t cf_pin_strength(const struct cf_pin *pin) {
  if (pin->kind == CF_PIN_SIZE)
    return 0;
  return pin->kind == CF_PIN_ORDER ? 1 : 2 + (pin->last - pin->first);
}

struct cf_struct *cf_without_liftable_pins(struct cf_arena *arena, const struct cf_struct *record) {
  struct cf_struct *copy = CF_NEW(arena, struct cf_struct, 1);
  *copy = *record;
  copy->pins = NULL;
  copy->pin_count = 0;
  for (uint32_t i = 0; i < record->pin_count; i++)
    if (!cf_pin_is_liftable(&record->pins[i]))
      CF_APPEND(arena, copy->pins, copy->pin_count, record->pins[i]);
  return copy;
}

/* Where a closing " (FILE:LINE)" starts, or else the reason's length. */
static size_t bytes_before_place(const char *reason) {
  size_t size_bytes = strlen(reason);
  const char *colon = strrchr(reason, ':');
  size_t digit_count = colon ? strspn(colon + 1, "0123456789") : 0;
  if (!digit_count || strcmp(colon + 1 + digit_count, ")") != 0)
    return size_bytes;
  for (const char *at = strstr(reason, " ("); at; at = strstr(at + 1, " ("))
    size_bytes = (size_t)(at - reason);
  return size_bytes;
}

/* Says whether the key was absent. */
static bool add_to_set(struct cf_arena *arena, struct cf_map *set, uint64_t key) {
  uint32_t *entry = cf_map_entry(arena, set, key);
  bool was_absent = *entry == CF_MAP_ABSENT;
  *entry = 0;
  return was_absent;
}

static uint64_t hash_place(const struct cf_place *place) {
  return cf_mix(cf_hash_text(place->file) + place->line);
}

static int strongest_first(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_pin *a = ((const struct cf_pin_group *)left)->pin;
  const struct cf_pin *b = ((const struct cf_pin_group *)right)->pin;
  if (cf_pin_strength(a) != cf_pin_strength(b))
    return CF_COMPARE(cf_pin_strength(b), cf_pin_strength(a));
  return CF_COMPARE(a->is_doubt, b->is_doubt);
}

struct cf_pin_group *cf_group_pins(struct cf_arena *arena, const struct cf_pin *pins,
                                   uint32_t pin_count, uint32_t *group_count) {
  struct cf_pin_group *groups = CF_NEW(arena, struct cf_pin_group, pin_count);
  struct cf_map groups_by_reason = {0};
  struct cf_map places = {0};
  *group_count = 0;
  for (uint32_t i = 0; i < pin_count; i++) {
    const struct cf_pin *pin = &pins[i];
    uint64_t key = cf_hash_bytes(pin->reason, bytes_before_place(pin->reason)) + pin->is_doubt;
    uint32_t *index = cf_map_entry(arena, &groups_by_reason, key);
    if (*index == CF_MAP_ABSENT)
      *index = (*group_count)++;
    struct cf_pin_group *group = &groups[*index];
    if (!group->pin || cf_pin_strength(pin) > cf_pin_strength(group->pin))
      group->pin = pin;
    group->pin_count++;
    group->place_count += add_to_set(arena, &places, key ^ hash_place(&pin->place));
  }
  cf_sort(arena, groups, *group_count, sizeof *groups, strongest_first, NULL);
  return groups;
}

const char *cf_describe_pin_group(struct cf_arena *arena, const struct cf_pin_group *group,
                                  const char *reason, const char *place) {
  struct cf_text text = {.arena = arena};
  size_t words_bytes = bytes_before_place(reason);
  cf_text_append(&text, reason, words_bytes);
  if (reason[words_bytes]) {
    const char *inner_place = reason + words_bytes + strlen(" (");
    cf_text_printf(&text, " at %.*s", (int)(strlen(inner_place) - strlen(")")), inner_place);
  }
  uint32_t other_count = group->place_count - 1;
  if (*place && other_count)
    cf_text_printf(&text, " (%s and %u more place%s)", place, other_count,
                   other_count == 1 ? "" : "s");
  else if (*place)
    cf_text_printf(&text, " (%s)", place);
  return text.bytes;
}

static void add_unpin_option(struct cf_text *text, const char *value) {
  cf_text_printf(text, "%s--unpin=%s", text->size_bytes ? " " : "",
                 cf_shell_word(text->arena, value));
}

const char *cf_unpin_options(struct cf_arena *arena, const struct cf_struct *record,
                             const struct cf_pin *pins, uint32_t pin_count) {
  struct cf_text text = {.arena = arena};
  struct cf_map places = {0};
  bool has_unknown_place = false;
  for (uint32_t i = 0; i < pin_count && places.count <= MAX_UNPINNED_PLACES; i++) {
    const struct cf_place *place = &pins[i].place;
    has_unknown_place |= !*place->file;
    if (add_to_set(arena, &places, hash_place(place)))
      add_unpin_option(&text, cf_format(arena, "%s:%u", place->file, place->line));
  }
  if (pin_count && !has_unknown_place && places.count <= MAX_UNPINNED_PLACES)
    return text.bytes;
  /* With its file, so that structs of the same name keep their pins. */
  const char *slash = strrchr(record->place.file, '/');
  text.size_bytes = 0;
  add_unpin_option(&text,
                   cf_format(arena, "%s:%s", slash ? slash + 1 : record->place.file, record->name));
  return text.bytes;
}
