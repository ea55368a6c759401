// RUN: %pins %s
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

// The other half of each passage is in another unit.
void enqueue(void *item);

struct object {
  long id;
  int references;
};
struct circle {
  long id;
  int references;
  double radius;
};
void add_circle(struct circle *circle) {
  // expected-remark@+2 {{circle[..references]: may pass through void *}}
  // expected-remark@+1 {{object[all]}}
  enqueue(circle);
}

struct widget {
  int width, height;
};
struct button {
  struct widget base;
  char *label;
};
int width_of(void *widget) {
  // expected-remark@+1 {{button[..base]}}
  return ((struct widget *)widget)->width;
}

struct click {
  int type;
  int x, y;
};
struct scroll {
  int type;
  int amount;
  float speed;
};
void post(struct click *click, struct scroll *scroll) {
  // expected-remark@+1 {{click[..type]: passes through void *, and starts with the same tag}}
  enqueue(click);
  // expected-remark@+1 {{scroll[..type]}}
  enqueue(scroll);
}

struct canvas {
  short depth;
};
struct window {
  short bits;
  char *title;
};
void draw_window(struct window *window);
// expected-remark@+2 {{window[..bits]: a function's cast}}
// expected-remark@+1 {{canvas[all]}}
void (*draw)(struct canvas *) = (void (*)(struct canvas *))draw_window;

struct ranked {
  unsigned score;
  double weight;
};
static int by_score(const void *left, const void *right) {
  // expected-remark@+1 {{ranked[..score]: cast to a pointer to unsigned int}}
  unsigned score = *(const unsigned *)left;
  return score > *(const unsigned *)right;
}
void rank(struct ranked *items) { qsort(items, 4, sizeof *items, by_score); }

struct person {
  char name[16];
  int age;
};
static int by_name(const void *left, const void *right) { return strcmp(left, right); }
void alphabetise(struct person *people) {
  // expected-remark@+1 {{person[..name]}}
  qsort(people, 4, sizeof *people, by_name);
}

struct entry {
  short code;
  char *text;
};
static int by_code(const void *key, const void *entry) {
  // expected-remark@+1 {{entry[..code]: cast from a pointer to short}}
  short code = ((const struct entry *)key)->code;
  return code - ((const struct entry *)entry)->code;
}
void *find(short code, struct entry *entries) {
  return bsearch(&code, entries, 4, sizeof *entries, by_code);
}

struct link {
  struct link *next;
};
struct timer {
  long due;
  struct link link;
  long period;
};
struct timer *timer_of(struct link *link) {
  // expected-remark@+1 {{timer[..link]: reached from a member}}
  return (struct timer *)((char *)link - 8);
}

struct state {
  long top;
};
struct with_extra {
  char extra[8];
  struct state state;
  long other;
};
void *extra_of(struct state *state) {
  // expected-remark@+1 {{with_extra[..state]: what lies before struct state}}
  return (char *)state - 8;
}

struct blob {
  long length;
  void *owner;
  void *list;
  long uses;
};
struct short_blob {
  long length;
  void *owner;
  long data;
};
struct blob *make_short(void) {
  // expected-remark@+2 {{blob[..owner]: may be allocated by the size of struct short_blob}}
  // expected-remark@+1 {{short_blob[|data|]}}
  return malloc(offsetof(struct short_blob, data));
}

// Harmless from here on.
struct position {
  float x, y;
};
struct body {
  struct position position;
  float mass;
};
struct query {
  float mass;
  long limit;
};
static int by_mass(const void *key, const void *body) {
  return ((const struct query *)key)->mass > ((const struct body *)body)->mass;
}
void *lookup(struct query *query, struct body *bodies) {
  enqueue(bodies);
  return bsearch(query, bodies, 4, sizeof *bodies, by_mass);
}
