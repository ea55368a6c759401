#include "pins/pins.h"

#include "pins/flow/flow.h"
#include "pins/order/order.h"
#include "pins/program/pin_set.h"

/* Many pins share one text. `copies` has room for all. */
static const char *copy_once(struct cf_arena *arena, struct cf_program *program,
                             struct cf_map *indices, const char **copies, const char *text) {
  uint32_t count = (uint32_t)indices->count;
  uint32_t *index = cf_map_entry(program->arena, indices, (uintptr_t)text);
  if (*index == CF_MAP_ABSENT) {
    *index = count;
    copies[count] = cf_arena_string(arena, text);
  }
  return copies[*index];
}

struct cf_found_pins cf_find_pins(struct cf_arena *arena, const struct cf_facts *units,
                                  uint32_t unit_count) {
  struct cf_arena scratch = cf_arena_scratch(arena);
  struct cf_program *program = cf_program_link(&scratch, units, unit_count);
  cf_add_declared_pins(program);
  cf_add_flow_pins(program);
  cf_add_order_pins(program);

  uint32_t count = program->pin_count;
  struct cf_found_pin *pins = CF_NEW(arena, struct cf_found_pin, count);
  struct cf_map indices = {0};
  const char **copies = CF_NEW(&scratch, const char *, 3 * (size_t)count);
  for (uint32_t i = 0; i < count; i++) {
    pins[i] = program->pins[i];
    struct cf_cause *cause = &pins[i].cause;
    cause->reason = copy_once(arena, program, &indices, copies, cause->reason);
    cause->file = copy_once(arena, program, &indices, copies, cause->file);
    if (cause->unseen_callee)
      cause->unseen_callee = copy_once(arena, program, &indices, copies, cause->unseen_callee);
  }
  cf_arena_release(&scratch);
  return (struct cf_found_pins){pins, count};
}
