#include "report/spelling/names.h"

#include "support/numbers.h"
#include "support/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* The inner types of libstdc++ and libc++ whose first template argument is the user's. */
static const struct inner_type {
  const char *name;
  const char *container, *container_of_pairs;
  const char *part;
} inner_types[] = {
    {"_List_node", "list", NULL, " node"},
    {"__list_node", "list", NULL, " node"},
    {"_Fwd_list_node", "forward_list", NULL, " node"},
    {"__forward_list_node", "forward_list", NULL, " node"},
    {"_Rb_tree_node", "set", "map", " node"},
    {"__tree_node", "set", "map", " node"},
    {"_Hash_node", "unordered_set", "unordered_map", " node"},
    {"_Hash_node_value_base", "unordered_set", "unordered_map", " value"},
    {"__hash_node", "unordered_set", "unordered_map", " node"},
    {"_Vector_base", "vector", NULL, " header"},
    {"_Deque_base", "deque", NULL, " header"},
};

/* All containers of a kind share these, whatever they hold. */
static const struct {
  const char *name, *plain_name;
} link_types[] = {
    {"std::_Rb_tree_node_base", "std::map and set links"},
    {"std::__detail::_Hash_node_base", "std::unordered_map and set links"},
    {"std::__detail::_List_node_base", "std::list links"},
    {"std::_Fwd_list_node_base", "std::forward_list links"},
};

/* How those libraries spell a map's key and value. */
static const char *const pair_openings[] = {"std::pair<const ", "std::__value_type<",
                                            "std::__hash_value_type<"};

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

/* The first of `stops` that lies in no brackets, or the text's end. */
static const char *find_outside_brackets(const char *text, const char *stops) {
  for (size_t depth = 0; *text && (depth || !strchr(stops, *text)); text++)
    depth += (size_t)(*text == '<' || *text == '(') - (depth && (*text == '>' || *text == ')'));
  return text;
}

static const struct inner_type *inner_type_of(const char *name) {
  const char *opening = strchr(name, '<');
  if (!opening || !starts_with(name, "std::"))
    return NULL;
  /* Of what is nested in such a type, only its _impl and _impl_data stand for it. */
  const char *closing = find_outside_brackets(opening + 1, ">");
  if (!*closing || (closing[1] && !strstr(closing, "_impl")))
    return NULL;
  const char *start = opening;
  while (start[-1] != ':')
    start--;
  for (size_t i = 0; i < CF_LENGTH(inner_types); i++)
    if (starts_with(start, inner_types[i].name) && start + strlen(inner_types[i].name) == opening)
      return &inner_types[i];
  return NULL;
}

static const char *named_for_container(struct cf_arena *arena, const char *name) {
  for (size_t i = 0; i < CF_LENGTH(link_types); i++)
    if (strcmp(name, link_types[i].name) == 0)
      return link_types[i].plain_name;
  const struct inner_type *type = inner_type_of(name);
  if (!type)
    return name;
  const char *container = type->container;
  const char *start = strchr(name, '<') + 1;
  const char *end = find_outside_brackets(start, ",>");
  for (size_t i = 0; type->container_of_pairs && i < CF_LENGTH(pair_openings); i++)
    if (starts_with(start, pair_openings[i])) {
      container = type->container_of_pairs;
      start += strlen(pair_openings[i]);
      end = find_outside_brackets(start, ">");
      break;
    }
  return cf_format(arena, "std::%s<%.*s>%s", container, (int)(end - start), start, type->part);
}

/* isalnum would follow the host's locale. */
static bool is_in_identifier(char byte) {
  return byte == '_' || (byte & 0x80) || (byte >= '0' && byte <= '9') ||
         ((byte | ' ') >= 'a' && (byte | ' ') <= 'z');
}

/* What to leave out, by how many template brackets lie around it. */
struct cut {
  uint32_t scopes_from_depth;          /* `name::` */
  uint32_t later_arguments_from_depth; /* all but the first */
  uint32_t arguments_from_depth;
};

static const char *after_cut(struct cf_arena *arena, const char *name, struct cut cut) {
  static const char unnamed_scope[] = "(anonymous namespace)::";
  struct cf_text text = {.arena = arena};
  uint32_t depth = 0;
  cf_text_append(&text, "", 0);
  while (*name) {
    size_t word_bytes = 0;
    while (is_in_identifier(name[word_bytes]))
      word_bytes++;
    if (starts_with(name, unnamed_scope)) {
      name += strlen(unnamed_scope);
    } else if (word_bytes && depth >= cut.scopes_from_depth &&
               starts_with(name + word_bytes, "::")) {
      name += word_bytes + strlen("::");
    } else if (depth && *name == ',' && depth >= cut.later_arguments_from_depth) {
      cf_text_printf(&text, ", ...");
      name = find_outside_brackets(name, ">");
    } else if (*name == '<' && depth + 1 >= cut.arguments_from_depth &&
               *find_outside_brackets(name + 1, ">")) {
      cf_text_printf(&text, "<...>");
      name = find_outside_brackets(name + 1, ">") + 1;
    } else {
      depth += (uint32_t)(*name == '<') - (depth && *name == '>');
      cf_text_append(&text, name, CF_MAX(word_bytes, 1));
      name += CF_MAX(word_bytes, 1);
    }
  }
  return text.bytes;
}

const char *cf_short_name(struct cf_arena *arena, const char *name, size_t most_bytes) {
  enum { NEVER = 1 << 30 };
  /* The mildest first. */
  static const struct cut cuts[] = {{1, NEVER, NEVER}, {0, NEVER, NEVER}, {0, 2, 3}, {0, NEVER, 2},
                                    {0, 1, 3},         {0, 1, 2},         {0, 1, 1}};
  name = named_for_container(arena, name);
  const char *shorter = name;
  for (size_t i = 0; i < CF_LENGTH(cuts) && strlen(shorter) > most_bytes; i++)
    shorter = after_cut(arena, name, cuts[i]);
  return shorter;
}
