/* What the traces have found so far, for the traces and rules that come after them. */
#ifndef CF_PINS_FLOW_EVIDENCE_H
#define CF_PINS_FLOW_EVIDENCE_H

#include "pins/flow/wide_area.h"

/* Two types that are used for the same memory, or for one block of it. */
struct cf_meeting {
  const struct cf_type *type; /* the traced one */
  const struct cf_use *origin;
  const struct cf_use *other; /* a view, or an address that the trace met */
  struct cf_trace_state state;
};

struct cf_type_evidence {
  bool has_size;         /* some sizeof names it, so it is more than a view of others */
  bool size_is_a_length; /* of bytes that are examined, or leave the program */
  bool has_spare_room;   /* more than its size is allocated for it */
  bool has_offset;       /* some offsetof names it, as container_of does */
  bool gets_own_room;    /* in some buffer, as an element or from an allocator */
  const struct cf_use *examined_from; /* the latest origin whose copy was examined in a buffer */
  uint32_t whole_pin_count, overlay_cause_count;
  const struct cf_use *freed_at;  /* where the trace to some `free` began, or null */
  const struct cf_use *filled_at; /* likewise to a memset or memcpy of its size */
  bool comes_back;                /* as its own type, from a slot */
  /* How many of its first bits have a meaning by their place, as in a file or a hash, and why. */
  uint64_t outside_bits;
  bool block_is_outside; /* so is all that lies behind it in the same memory */
  struct cf_cause outside_cause;
};

struct cf_flow_evidence {
  struct cf_graph *graph;
  struct cf_program *program;
  struct cf_type_evidence *types; /* by index */
  /* By node and type. A size's value is 1 if it only ever comes as part of a sum. An offset's is
   * its member, or CF_SEVERAL_MEMBERS. */
  struct cf_map sizes, offsets;
  struct cf_map embedded_offsets; /* likewise, but by the type of the member that is measured */
  struct cf_meeting *meetings;
  struct cf_use *located_members; /* addresses that were made by adding an offsetof */
  uint32_t meeting_count, located_member_count;
  /* By what changes the way of a trace: whether it starts at a view, and size_is_a_length. */
  struct cf_wide_area wide_areas[2][2];
};

enum { CF_SEVERAL_MEMBERS = INT32_MAX };

/* After a reorder the link would overwrite another field, which the next user may count on. */
#define CF_FREE_LIST_REASON "it is taken off a free list without being cleared"

static inline uint64_t cf_node_and_type(uint32_t node, const struct cf_type *type) {
  return (uint64_t)node << 32 | type->index;
}

bool cf_holds_size(const struct cf_flow_evidence *evidence, uint32_t node,
                   const struct cf_type *type);

/* The size itself or a multiple of it, and not only a sum that it is part of. */
bool cf_holds_plain_size(const struct cf_flow_evidence *evidence, uint32_t node,
                         const struct cf_type *type);

bool cf_holds_offset(const struct cf_flow_evidence *evidence, uint32_t node,
                     const struct cf_type *type);

bool cf_call_is_given_size(const struct cf_flow_evidence *evidence, uint32_t call,
                           const struct cf_type *type);

/* At the place where a trace began. Where `use` stands on another line, the reason names it. */
__attribute__((format(printf, 4, 5))) struct cf_cause
cf_traced_cause(const struct cf_flow_evidence *evidence, const struct cf_use *origin,
                const struct cf_use *use, const char *format, ...);

#endif
