#include "pins/flow/flow.h"

#include "pins/flow/members.h"
#include "pins/flow/numbers.h"
#include "pins/flow/object_uses.h"
#include "pins/flow/objects.h"
#include "pins/flow/overlays.h"
#include "pins/flow/slots.h"
#include "support/numbers.h"
#include "support/sort.h"

/* Origins that compare equal are traced as one group. */
static int by_traced_value(const void *left, const void *right, const void *context) {
  (void)context;
  const struct cf_use *a = *(const struct cf_use *const *)left;
  const struct cf_use *b = *(const struct cf_use *const *)right;
  if (a->type != b->type)
    return CF_COMPARE(a->type->index, b->type->index);
  return a->member != b->member ? CF_COMPARE(a->member, b->member)
                                : CF_COMPARE(a->offset_bytes, b->offset_bytes);
}

static struct cf_trace_state first_state(const struct cf_use *origin) {
  bool is_view = origin->fact == CF_FACT_VIEW;
  bool is_indirect = origin->flags & CF_ADDRESS_INDIRECT;
  enum cf_position beside = is_view ? CF_AT_FIXED_DISTANCE : CF_AT_END;
  return (struct cf_trace_state){.position = origin->flags & CF_ADDRESS_PAST ? beside : CF_AT_START,
                                 .is_backward = is_view,
                                 .is_indirect = is_indirect,
                                 .seeks_stores = is_indirect};
}

static void trace_all(struct cf_flow_evidence *evidence, const struct cf_use *uses,
                      uint32_t use_count, enum cf_fact_kind fact,
                      const struct cf_trace_rules *rules) {
  struct cf_arena *arena = evidence->program->arena;
  const struct cf_use **origins = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < use_count; i++)
    if (uses[i].fact == fact &&
        (fact == CF_FACT_BYTES ? cf_is_erased_text(evidence->graph, &uses[i])
                               : !(uses[i].flags & CF_ADDRESS_HOLDER)))
      CF_APPEND(arena, origins, count, &uses[i]);
  cf_sort(arena, (void *)origins, count, sizeof(const struct cf_use *), by_traced_value, NULL);
  struct cf_tracer tracer = {.graph = evidence->graph, .rules = rules, .owner = evidence};
  for (uint32_t first = 0, i = 0; first < count; first = i) {
    cf_trace_new_group(&tracer);
    for (; i < count && !by_traced_value((void *)&origins[first], (void *)&origins[i], NULL); i++)
      cf_trace_from(&tracer, origins[i], origins[i]->node, first_state(origins[i]));
    if (rules->end_group)
      rules->end_group(&tracer);
  }
  cf_tracer_release(&tracer);
}

void cf_add_flow_pins(struct cf_program *program) {
  struct cf_graph *graph = cf_build_graph(program);
  struct cf_flow_evidence evidence = {
      .graph = graph,
      .program = program,
      .types = CF_NEW(program->arena, struct cf_type_evidence, program->type_count)};
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_SIZE, &cf_number_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_OFFSET, &cf_number_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_BYTES, &cf_slot_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_ADDRESS, &cf_slot_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_MEMBER_ADDRESS, &cf_slot_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_ADDRESS, &cf_object_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_VIEW, &cf_object_rules);
  trace_all(&evidence, graph->uses, graph->use_count, CF_FACT_MEMBER_ADDRESS, &cf_member_rules);
  trace_all(&evidence, evidence.located_members, evidence.located_member_count,
            CF_FACT_MEMBER_ADDRESS, &cf_member_rules);
  cf_pin_freed_first_members(&evidence);
  cf_pin_filled_bases(&evidence);
  cf_pin_overlays(&evidence);
}
