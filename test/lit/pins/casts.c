// RUN: %pins %s
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

struct object {
  long kind;
  char name[8];
};
struct circle {
  long kind;
  char name[8];
  double radius;
  long style;
};
long kind_of(struct circle *circle) {
  // expected-remark@+2 {{circle[..name]: cast to or from struct object}}
  // expected-remark@+1 {{object[all]: cast to or from struct circle}}
  return ((struct object *)circle)->kind;
}

// The base itself is free to change.
struct base {
  int kind;
  long references;
};
struct derived {
  struct base base;
  long a, b;
};
struct derived *down(struct base *base) {
  // expected-remark@+1 {{derived[..base]}}
  return (struct derived *)base;
}

// Names do not matter, and a field of one name in one place counts even after a difference.
struct element {
  void *user;
  int type;
  float weight;
  long line;
  char *text;
};
struct space {
  void *next;
  int kind;
  int depth;
  long line;
  int flags;
};
struct space *as_space(struct element *element) {
  void *erased = element;
  // expected-remark@+2 {{element[..line]}}
  // expected-remark@+1 {{space[..line]}}
  return erased;
}

struct tagged {
  int tag;
  double value;
};
struct tag {
  int tag;
};
int through_integer(struct tagged *tagged) {
  uintptr_t address = (uintptr_t)tagged;
  // expected-remark@+2 {{tagged[..tag]}}
  // expected-remark@+1 {{tag[all]}}
  return ((struct tag *)(address & ~1UL))->tag;
}

struct shape {
  short kind;
};
struct square {
  short kind;
  double side;
};
static int is_round(const void *shape) {
  // expected-remark@+2 {{square[..kind]: may pass through void *}}
  // expected-remark@+1 {{shape[all]}}
  return ((const struct shape *)shape)->kind;
}
int check(struct square *square) { return is_round(square); }

struct animal {
  unsigned legs;
  float weight;
};
struct dog {
  unsigned legs;
  float weight;
  char *owner;
};
void *kennel[4];
void keep(struct dog *dog) { kennel[0] = dog; }
unsigned legs(void) {
  // expected-remark@+2 {{dog[..weight]}}
  // expected-remark@+1 {{animal[all]}}
  return ((struct animal *)kennel[0])->legs;
}

struct typed {
  int type;
  long value;
};
int type_of(struct typed *typed) {
  // expected-remark@+1 {{typed[..type]: cast to a pointer to int}}
  return *(int *)typed;
}

struct keyed {
  long key;
  double value;
};
struct keyed *of_key(struct keyed *keyed) {
  // expected-remark@+1 {{keyed[..key]: cast from its first member}}
  return (struct keyed *)&keyed->key;
}

struct stream {
  int (*read)(void);
};
struct file_stream {
  struct stream stream;
  int descriptor;
};
struct stream *open_stream(struct file_stream *file) { return &file->stream; }
void close_stream(struct stream *stream) {
  // expected-remark@+1 {{file_stream[..stream]: may be freed}}
  free(stream);
}

struct unknown;
struct exported {
  long a, b, c;
};
struct unknown *publish(struct exported *exported) {
  // expected-remark@+1 {{exported[all]: cast to or from struct unknown, which this unit does not}}
  return (struct unknown *)exported;
}

struct handle;
struct session {
  long a, b, c;
};
struct handle *wrap(struct session *session) {
  // expected-remark@+1 {{session[..a]}}
  return (struct handle *)session;
}
struct session *unwrap(struct handle *handle) { return (struct session *)handle; }

// Harmless from here on.
struct link {
  struct link *next;
};
struct task {
  long id;
  struct link link;
  double cost;
};
struct task *container(struct link *link) {
  return (struct task *)((char *)link - offsetof(struct task, link));
}
const struct task *container_in_steps(const struct link *link) {
  const char *bytes = (const char *)link;
  return (const struct task *)(bytes - offsetof(struct task, link));
}

struct job {
  long id;
  double cost;
};
void run(void (*callback)(void *), void *data);
static void on_job(void *data) { ((struct job *)data)->id++; }
static void on_task(void *data) { ((struct task *)data)->id++; }
void submit(void) {
  struct job *job = malloc(sizeof *job);
  run(on_job, job);
  run(on_task, calloc(1, sizeof(struct task)));
  free(job);
}

struct block {
  long size;
  long owner;
};
struct job *payload(struct block *block) { return (struct job *)(block + 1); }
struct block *block_of(struct job *job) { return (struct block *)job - 1; }
struct job *after(struct block *block) { return (struct job *)((char *)block + sizeof *block); }
int *behind(struct job *jobs, int job_count) { return (int *)&jobs[job_count]; }

struct arena {
  char *memory;
  size_t used;
  void *free_list;
};
struct job *carve(struct arena *arena) {
  struct job *job = (struct job *)(arena->memory + arena->used);
  arena->used += sizeof *job;
  job->id = 0;
  return job;
}
long slot(struct arena *arena, size_t index) {
  return ((struct job *)(arena->memory + index * sizeof(struct job)))->id;
}
void give_back(struct arena *arena, struct job *job) {
  *(void **)job = arena->free_list;
  arena->free_list = job;
}
static char pool[4096];
static void *take(size_t size) {
  static size_t used;
  used += size;
  return pool + used - size;
}
long pooled(void) { return ((struct job *)take(16))->id + ((struct task *)take(24))->id; }
