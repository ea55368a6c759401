#include "cachefrag/formats/json_proposals.h"

#include "report/proposal_text.h"

static json_t *field_names(struct cf_arena *arena, const struct cf_struct *record,
                           const uint32_t *fields, uint32_t count) {
  json_t *names = json_array();
  for (uint32_t i = 0; i < count; i++)
    json_array_append_new(names, cf_json_text(arena, record->fields[fields[i]].name));
  return names;
}

static void append_fields_of(struct cf_arena *arena, json_t *names, const struct cf_struct *record,
                             uint32_t member) {
  struct cf_field_range range = cf_fields_of_members(record, member, member);
  for (uint32_t i = range.first; i < range.end; i++)
    json_array_append_new(names, cf_json_text(arena, record->fields[i].name));
}

static json_t *member_names(struct cf_arena *arena, const struct cf_struct *record,
                            const uint32_t *members, uint32_t count) {
  json_t *names = json_array();
  for (uint32_t i = 0; i < count; i++)
    append_fields_of(arena, names, record, members[i]);
  return names;
}

static json_t *order_json(struct cf_arena *arena, const struct cf_struct *record,
                          const struct cf_suggestion *order) {
  json_t *names = json_array();
  for (uint32_t i = 0; i < record->member_count; i++)
    append_fields_of(arena, names, record, order->placements[i].member);
  return json_pack("{so so}", "size", cf_json_count(order->size_bytes), "order", names);
}

static json_t *trim_json(struct cf_arena *arena, const struct cf_struct *record,
                         const struct cf_trim *trim) {
  return json_pack(
      "{s{so so so}}", "trim", "size", cf_json_count(trim->size_bytes), "unread_fields",
      field_names(arena, record, trim->unread_fields, trim->unread_field_count), "narrowed_fields",
      field_names(arena, record, trim->narrowed_fields, trim->narrowed_field_count));
}

static json_t *split_json(struct cf_arena *arena, const struct cf_struct *record,
                          const struct cf_split_plan *split) {
  return json_pack(
      "{so so so so ss sb sb}", "hot_fields",
      member_names(arena, record, split->hot_members, split->hot_member_count), "cold_fields",
      member_names(arena, record, split->cold_members, split->cold_member_count), "size",
      cf_json_count(split->hot_bytes), "cold_size", cf_json_count(split->cold_bytes), "form",
      split->form == CF_SPLIT_ARRAY ? "array" : "single", "allocate_on_first_use",
      split->suits_first_use, "array_per_field", split->suits_array_per_field);
}

void cf_json_set_proposal(struct cf_arena *arena, json_t *item, const struct cf_profile *profile,
                          const struct cf_struct_analysis *entry,
                          const struct cf_finding *finding) {
  if (profile->census)
    json_object_set_new(item, "bytes_saving", json_integer(finding->bytes_saving));
  if (finding->is_array_pinned)
    json_object_set_new(item, "array_pinned", json_true());
  if (finding->padded_element_bytes)
    json_object_set_new(item, "padded_element_size", cf_json_count(finding->padded_element_bytes));
  if (!entry)
    return;
  if (finding->kind == CF_FINDING_SHRINK && finding->order)
    json_object_update_new(item, order_json(arena, entry->record, finding->order));
  if (finding->trim)
    json_object_update_new(item, trim_json(arena, entry->record, finding->trim));
  if (cf_split_of(finding))
    json_object_update_new(item, split_json(arena, entry->record, cf_split_of(finding)));
  if (finding->split_by_hand)
    json_object_set_new(item, "by_hand", json_true());
  if (finding->pool)
    json_object_update_new(item,
                           json_pack("{so so sb}", "size", cf_json_count(finding->pool->slot_bytes),
                                     "align", cf_json_count(finding->pool->align_bytes),
                                     "scattered", finding->pool->are_scattered));
  if (finding->align)
    json_object_update_new(item, json_pack("{so so sf}", "size",
                                           cf_json_count(finding->align->size_bytes), "align",
                                           cf_json_count(finding->align->align_bytes),
                                           "straddling_share", finding->align->straddling_share));
  if (finding->embed)
    json_object_update_new(
        item, json_pack("{so so}", "size", cf_json_count(finding->embed->size_bytes), "target",
                        cf_json_text(arena, profile->structs[finding->embed->target_index].name)));
}

void cf_json_set_outcome(struct cf_arena *arena, json_t *object, const struct cf_profile *profile,
                         const struct cf_struct_analysis *entry) {
  if (profile->census)
    json_object_set_new(object, "bytes_saving", json_integer(cf_bytes_saving(entry)));
  json_t *tried = json_array();
  for (int kind = 0; kind < CF_FINDING_KIND_COUNT; kind++)
    if (entry->attempts[kind].obstacle != CF_OBSTACLE_NONE)
      json_array_append_new(tried,
                            json_pack("{ss ss}", "kind", cf_finding_kind_name(kind), "reason",
                                      cf_obstacle_text(arena, &entry->attempts[kind])));
  json_object_set_new(object, "tried", tried);
}
