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
