// RUN: %pins %s
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct cell {
  long value, flags;
  void *owner;
  long spare;
};
void copy_cell(struct cell *to, const struct cell *from) {
  // expected-remark@+1 {{cell[|owner|]: its offset is used as a length}}
  memcpy(to, from, offsetof(struct cell, owner));
}

struct parser {
  long kept, first, second, third;
};
void reset(struct parser *parser) {
  // expected-remark@+1 {{parser[|first|]: its offset is used as a length}}
  memset(&parser->first, 0, sizeof *parser - offsetof(struct parser, first));
}

struct state {
  long id, begin, middle, end, other;
};
void clear(struct state *state) {
  // expected-remark@+2 {{state[|end|]: the distance between two fields is used}}
  // expected-remark@+1 {{state[|begin|]: the distance between two fields is used}}
  memset(&state->begin, 0, (char *)&state->end - (char *)&state->begin);
}

struct by_hand {
  long x, y, z;
};
void *make_short(void) {
  // expected-remark@+1 {{by_hand[|z|]: its offset is used as a length}}
  return malloc((size_t)&((struct by_hand *)0)->z);
}

struct totals {
  long id, reads, writes, other;
};
void zero(struct totals *totals) {
  // expected-remark@+1 {{totals[reads..writes]: memset runs from one field into the next}}
  memset(&totals->reads, 0, 2 * sizeof(long));
}

struct front {
  long a, b, c, d;
};
void zero_front(struct front *front) {
  // expected-remark@+1 {{front[..b]: only its first bytes are covered by memset}}
  memset(front, 0, 16);
}

struct compact {
  long id;
  void *first, *second;
};
void keep_text(struct compact *compact, const char *text, size_t length) {
  // expected-remark@+2 {{compact[first..second]: memcpy runs from one field into the next}}
  // expected-remark@+1 {{compact[last second]: memcpy runs from one field into the next}}
  char *room = (char *)&compact->first;
  memcpy(room, text, length);
}

struct checked {
  long a, b, c;
};
// expected-remark@+1 {{checked[|b|]: a static assertion checks its offset}}
_Static_assert(offsetof(struct checked, b) == 8, "");
struct checked_the_old_way {
  long a, b, c;
};
// expected-remark@+1 {{checked_the_old_way[|b|]: its offset is compared}}
typedef char check[offsetof(struct checked_the_old_way, b) == 8 ? 1 : -1];

struct vector {
  long id;
  float x, y, z;
  int flags;
};
float axis(struct vector *vector, int index) {
  // expected-remark@+1 {{vector[x..z]: walked as an array of fields}}
  return (&vector->x)[index];
}

struct stats {
  long hits, misses, errors;
};
static long sum(const long *values, int count) {
  long total = 0;
  while (count--)
    total += *values++;
  return total;
}
long total(struct stats *stats) {
  // expected-remark@+1 {{stats[all]: used as an array}}
  return sum((long *)stats, 3);
}

struct peeked {
  int a, b, c, d;
};
int second(struct peeked *peeked) {
  // expected-remark@+1 {{peeked[..b]: a field is reached at a fixed distance from its start}}
  return *(int *)((char *)peeked + 4);
}

struct connection {
  long descriptor, retries, bytes;
};
void reset_connection(struct connection *connection) {
  // expected-remark@+1 {{connection[|retries|]: its offset is used as a length}}
  size_t kept = offsetof(struct connection, retries);
  memset((char *)connection + kept, 0, sizeof *connection - kept);
}

struct message {
  long length;
  char body[32];
};
void copy_message(struct message *to, const struct message *from) {
  // expected-remark@+2 {{message[last body]: a trailing array, of which only a part is allocated}}
  // expected-remark@+1 {{message[|body|]: a length is made by taking part of it off its size}}
  memcpy(to, from, sizeof *from - sizeof from->body + from->length);
}

struct corner {
  float x, y;
};
struct triangle {
  struct corner first, second, third;
  int count;
};
float last_x(struct triangle *triangle) {
  // expected-remark@+1 {{triangle[first..third]: walked as an array of fields}}
  struct corner *corners = &triangle->first;
  return corners[triangle->count - 1].x;
}

struct by_table {
  long a, b;
};
long by_numbers(struct by_table *object, const int *offsets) {
  // expected-remark@+1 {{by_table[all]: used as an array}}
  return *(long *)((char *)object + offsets[1]);
}

// Harmless from here on.
struct options {
  long width, height;
  char name[16];
  int depth;
};
static const struct {
  const char *name;
  size_t at;
} table[] = {{"width", offsetof(struct options, width)}};
static size_t registered;
static void register_field(size_t where) { registered = where; }
static void add_one(long *value) { ++*value; }
void set(struct options *options, const char *name, size_t length) {
  *(long *)((char *)options + table[0].at) = 1;
  *(long *)((char *)options + offsetof(struct options, height)) = 2;
  *((char *)options + registered) = 3;
  register_field(offsetof(struct options, depth));
  memcpy(options->name, name, length);
  memset(&options->depth, 0, sizeof options->depth);
  options->name[length] = options->name[3];
  add_one(&options->width);
}
long name_length(struct options *options, const char *end) { return end - options->name; }

struct registers {
  long first, second, third;
};
const char *name_of(const char *const *names, struct registers *registers) {
  // expected-remark@+1 {{registers[|second|]?: its offset is turned into an index}}
  const char *second = names[offsetof(struct registers, second) / sizeof(long)];
  // expected-remark@+1 {{registers[|third|]?: its offset is turned into an index}}
  return second ? second : names[&registers->third - (long *)registers];
}

struct settings {
  long magic;
  int width, height;
};
struct setting {
  size_t offset;
};
// expected-remark@+1 {{settings[..magic]?: its offset is tested for zero}}
static const struct setting all_settings[] = {{offsetof(struct settings, width)}, {0}};
void clear_setting(struct settings *settings, int index) {
  if (all_settings[index].offset)
    *(int *)((char *)settings + all_settings[index].offset) = 0;
}

struct machine {
  long clock;
  int r0, r1, r2;
  char halted;
};
int register_of(struct machine *machine, int index) {
  // expected-remark@+1 {{machine[r0..r2]: walked as an array of fields}}
  return *(int *)((char *)machine + offsetof(struct machine, r0) + index * sizeof(int));
}

struct session {
  long id;
  char user[8];
  int state;
};
void forget(struct session *session) {
  // expected-remark@+1 {{session[|user|]: its offset is used as a length}}
  memset(session->user, 0, (char *)(session + 1) - session->user);
}
