/* The program as a graph: a node for each value, an edge wherever one value is made from another,
 * and on each node a list of the uses that could make a layout matter. */
#ifndef CF_PINS_FLOW_GRAPH_H
#define CF_PINS_FLOW_GRAPH_H

#include "pins/program/program.h"

/* Index 0 of each of the graph's arrays stands for none, and ends a list. */
struct cf_node {
  uint32_t first_out, first_in, first_use;
  uint32_t function;
  uint32_t parameter; /* counted from 1 */
  bool is_result;
  bool is_slot; /* a field or a global: all objects and all calls share it */
  bool is_length;
  bool holds_a_size, holds_an_offset; /* of any struct */
  /* Of a slot or a result: the one kind of struct, and of member, whose address it holds; or 0, or
   * several. */
  uint64_t structs, members;
  bool holds_text;    /* or other plain bytes */
  bool holds_objects; /* and not only pointers to arrays of pointers */
  uint8_t slot_flags; /* cf_slot_flag */
};

enum { CF_EDGE_ARGUMENT = CF_FLOW_KIND_COUNT, CF_EDGE_RESULT };

struct cf_edge {
  uint32_t from, to, next_out, next_in;
  uint32_t kind;   /* cf_flow_kind, or one of the two above */
  uint32_t detail; /* the call, or the node of a move's distance */
  int64_t bytes;   /* a shift's distance, or the size of a move's elements */
  /* A shift's elements, if its distance is written as a number; a move's constant step; or 0. */
  uint32_t written_bytes;
  bool is_sum;
  bool may_go_back; /* of a move by `detail` */
};

/* A row that stands on a node. */
struct cf_use {
  enum cf_fact_kind fact;
  enum cf_use_of_bytes bytes_use;
  uint32_t node, next;
  uint32_t function;
  uint32_t flags; /* cf_address_flag or cf_bytes_flag */
  const struct cf_type *type;
  const char *user; /* such as "fwrite" */
  const char *file;
  uint32_t line;
  uint32_t length_node, scalar_hash;
  uint32_t call;         /* where unseen code is the user */
  uint32_t member;       /* of an offset */
  uint64_t length_bytes; /* constant; for an address, the size that is passed with it */
  uint64_t loop_bound;
  uint64_t offset_bytes, size_bytes, run_begin_bytes, run_end_bytes; /* of a member's address */
  bool gets_own_type; /* of a view: an address of its own type reaches it */
  const struct cf_type *last_from_shared_slot; /* of a view: the latest type to reach it that way */
};

#define CF_SEVERAL_KINDS UINT64_MAX

static inline uint64_t cf_kind_of_address(const struct cf_use *address) {
  return address->offset_bytes << 32 | (address->type->index + 1);
}

struct cf_function {
  uint32_t result;
  uint32_t *parameters; /* the last takes the variadic arguments */
  uint32_t parameter_count;
  bool has_callers;
};

struct cf_call {
  uint32_t symbol, result;
  uint32_t *arguments;
  uint32_t argument_count;
  struct cf_cause place;
};

struct cf_graph {
  struct cf_program *program;
  struct cf_node *nodes;
  struct cf_edge *edges;
  struct cf_use *uses;
  struct cf_function *functions;
  struct cf_call *calls;
  uint32_t node_count, edge_count, use_count, function_count, call_count;
};

/* Also adds the pins of type_rules.h, since it needs to know what is handed to unseen code. */
struct cf_graph *cf_build_graph(struct cf_program *program);

#endif
