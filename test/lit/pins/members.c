// RUN: %pins %s
#include <stdlib.h>
#include <string.h>

struct node {
  struct node *next;
  int value, weight;
};
struct node *append(struct node *item) {
  struct node *head = NULL;
  // expected-remark@+1 {{node[..next]: its start is used through a pointer of another type}}
  struct node *tail = (struct node *)&head;
  tail->next = item;
  return head;
}

struct tree {
  struct tree *left, *right;
  int key, height;
};
// expected-remark@+1 {{tree[..right]: its start is used through a pointer of another type}}
struct tree *child(struct tree *tree, int side) { return ((struct tree **)tree)[side]; }

// A field may hold an array of pointers in disguise.
struct edge {
  int count, weight;
  struct edge *image;
};
void add_edge(struct edge *edge, struct edge *other) {
  struct edge **all = realloc((struct edge **)edge->image, (edge->count + 1) * sizeof *all);
  all[edge->count++] = other;
  edge->image = (struct edge *)all;
}

struct text {
  long capacity;
  long length;
  char bytes[]; // expected-remark {{a trailing array}}
};
static long length_of(const char *bytes) { return ((const long *)bytes)[-1]; }
// expected-remark@+1 {{one field is reached from another's address}}
long measure(struct text *text) { return length_of(text->bytes); }

struct name {
  long hash;
  long length;
  char bytes[]; // expected-remark {{a trailing array}}
};
static struct name *name_of(char *bytes) { return (struct name *)(bytes - sizeof(struct name)); }
long last_letter(struct name *name) { return name->bytes[name_of(name->bytes)->length - 1]; }

struct corners {
  char kind;
  int a, b, c;
  char done;
};
static int by_value(const void *left, const void *right) {
  return *(const int *)left - *(const int *)right;
}
void sort_corners(struct corners *corners) {
  // expected-remark@+1 {{qsort runs from one field into the next}}
  qsort(&corners->a, 3, sizeof(int), by_value);
}

struct row {
  int key, value;
};
static int by_key(const void *left, const void *right) {
  return ((const struct row *)left)->key - ((const struct row *)right)->key;
}
void sort_rows(struct row *rows, size_t count) {
  qsort(rows, count, sizeof *rows, by_key);
  qsort(rows, 10, sizeof rows[0], by_key);
}

struct totals {
  char name[8];
  int calls;
  long bytes;
};
struct options {
  int level;
  long limit;
};
static void clear(void *start, int fill, int size) { memset(start, fill, size); }
void reset(struct totals *totals, struct options *options, int size) {
  // expected-remark@+1 1+ {{?: memset runs from one field into the next}}
  clear(&totals->calls, 0, size);
  clear(&options->level, 0, 4);
  clear(&options->limit, 0, sizeof options->limit);
}

// Each level doubles the ways down to the innermost member.
#define LEVEL(outer, inner)                                                                        \
  union outer {                                                                                    \
    union inner left, right;                                                                       \
  };
#define LEVELS(outer, inner)                                                                       \
  LEVEL(outer##1, inner) LEVEL(outer##2, outer##1) LEVEL(outer##3, outer##2) LEVEL(outer, outer##3)
#define MORE_LEVELS(outer, inner)                                                                  \
  LEVELS(outer##a, inner)                                                                          \
  LEVELS(outer##b, outer##a) LEVELS(outer##c, outer##b) LEVELS(outer, outer##c)
union leaf {
  int value;
};
MORE_LEVELS(low, leaf)
MORE_LEVELS(middle, low)
MORE_LEVELS(high, middle)
struct deep {
  int kind;
  union high tree;
};
int kind_of(struct deep *deep) { return deep->kind; }

struct cpu {
  long clock;
  int a, b, c;
  char halted;
};
// expected-remark@+1 {{cpu[a..c]: walked as an array of fields}}
long number_of(struct cpu *cpu, const int *chosen) { return chosen - &cpu->a; }

struct link {
  struct link *next, *previous;
  int rank;
};
struct ring {
  int count;
  struct link *first, *last;
};
// expected-remark@+2 {{link[..previous]: its start is used through a pointer of another type}}
// expected-remark@+1 {{ring[first..last]: an access runs from one field into the next}}
struct link *anchor_of(struct ring *ring) { return (struct link *)&ring->first; }

struct box {
  int references;
  char first_letter;
};
struct box *new_box(const char *text) {
  struct box *box = malloc(sizeof *box + strlen(text));
  // expected-remark@+1 {{box[last first_letter]?: its last field may run on into the room}}
  strcpy(&box->first_letter, text);
  return box;
}

// The callee takes one of several kinds of pointer.
struct limits {
  long low, high;
};
struct server {
  int port;
  char busy;
  long served;
};
static void get_option(int option, void *value) {
  if (option)
    ((struct limits *)value)->high = 1;
  else
    *(int *)value = 1;
}
void configure(struct server *server, struct limits *limits) {
  get_option(0, &server->port);
  // expected-remark@+1 {{limits[..low]: its start is used through a pointer of another type}}
  get_option(1, limits);
}

struct owned {
  char *text;
  long length;
};
static void free_first(void *variable) { free(*(char **)variable); }
long with_cleanup(void) {
  // expected-remark@+1 {{owned[..text]: its start is used through a pointer of another type}}
  __attribute__((cleanup(free_first))) struct owned owned = {0};
  return owned.length;
}
