#include "pins/flow/evidence.h"

#include "support/text.h"

#include <stdarg.h>
#include <string.h>

bool cf_holds_size(const struct cf_flow_evidence *evidence, uint32_t node,
                   const struct cf_type *type) {
  return node && cf_map_find(&evidence->sizes, cf_node_and_type(node, type)) != CF_MAP_ABSENT;
}

bool cf_holds_plain_size(const struct cf_flow_evidence *evidence, uint32_t node,
                         const struct cf_type *type) {
  return node && cf_map_find(&evidence->sizes, cf_node_and_type(node, type)) == 0;
}

bool cf_holds_offset(const struct cf_flow_evidence *evidence, uint32_t node,
                     const struct cf_type *type) {
  return node && cf_map_find(&evidence->offsets, cf_node_and_type(node, type)) != CF_MAP_ABSENT;
}

bool cf_call_is_given_size(const struct cf_flow_evidence *evidence, uint32_t call,
                           const struct cf_type *type) {
  const struct cf_call *made = &evidence->graph->calls[call];
  for (uint32_t i = 0; i < made->argument_count; i++)
    if (cf_holds_size(evidence, made->arguments[i], type))
      return true;
  return false;
}

struct cf_cause cf_traced_cause(const struct cf_flow_evidence *evidence,
                                const struct cf_use *origin, const struct cf_use *use,
                                const char *format, ...) {
  struct cf_text reason = {.arena = evidence->program->arena};
  va_list arguments;
  va_start(arguments, format);
  cf_text_vprintf(&reason, format, arguments);
  va_end(arguments);
  if (use && (use->line != origin->line || strcmp(use->file, origin->file) != 0))
    cf_text_printf(&reason, " (%s:%u)", use->file, use->line);
  return (struct cf_cause){.reason = reason.bytes, .file = origin->file, .line = origin->line};
}
