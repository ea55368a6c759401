#include "pins/flow/overlays.h"

#include "pins/flow/common_start.h"
#include "pins/program/pin_set.h"
#include "support/numbers.h"
#include "support/sort.h"

/* A free list's node has no use for more than two links, a size and a flag. */
enum { MAX_LINK_MEMBERS = 4 };

/* Hundreds of structs that start with one tag would otherwise give millions of pins. */
enum { MAX_LISTED_CAUSES = 100 };

/* Types that share their start, directly or through others, form a family. */
struct families {
  struct cf_flow_evidence *evidence;
  uint32_t *parents;               /* by type: a union-find forest */
  const struct cf_use **joined_at; /* by type: a conversion that made it one of the family */
  struct cf_map compared;          /* pairs of types, with the likeness */
  struct cf_map views;             /* all of the program's, by key_of_view */
};

static uint32_t family_of(const struct families *families, uint32_t type) {
  while (families->parents[type] != type)
    type = families->parents[type] = families->parents[families->parents[type]];
  return type;
}

/* Whether it holds little but pointers to its own kind, as what an allocator lays over dead
 * objects does. */
static bool is_link(const struct cf_type *type) {
  bool points_to_own_kind = false;
  for (uint32_t i = 0; i < type->member_count; i++) {
    const struct cf_type_member *member = &type->members[i];
    if (member->type || member->element_bits || member->kind == CF_VALUE_FLOATING)
      return false;
    points_to_own_kind |= member->type_hash == cf_hash_type_name(type->name);
  }
  return type->member_count <= MAX_LINK_MEMBERS &&
         (points_to_own_kind ||
          (type->member_count == 1 && type->members[0].kind == CF_VALUE_POINTER));
}

static void keep_both(struct cf_flow_evidence *evidence, const struct cf_meeting *meeting,
                      const struct cf_type *left, const struct cf_type *right, uint64_t bits,
                      const char *relation) {
  const struct cf_type *types[] = {left, right};
  for (int i = 0; i < 2; i++) {
    uint32_t *cause_count = &evidence->types[types[i]->index].overlay_cause_count;
    /* This one has no line, so that setting aside all the lines that are known does not lift it. */
    struct cf_cause cause = {.reason = "it is used as other structs in more places than are listed",
                             .file = ""};
    if (*cause_count < MAX_LISTED_CAUSES)
      cause = cf_traced_cause(evidence, meeting->origin, meeting->other, "%s %s", relation,
                              types[!i]->name);
    cause.is_doubt = meeting->state.trust != CF_TRUST_EXACT;
    uint32_t earlier_pin_count = evidence->program->pin_count;
    cf_keep_meaning(evidence->program, types[i], bits, types[!i], cause);
    *cause_count += evidence->program->pin_count != earlier_pin_count;
  }
}

/* Says whether they share any start. A union stands for each of its structs. */
static bool keep_common_start(struct cf_flow_evidence *evidence, const struct cf_meeting *meeting,
                              const struct cf_type *left, const struct cf_type *right,
                              enum cf_likeness likeness) {
  const struct cf_type *alternatives = left->flags & CF_TYPE_UNION ? left : right;
  if (alternatives->flags & CF_TYPE_UNION) {
    const struct cf_type *partner = alternatives == left ? right : left;
    bool shares = cf_embeds_at(alternatives, 0, partner);
    if (cf_embeds_at(partner, 0, alternatives)) {
      keep_both(evidence, meeting, left, right, alternatives->size_bits, "shares its start with");
      return true;
    }
    for (uint32_t i = 0; i < alternatives->member_count && !shares; i++)
      if (alternatives->members[i].type && !(partner->flags & CF_TYPE_UNION))
        keep_common_start(evidence, meeting, alternatives->members[i].type, partner,
                          CF_MAX(likeness, CF_SAME_KIND));
    return shares;
  }
  uint64_t bits = cf_common_start_bits(left, right, likeness);
  if (bits)
    keep_both(evidence, meeting, left, right, bits, "shares its start with");
  return bits != 0;
}

static void judge_link(struct cf_flow_evidence *evidence, const struct cf_meeting *meeting) {
  const struct cf_use *view = meeting->other;
  if (!is_link(meeting->type) || view->flags & (CF_ADDRESS_RENEWED | CF_ADDRESS_FRESH) ||
      view->function != meeting->origin->function)
    return;
  struct cf_cause cause = cf_traced_cause(evidence, view, NULL, CF_FREE_LIST_REASON);
  cause.is_doubt = true;
  cf_keep_front(evidence->program, view->type, meeting->type->size_bits, cause);
}

/* For an exact flow from an address to a view that no object of the view's own type reaches. */
static bool judge_conversion(struct cf_flow_evidence *evidence, const struct cf_meeting *meeting) {
  const struct cf_type *from = meeting->type;
  const struct cf_type *to = meeting->other->type;
  bool is_direct = meeting->other->function == meeting->origin->function;
  bool has_link = is_link(from) || is_link(to);
  bool starts_with_pointers = cf_scalar_from(from, 0).kind == CF_VALUE_POINTER &&
                              cf_scalar_from(to, 0).kind == CF_VALUE_POINTER;
  bool embeds = cf_embeds_at(from, 0, to) || cf_embeds_at(to, 0, from);
  if (has_link && !starts_with_pointers && !embeds) {
    judge_link(evidence, meeting);
    return false;
  }
  bool shares = keep_common_start(evidence, meeting, from, to, CF_SAME_SIZE);
  bool is_union = (from->flags | to->flags) & CF_TYPE_UNION;
  bool has_same_size = from->size_bits == to->size_bits;
  if (!embeds && !has_link && !is_union &&
      (is_direct ? !shares || has_same_size : has_same_size && !shares))
    keep_both(evidence, meeting, from, to, CF_MIN(from->size_bits, to->size_bits),
              "its bytes are used as those of");
  /* All sorts of dead objects go on one free list, which does not make them relatives. */
  return shares && (embeds || !has_link);
}

/* Of a view of that type, on the same node and in the same function. */
static uint64_t key_of_view(const struct cf_use *view, const struct cf_type *type) {
  return cf_mix(cf_node_and_type(view->node, type)) ^ view->function;
}

/* A view that objects of its own type reach is probably meant for those alone, as with a generic
 * container. Not so if the traced type never comes out as itself, if the same pointer is also taken
 * for that type, as after a look at a tag, or if the view is all of the traced type's start. */
static bool may_be_meant_for_others(const struct families *families,
                                    const struct cf_meeting *meeting) {
  const struct cf_flow_evidence *evidence = families->evidence;
  const struct cf_use *view = meeting->other;
  if (!view->gets_own_type ||
      (meeting->state.has_passed_slot && !evidence->types[meeting->type->index].comes_back))
    return true;
  if (cf_map_find(&families->views, key_of_view(view, meeting->type)) != CF_MAP_ABSENT)
    return true;
  const struct cf_type *base = view->type;
  uint64_t end_bits = base->member_count ? base->members[base->member_count - 1].offset_bits : 0;
  return !meeting->state.has_passed_slot || cf_embeds_at(meeting->type, 0, base) ||
         (base->member_count < meeting->type->member_count &&
          cf_common_start_bits(meeting->type, base, CF_SAME_NAME) > end_bits);
}

static bool is_between_starts(const struct cf_meeting *meeting) {
  struct cf_trace_state state = meeting->state;
  bool is_exact = state.trust == CF_TRUST_EXACT && state.position == CF_AT_START;
  return (state.position == CF_AT_START || state.position == CF_AT_OTHER_ELEMENT) &&
         !(meeting->other->flags & (CF_ADDRESS_HOLDER | CF_ADDRESS_PAST)) &&
         (is_exact || !state.in_allocator);
}

/* Whether the use is as a header, and all of that is how the record starts. Memory that was asked
 * for by the header's size holds no more than that. */
static bool is_header_of(const struct cf_use *use, const struct cf_type *record) {
  const struct cf_type *header = use->type;
  if (!header->member_count || header->size_bits >= record->size_bits ||
      use->flags & (CF_ADDRESS_FRESH | CF_ADDRESS_PAST) || record->flags & CF_TYPE_UNION)
    return false;
  return cf_embeds_at(record, 0, header) ||
         cf_common_start_bits(record, header, CF_SAME_NAME) >
             header->members[header->member_count - 1].offset_bits;
}

/* Records of several kinds may lie anywhere in one buffer, as a queue's commands or a heap's
 * objects do. Whoever walks it tells them apart by their header. Returns that, or null. */
static const struct cf_type *header_in_buffer(const struct cf_meeting *meeting) {
  if (meeting->state.trust > CF_TRUST_BUFFER || meeting->state.is_indirect ||
      meeting->other->flags & CF_ADDRESS_HOLDER || is_between_starts(meeting))
    return NULL;
  if (is_header_of(meeting->other, meeting->type))
    return meeting->other->type;
  return is_header_of(meeting->origin, meeting->other->type) ? meeting->type : NULL;
}

static void keep_header(struct cf_flow_evidence *evidence, struct cf_meeting meeting,
                        const struct cf_type *header) {
  meeting.state.trust = CF_TRUST_BUFFER;
  keep_both(evidence, &meeting, meeting.type, meeting.other->type, header->size_bits,
            "it lies in one buffer with, and starts like,");
}

bool cf_meeting_may_matter(const struct cf_meeting *meeting) {
  const struct cf_use *other = meeting->other;
  if (meeting->state.trust == CF_TRUST_EXACT || other->flags & CF_ADDRESS_HOLDER ||
      header_in_buffer(meeting))
    return true;
  return is_between_starts(meeting) &&
         ((meeting->type->flags | other->type->flags) & CF_TYPE_UNION ||
          cf_common_start_bits(meeting->type, other->type, CF_SAME_TYPE));
}

/* Says whether the two are of one family. */
static bool judge(struct families *families, const struct cf_meeting *meeting) {
  struct cf_flow_evidence *evidence = families->evidence;
  const struct cf_use *other = meeting->other;
  struct cf_trace_state state = meeting->state;
  bool is_exact = state.trust == CF_TRUST_EXACT && state.position == CF_AT_START;
  const struct cf_type *header = header_in_buffer(meeting);
  if (header)
    keep_header(evidence, *meeting, header);
  if (!is_between_starts(meeting))
    return false;
  if (state.is_copy && !state.is_indirect && other->fact == CF_FACT_ADDRESS) {
    if (is_exact)
      keep_both(evidence, meeting, meeting->type, other->type,
                CF_MIN(meeting->type->size_bits, other->type->size_bits),
                "its bytes are copied to or from those of");
    return false;
  }
  if ((meeting->type->flags | other->type->flags) & CF_TYPE_NAME_ONLY)
    return is_exact;
  bool is_from_address = meeting->origin->fact == CF_FACT_ADDRESS;
  bool is_cast = is_from_address && other->node == meeting->origin->node && !state.is_copy;
  if (is_exact && is_from_address && (!other->gets_own_type || is_cast))
    return judge_conversion(evidence, meeting);
  if (!is_from_address && (is_link(meeting->type) || is_link(other->type)))
    return false;
  if (!may_be_meant_for_others(families, meeting))
    return false;

  enum cf_likeness likeness = other->gets_own_type ? CF_SAME_NAME : CF_SAME_TYPE;
  uint64_t pair = (uint64_t)meeting->type->index << 33 | (uint64_t)other->type->index << 1;
  uint32_t *shares =
      cf_map_entry(evidence->program->arena, &families->compared, pair | other->gets_own_type);
  if (*shares == CF_MAP_ABSENT || (*shares && is_exact))
    *shares = keep_common_start(evidence, meeting, meeting->type, other->type, likeness);
  return *shares && is_exact;
}

static int by_family(const void *left, const void *right, const void *families) {
  return CF_COMPARE(family_of(families, *(const uint32_t *)left),
                    family_of(families, *(const uint32_t *)right));
}

static uint64_t bits_shared_by_relatives(const struct cf_flow_evidence *evidence,
                                         const struct cf_type *left, const struct cf_type *right) {
  if ((left->flags | right->flags) & CF_TYPE_UNION)
    return 0;
  bool is_only_a_view =
      !evidence->types[left->index].has_size || !evidence->types[right->index].has_size;
  return cf_common_start_bits(left, right, is_only_a_view ? CF_SAME_TYPE : CF_SAME_NAME);
}

/* An object that goes in as its base may come out as a sibling. */
static void compare_within_families(struct families *families) {
  struct cf_program *program = families->evidence->program;
  uint32_t *types = CF_NEW(program->arena, uint32_t, program->type_count);
  uint32_t count = 0;
  for (uint32_t i = 0; i < program->type_count; i++)
    if (families->joined_at[i])
      types[count++] = i;
  cf_sort(program->arena, types, count, sizeof *types, by_family, families);
  for (uint32_t i = 0; i < count; i++) {
    const struct cf_type *type = program->types[types[i]];
    const struct cf_type *closest = NULL;
    uint64_t most_bits = 0;
    for (int direction = -1; direction <= 1; direction += 2)
      for (uint32_t k = i + direction; k < count && !by_family(&types[i], &types[k], families);
           k += direction) {
        const struct cf_type *relative = program->types[types[k]];
        uint64_t bits = bits_shared_by_relatives(families->evidence, type, relative);
        if (bits > most_bits && !cf_embeds_at(relative, 0, type)) {
          most_bits = bits;
          closest = relative;
        }
      }
    if (!closest)
      continue;
    struct cf_cause cause = cf_traced_cause(families->evidence, families->joined_at[types[i]], NULL,
                                            "may be used as %s, which starts alike", closest->name);
    cause.is_doubt = true;
    cf_keep_meaning(program, type, most_bits, closest, cause);
  }
}

/* Says whether that is news. */
static bool pass_on_outside(struct cf_flow_evidence *evidence, const struct cf_meeting *meeting,
                            const struct cf_type *from, const struct cf_type *to) {
  const struct cf_type_evidence *source = &evidence->types[from->index];
  struct cf_type_evidence *target = &evidence->types[to->index];
  bool is_inside = meeting->other->flags & CF_ADDRESS_HOLDER;
  bool shares_start = meeting->state.position == CF_AT_START && !is_inside &&
                      !(meeting->other->flags & CF_ADDRESS_PAST);
  uint64_t bits = shares_start ? source->outside_bits : CF_ALL_BITS;
  bool is_covered = shares_start || source->block_is_outside ||
                    (is_inside && source->outside_bits >= from->size_bits);
  if (shares_start && !source->block_is_outside)
    bits = CF_MIN(bits, from->size_bits);
  if (!source->outside_bits || !is_covered || bits <= target->outside_bits)
    return false;
  target->outside_bits = bits;
  target->outside_cause = source->outside_cause;
  target->block_is_outside |= source->block_is_outside;
  struct cf_cause cause =
      cf_traced_cause(evidence, meeting->origin, NULL, "it shares memory with %s, and %s",
                      from->name, source->outside_cause.reason);
  cause.is_doubt = source->outside_cause.is_doubt;
  cf_keep_meaning(evidence->program, to, bits, NULL, cause);
  return true;
}

static bool shares_memory(const struct cf_meeting *meeting) {
  const struct cf_use *other = meeting->other;
  struct cf_trace_state state = meeting->state;
  bool is_inside = other->flags & CF_ADDRESS_HOLDER;
  return (is_inside || (state.trust == CF_TRUST_EXACT &&
                        !(state.in_allocator && state.position == CF_AT_START))) &&
         !state.is_indirect && (!other->gets_own_type || other->node == meeting->origin->node) &&
         !is_link(meeting->type) && !is_link(other->type);
}

static void spread_outside(struct cf_flow_evidence *evidence) {
  const struct cf_meeting **meetings = NULL;
  uint32_t count = 0;
  for (uint32_t i = 0; i < evidence->meeting_count; i++)
    if (shares_memory(&evidence->meetings[i]))
      CF_APPEND(evidence->program->arena, meetings, count, &evidence->meetings[i]);
  for (bool has_news = true; has_news;) {
    has_news = false;
    for (uint32_t i = 0; i < count; i++) {
      const struct cf_meeting *meeting = meetings[i];
      const struct cf_use *other = meeting->other;
      has_news |= pass_on_outside(evidence, meeting, other->type, meeting->type);
      if (!(other->flags & CF_ADDRESS_HOLDER))
        has_news |= pass_on_outside(evidence, meeting, meeting->type, other->type);
    }
  }
}

void cf_pin_overlays(struct cf_flow_evidence *evidence) {
  struct cf_program *program = evidence->program;
  struct families families = {
      .evidence = evidence,
      .parents = CF_NEW(program->arena, uint32_t, program->type_count),
      .joined_at = CF_NEW(program->arena, const struct cf_use *, program->type_count)};
  for (uint32_t i = 0; i < program->type_count; i++)
    families.parents[i] = i;
  const struct cf_graph *graph = evidence->graph;
  for (const struct cf_use *use = graph->uses; use < graph->uses + graph->use_count; use++)
    if (use->fact == CF_FACT_VIEW)
      *cf_map_entry(program->arena, &families.views, key_of_view(use, use->type)) = 0;
  for (uint32_t i = 0; i < evidence->meeting_count; i++) {
    const struct cf_meeting *meeting = &evidence->meetings[i];
    if (!judge(&families, meeting))
      continue;
    uint32_t left = meeting->type->index;
    uint32_t right = meeting->other->type->index;
    families.parents[family_of(&families, left)] = family_of(&families, right);
    if (!families.joined_at[left])
      families.joined_at[left] = meeting->origin;
    if (!families.joined_at[right])
      families.joined_at[right] = meeting->other;
  }
  compare_within_families(&families);
  spread_outside(evidence);
}
