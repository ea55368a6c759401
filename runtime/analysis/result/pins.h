/* Pins as a user meets them: which may be set aside, and how to sum up many in a few lines. A
 * struct may have hundreds, since one that others imply still holds when those are set aside. */
#ifndef CF_ANALYSIS_RESULT_PINS_H
#define CF_ANALYSIS_RESULT_PINS_H

#include "profile/profile.h"

/* Whether the user may set it aside. That is so for all but those from CACHEFRAG_PINNED. */
bool cf_pin_is_liftable(const struct cf_pin *pin);

/* Grows with how much the pin forbids. It only serves to compare pins. */
uint32_t cf_pin_strength(const struct cf_pin *pin);

/* A copy of the struct that has only the pins that nothing lifts. */
struct cf_struct *cf_without_liftable_pins(struct cf_arena *arena, const struct cf_struct *record);

/* The pins that give one reason, whatever place that reason ends in. */
struct cf_pin_group {
  const struct cf_pin *pin; /* the first of the strongest */
  uint32_t pin_count, place_count;
};

/* Strongest first, and doubts after certain pins of their strength. */
struct cf_pin_group *cf_group_pins(struct cf_arena *arena, const struct cf_pin *pins,
                                   uint32_t pin_count, uint32_t *group_count);

/* "its bytes pass through fwrite at io.c:9 (main.c:4 and 2 more places)". The caller words the
 * reason and the place of the group's pin; the place may be empty. */
const char *cf_describe_pin_group(struct cf_arena *arena, const struct cf_pin_group *group,
                                  const char *reason, const char *place);

/* The options that set these pins of the struct aside, quoted for a shell: one --unpin for each
 * place, or one for the whole struct where the places are many. */
const char *cf_unpin_options(struct cf_arena *arena, const struct cf_struct *record,
                             const struct cf_pin *pins, uint32_t pin_count);

#endif
