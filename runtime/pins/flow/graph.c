#include "pins/flow/graph.h"

#include "pins/flow/type_rules.h"
#include "support/numbers.h"

/* Larger distances mean nothing, and this keeps sums of them in bits from overflowing. */
#define MAX_BYTES (UINT64_C(1) << 56)

/* One of the bodies that a call of a symbol may run. */
struct definition {
  uint32_t function, next;
};

struct builder {
  struct cf_graph *graph;
  struct cf_arena *arena;
  const struct cf_cause *handovers;
  const struct cf_program_unit *unit;
  uint64_t unit_key;
  struct cf_map nodes; /* by unit_key and the unit's own number */
  struct cf_map slots; /* by key */
  struct definition *definitions;
  uint32_t definition_count;
  uint32_t *first_definition; /* by symbol */
  bool *has_body;             /* likewise */
  uint32_t function;          /* whose body is being read */
  bool is_repeat;             /* that body was read in another unit */
};

static uint32_t new_node(struct builder *builder) {
  struct cf_graph *graph = builder->graph;
  CF_APPEND(builder->arena, graph->nodes, graph->node_count,
            (struct cf_node){.function = builder->function});
  return graph->node_count - 1;
}

static uint32_t *node_entry(struct builder *builder, uint64_t number) {
  return cf_map_entry(builder->arena, &builder->nodes, builder->unit_key | (uint32_t)number);
}

static uint32_t node_of(struct builder *builder, uint64_t number) {
  if (number == 0)
    return 0;
  uint32_t *node = node_entry(builder, number);
  if (*node == CF_MAP_ABSENT)
    *node = new_node(builder);
  return *node;
}

static void add_edge(struct builder *builder, struct cf_edge edge) {
  struct cf_graph *graph = builder->graph;
  if (!edge.from || !edge.to)
    return;
  edge.next_out = graph->nodes[edge.from].first_out;
  edge.next_in = graph->nodes[edge.to].first_in;
  graph->nodes[edge.from].first_out = graph->nodes[edge.to].first_in = graph->edge_count;
  CF_APPEND(builder->arena, graph->edges, graph->edge_count, edge);
}

static void add_use(struct builder *builder, struct cf_use use) {
  struct cf_graph *graph = builder->graph;
  if (!use.node)
    return;
  use.next = graph->nodes[use.node].first_use;
  graph->nodes[use.node].first_use = graph->use_count;
  CF_APPEND(builder->arena, graph->uses, graph->use_count, use);
}

static struct cf_use unseen_use(uint32_t node, const char *user, struct cf_cause place) {
  return (struct cf_use){.fact = CF_FACT_BYTES,
                         .bytes_use = CF_BYTES_UNSEEN,
                         .node = node,
                         .user = user,
                         .file = place.file,
                         .line = place.line};
}

static void read_slot(struct builder *builder, const uint64_t *operands) {
  uint32_t local = CF_MAP_ABSENT;
  uint32_t *node =
      operands[1] ? cf_map_entry(builder->arena, &builder->slots, operands[1]) : &local;
  if (*node == CF_MAP_ABSENT) {
    *node = new_node(builder);
    /* Code that is handed a struct may follow the untyped pointers in it. */
    const struct cf_type *owner = cf_unit_type(builder->unit, operands[3]);
    const struct cf_cause *handover = owner ? &builder->handovers[owner->index] : NULL;
    if (handover && handover->reason)
      add_use(builder, unseen_use(*node, handover->reason, *handover));
  }
  builder->graph->nodes[*node].is_slot = true;
  builder->graph->nodes[*node].slot_flags |= (uint8_t)operands[2];
  *node_entry(builder, operands[0]) = *node;
}

static void start_function(struct builder *builder, const uint64_t *operands) {
  struct cf_graph *graph = builder->graph;
  builder->function = graph->function_count;
  uint32_t count = operands[1] ? (uint32_t)CF_MIN(operands[2], CF_MAX_OPERANDS) + 1 : 0;
  struct cf_function function = {node_of(builder, operands[1]),
                                 CF_NEW(builder->arena, uint32_t, count), count,
                                 operands[3] & CF_FUNCTION_INDIRECT};
  graph->nodes[function.result].is_result = true;
  for (uint32_t i = 0; i < count; i++) {
    function.parameters[i] = node_of(builder, operands[1] + 1 + i);
    graph->nodes[function.parameters[i]].parameter = i + 1;
    graph->nodes[function.parameters[i]].function = builder->function;
  }
  CF_APPEND(builder->arena, graph->functions, graph->function_count, function);
}

static void read_function(struct builder *builder, const uint64_t *operands) {
  uint32_t symbol = cf_unit_symbol(builder->unit, operands[0]);
  if (!(operands[3] & CF_FUNCTION_OVERRIDE)) {
    builder->is_repeat =
        symbol != CF_NONE && operands[3] & CF_FUNCTION_REPEATED && builder->has_body[symbol];
    if (!builder->is_repeat)
      start_function(builder, operands);
    if (symbol != CF_NONE)
      builder->has_body[symbol] = true;
  }
  if (builder->is_repeat || symbol == CF_NONE)
    return;
  CF_APPEND(builder->arena, builder->definitions, builder->definition_count,
            (struct definition){builder->function, builder->first_definition[symbol]});
  builder->first_definition[symbol] = builder->definition_count - 1;
}

static void read_flow(struct builder *builder, const uint64_t *operands) {
  struct cf_edge edge = {.from = node_of(builder, operands[0]),
                         .to = node_of(builder, operands[1]),
                         .kind = operands[2] < CF_FLOW_KIND_COUNT ? operands[2] : CF_FLOW_SAME};
  if (edge.kind == CF_FLOW_SAME || edge.kind == CF_FLOW_NUMBER)
    edge.is_sum = operands[3];
  edge.written_bytes = (uint32_t)CF_MIN(operands[5], UINT32_MAX);
  if (edge.kind == CF_FLOW_SHIFT)
    edge.bytes = (int64_t)CF_MIN(operands[3], MAX_BYTES) * (operands[4] ? -1 : 1);
  if (edge.kind == CF_FLOW_MOVE) {
    edge.detail = node_of(builder, operands[3]);
    edge.bytes = (int64_t)CF_MIN(operands[4], MAX_BYTES);
    edge.may_go_back = operands[6];
  }
  add_edge(builder, edge);
}

static void read_call(struct builder *builder, const struct cf_fact *fact) {
  struct cf_call call = {.symbol = cf_unit_symbol(builder->unit, fact->operands[0]),
                         .result = node_of(builder, fact->operands[1]),
                         .argument_count = (uint32_t)CF_MAX(fact->count, 2) - 2,
                         .place = cf_cause_at(builder->unit, fact, "")};
  call.arguments = CF_NEW(builder->arena, uint32_t, call.argument_count);
  for (uint32_t i = 0; i < call.argument_count; i++)
    call.arguments[i] = node_of(builder, fact->operands[2 + i]);
  if (call.symbol != CF_NONE)
    CF_APPEND(builder->arena, builder->graph->calls, builder->graph->call_count, call);
}

static bool may_show_order(const struct cf_use *use) {
  return use->bytes_use != CF_BYTES_MOVED && use->bytes_use != CF_BYTES_EQUATED &&
         use->bytes_use != CF_BYTES_TEXT;
}

static void read_use(struct builder *builder, const struct cf_fact *fact) {
  const uint64_t *operands = fact->operands;
  struct cf_use use = {.fact = (enum cf_fact_kind)fact->kind,
                       .node = node_of(builder, operands[0]),
                       .function = builder->function,
                       .user = "",
                       .file = cf_unit_string(builder->unit, fact->file),
                       .line = fact->line};
  if (fact->kind == CF_FACT_BYTES) {
    use.bytes_use = operands[1] < CF_BYTES_USE_COUNT ? operands[1] : CF_BYTES_UNSEEN;
    use.user = cf_unit_string(builder->unit, operands[2]);
    use.length_node = node_of(builder, operands[3]);
    use.length_bytes = CF_MIN(operands[4], MAX_BYTES);
    use.flags = (uint32_t)operands[5];
    use.scalar_hash = (uint32_t)operands[6];
    use.loop_bound = CF_MIN(operands[7], MAX_BYTES);
    builder->graph->nodes[use.length_node].is_length |= may_show_order(&use);
    add_use(builder, use);
    return;
  }
  use.type = cf_unit_type(builder->unit, operands[1]);
  if (fact->kind == CF_FACT_MEMBER_ADDRESS) {
    use.offset_bytes = CF_MIN(operands[2], MAX_BYTES);
    use.size_bytes = CF_MIN(operands[3], MAX_BYTES);
    use.run_begin_bytes = CF_MIN(operands[4], MAX_BYTES);
    use.run_end_bytes = CF_MIN(operands[5], MAX_BYTES);
    use.length_bytes = CF_MIN(operands[6], MAX_BYTES);
    use.flags = (uint32_t)operands[7];
  } else if (fact->kind == CF_FACT_OFFSET) {
    use.member = (uint32_t)operands[2];
  } else {
    use.flags = (uint32_t)operands[2];
    use.length_bytes = CF_MIN(operands[3], MAX_BYTES);
  }
  if (use.type && (fact->kind != CF_FACT_OFFSET || use.member < use.type->member_count))
    add_use(builder, use);
}

static void read_row(struct builder *builder, const struct cf_fact *fact) {
  if (fact->kind == CF_FACT_SLOT)
    read_slot(builder, fact->operands);
  else if (fact->kind == CF_FACT_FUNCTION)
    read_function(builder, fact->operands);
  else if (builder->is_repeat)
    return;
  else if (fact->kind == CF_FACT_FLOW)
    read_flow(builder, fact->operands);
  else if (fact->kind == CF_FACT_CALL)
    read_call(builder, fact);
  else if (fact->kind >= CF_FACT_ADDRESS && fact->kind <= CF_FACT_BYTES)
    read_use(builder, fact);
}

static void link_call(struct builder *builder, uint32_t index, struct cf_function *callee) {
  const struct cf_call *call = &builder->graph->calls[index];
  callee->has_callers = true;
  for (uint32_t i = 0; i < call->argument_count && callee->parameter_count; i++)
    add_edge(builder,
             (struct cf_edge){.from = call->arguments[i],
                              .to = callee->parameters[CF_MIN(i, callee->parameter_count - 1)],
                              .kind = CF_EDGE_ARGUMENT,
                              .detail = index});
  add_edge(builder, (struct cf_edge){.from = callee->result,
                                     .to = call->result,
                                     .kind = CF_EDGE_RESULT,
                                     .detail = index});
}

static void link_unseen_call(struct builder *builder, uint32_t index) {
  const struct cf_call *call = &builder->graph->calls[index];
  const struct cf_symbol *symbol = &builder->graph->program->symbols[call->symbol];
  struct cf_use use = unseen_use(0, symbol->name, call->place);
  use.call = index;
  for (uint32_t i = 0; i < call->argument_count; i++) {
    use.node = call->arguments[i];
    builder->graph->nodes[use.node].is_length = true;
    add_use(builder, use);
  }
  use.node = call->result;
  if (!(symbol->flags & CF_SYMBOL_ALLOCATES))
    add_use(builder, use);
}

struct cf_graph *cf_build_graph(struct cf_program *program) {
  struct cf_arena *arena = program->arena;
  struct cf_graph *graph = CF_NEW(arena, struct cf_graph, 1);
  struct builder builder = {.graph = graph,
                            .arena = arena,
                            .handovers = cf_pin_by_types(program),
                            .first_definition = CF_NEW(arena, uint32_t, program->symbol_count),
                            .has_body = CF_NEW(arena, bool, program->symbol_count)};
  graph->program = program;
  new_node(&builder);
  CF_APPEND(arena, graph->edges, graph->edge_count, (struct cf_edge){0});
  CF_APPEND(arena, graph->uses, graph->use_count, (struct cf_use){0});
  CF_APPEND(arena, graph->functions, graph->function_count, (struct cf_function){0});
  CF_APPEND(arena, graph->calls, graph->call_count, (struct cf_call){0});
  CF_APPEND(arena, builder.definitions, builder.definition_count, (struct definition){0});

  for (uint32_t i = 0; i < program->unit_count; i++) {
    builder.unit = &program->units[i];
    builder.unit_key = (uint64_t)i << 32;
    builder.function = 0;
    builder.is_repeat = false;
    struct cf_fact_reader reader = {.rest = builder.unit->facts};
    for (const struct cf_fact *fact; (fact = cf_next_fact(&reader));)
      read_row(&builder, fact);
  }
  for (uint32_t call = 1; call < graph->call_count; call++) {
    uint32_t symbol = graph->calls[call].symbol;
    for (uint32_t i = builder.first_definition[symbol]; i; i = builder.definitions[i].next)
      link_call(&builder, call, &graph->functions[builder.definitions[i].function]);
    if (!(program->symbols[symbol].flags & CF_SYMBOL_DEFINED))
      link_unseen_call(&builder, call);
  }
  return graph;
}
