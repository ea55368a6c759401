#include "analysis/layout/resizing.h"

#include "analysis/layout/layout.h"
#include "analysis/layout/thresholds.h"
#include "support/numbers.h"

static uint32_t first_member_of_type(const struct cf_struct *holder, uint64_t type_id) {
  for (uint32_t i = 0; i < holder->member_count; i++)
    if (holder->members[i].type_id == type_id)
      return i;
  return CF_NONE;
}

static const struct cf_pin *pin_against_resizing(const struct cf_struct *holder, uint32_t member) {
  for (uint32_t i = 0; i < holder->pin_count; i++) {
    const struct cf_pin *pin = &holder->pins[i];
    if (pin->kind == CF_PIN_SIZE ||
        (pin->kind != CF_PIN_ORDER && CF_MAX(pin->first, pin->last) >= member))
      return pin;
  }
  return NULL;
}

bool cf_pins_allow_resizing_member(const struct cf_struct *holder, uint32_t member) {
  return !pin_against_resizing(holder, member);
}

static uint64_t new_member_bits(const struct cf_profile *profile,
                                const struct cf_resizing *resizing,
                                const struct cf_member *member) {
  for (uint32_t i = 0; member->type_id && i < resizing->count; i++) {
    const struct cf_struct *inner = &profile->structs[resizing->structs[i].struct_index];
    if (inner->id != member->type_id || !inner->size_bytes || !member->size_bits)
      continue;
    /* A base's bits leave out its tail padding. */
    uint64_t element_count = CF_MAX(member->size_bits / 8 / inner->size_bytes, 1);
    return element_count * resizing->structs[i].size_bytes * 8;
  }
  return member->size_bits;
}

static uint64_t new_size_bytes(const struct cf_profile *profile, const struct cf_resizing *resizing,
                               const struct cf_struct *holder) {
  if (!cf_layout_is_predictable(holder))
    return holder->size_bytes;
  uint64_t end_bits = 0;
  for (uint32_t i = 0; i < holder->member_count; i++) {
    struct cf_member member = holder->members[i];
    member.size_bits = new_member_bits(profile, resizing, &member);
    member.flags &= member.size_bits ? ~(uint32_t)CF_MEMBER_BASE : UINT32_MAX;
    end_bits = CF_MAX(end_bits, cf_member_offset_bits(&member, end_bits) + member.size_bits);
  }
  return cf_round_up((end_bits + 7) / 8, holder->align_bytes);
}

static void set_size(struct cf_arena *arena, struct cf_resizing *resizing,
                     struct cf_resized_struct resized) {
  for (uint32_t i = 0; i < resizing->count; i++)
    if (resizing->structs[i].struct_index == resized.struct_index) {
      resizing->structs[i].size_bytes = i ? resized.size_bytes : resizing->structs[0].size_bytes;
      return;
    }
  CF_APPEND(arena, resizing->structs, resizing->count, resized);
}

struct cf_resizing cf_resize(struct cf_arena *arena, const struct cf_profile *profile,
                             const struct cf_nesting *nestings, uint32_t struct_index,
                             uint64_t size_bytes) {
  struct cf_resizing resizing = {.is_allowed = true};
  set_size(arena, &resizing, (struct cf_resized_struct){struct_index, size_bytes});
  for (uint32_t i = 0; i < resizing.count && resizing.is_allowed; i++) {
    uint32_t inner = resizing.structs[i].struct_index;
    for (uint32_t index = 0; nestings[inner].is_embedded && index < profile->struct_count;
         index++) {
      const struct cf_struct *holder = &profile->structs[index];
      uint32_t member = first_member_of_type(holder, profile->structs[inner].id);
      if (member == CF_NONE)
        continue;
      /* A system header's struct can hold the user's only as a template, which suits any size. */
      resizing.holder = holder;
      resizing.pin = holder->flags & CF_STRUCT_SYSTEM ? NULL : pin_against_resizing(holder, member);
      resizing.is_allowed = resizing.count < MAX_HOLDERS && !resizing.pin;
      if (!resizing.is_allowed)
        break;
      set_size(arena, &resizing,
               (struct cf_resized_struct){index, new_size_bytes(profile, &resizing, holder)});
    }
  }
  return resizing;
}
