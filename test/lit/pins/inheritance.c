// RUN: %pins %s
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

static void *queue[8];
static void enqueue(void *item) { queue[0] = item; }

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
  // expected-remark@+2 {{circle[..references]?: shares its start with object}}
  // expected-remark@+1 {{object[all]?: shares its start with circle}}
  enqueue(circle);
}
long next_id(void) { return ((struct object *)queue[0])->id; }

struct widget {
  int width, height;
};
struct button {
  struct widget base;
  char *label;
};
int width_of(void *widget) { return ((struct widget *)widget)->width; }
// expected-remark@+1 {{button[..base]: shares its start with widget}}
int button_width(struct button *button) { return width_of(button); }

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
  enqueue(click);
  // expected-remark@+2 {{scroll[..type]?: shares its start with click}}
  // expected-remark@+1 {{click[..type]?: shares its start with scroll}}
  enqueue(scroll);
}
int next_type(void) { return ((struct click *)queue[0])->type; }

struct canvas {
  short depth;
};
struct window {
  short bits;
  char *title;
};
static void draw_window(struct window *window) { window->bits++; }
// expected-remark@+2 {{canvas[all]: shares its start with window}}
// expected-remark@+1 {{window[..bits]: shares its start with canvas}}
void (*draw)(struct canvas *) = (void (*)(struct canvas *))draw_window;

struct ranked {
  unsigned score;
  double weight;
};
static int by_score(const void *left, const void *right) {
  unsigned score = *(const unsigned *)left;
  return score > *(const unsigned *)right;
}
// expected-remark@+1 {{ranked[..score]: its start is used through a pointer of another type}}
void rank(struct ranked *items) { qsort(items, 4, sizeof *items, by_score); }

struct person {
  char name[16];
  int age;
};
static int by_name(const void *left, const void *right) { return strcmp(left, right); }
void alphabetise(struct person *people) {
  // expected-remark@+1 {{person[..name]: it is read as a string by strcmp}}
  qsort(people, 4, sizeof *people, by_name);
}

struct entry {
  short code;
  char *text;
};
static int by_code(const void *key, const void *entry) {
  // expected-remark@+1 {{entry[..code]: its start is used through a pointer of another type}}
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
  // expected-remark@+1 {{timer[..link]: reached from its link by a fixed distance}}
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
  // expected-remark@+1 {{with_extra[..state]: what lies before its state is reached from there}}
  return (char *)state - 8;
}
long other_of(struct with_extra *whole) { return whole->other; }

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
  // expected-remark@+2 {{short_blob[all]: shares its start with blob}}
  // expected-remark@+1 {{blob[..list]: shares its start with short_blob}}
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
