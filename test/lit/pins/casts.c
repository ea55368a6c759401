// RUN: %pins %s
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
  // expected-remark@+2 {{circle[..name]: shares its start with object}}
  // expected-remark@+1 {{object[all]: shares its start with circle}}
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
  // expected-remark@+1 {{derived[..base]: shares its start with base}}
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
  // expected-remark@+2 {{element[all]: its bytes are used as those of space}}
  // expected-remark@+1 {{space[all]: its bytes are used as those of element}}
  void *erased = element;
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
  // expected-remark@+2 {{tagged[..tag]: shares its start with tag}}
  // expected-remark@+1 {{tag[all]: shares its start with tagged}}
  uintptr_t address = (uintptr_t)tagged;
  return ((struct tag *)(address & ~1UL))->tag;
}

struct shape {
  short kind;
};
struct square {
  short kind;
  double side;
};
static int is_round(const void *shape) { return ((const struct shape *)shape)->kind; }
// expected-remark@+2 {{square[..kind]: shares its start with shape}}
// expected-remark@+1 {{shape[all]: shares its start with square}}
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
// expected-remark@+2 {{dog[..weight]: shares its start with animal}}
// expected-remark@+1 {{animal[all]: shares its start with dog}}
void keep(struct dog *dog) { kennel[0] = dog; }
unsigned legs(void) { return ((struct animal *)kennel[0])->legs; }

struct typed {
  int type;
  long value;
};
int type_of(struct typed *typed) {
  // expected-remark@+1 {{typed[..type]: its start is used through a pointer of another type}}
  return *(int *)typed;
}

struct keyed {
  long key;
  double value;
};
struct keyed *of_key(struct keyed *keyed) {
  // expected-remark@+1 {{keyed[..key]: its first member's address is used as its own}}
  return (struct keyed *)&keyed->key;
}

struct stream {
  int (*read)(void);
};
struct file_stream {
  struct stream stream;
  int descriptor;
};
// expected-remark@+1 {{file_stream[..stream]: it may be freed through the address of its first}}
struct stream *open_stream(struct file_stream *file) { return &file->stream; }
void close_stream(struct stream *stream) { free(stream); }
void open_and_close(struct file_stream *file) { close_stream(open_stream(file)); }

struct unknown;
struct exported {
  long a, b, c;
};
struct unknown *publish(struct exported *exported) { return (struct unknown *)exported; }
void of_a_library(struct unknown *);
void use_library(struct exported *exported) { of_a_library(publish(exported)); }

// An object goes in as its base, and comes out as a sibling.
struct expression {
  int operation;
};
struct sum {
  int operation;
  struct expression *left;
  double carry;
};
struct product {
  int operation;
  struct expression *left;
  char sign;
};
// expected-remark@+1 {{sum[..left]?: may be used as product, which starts alike}}
struct expression *of_sum(struct sum *sum) { return (struct expression *)sum; }
// expected-remark@+2 {{expression[all]: shares its start with product}}
// expected-remark@+1 {{product[..left]?: may be used as sum, which starts alike}}
void *left_of(struct expression *expression) { return ((struct product *)expression)->left; }

struct channels {
  unsigned char red, green, blue, alpha;
};
struct word {
  unsigned bits;
};
// expected-remark@+2 {{channels[all]: its bytes are used as those of word}}
// expected-remark@+1 {{word[all]: its bytes are used as those of channels}}
unsigned as_word(struct channels *channels) { return ((struct word *)channels)->bits; }

struct free_block {
  struct free_block *next;
};
static struct free_block *free_blocks;
struct reused {
  long uses;
  char *buffer;
};
struct reused *reuse(void) {
  // expected-remark@+1 {{reused[..uses]?: it is taken off a free list without being cleared}}
  struct reused *reused = (struct reused *)free_blocks;
  free_blocks = free_blocks->next;
  return reused;
}

// Harmless from here on.
struct cleared {
  long uses;
  char *buffer;
};
void release(struct cleared *cleared) {
  ((struct free_block *)cleared)->next = free_blocks;
  free_blocks = (struct free_block *)cleared;
}
struct cleared *renew(void) {
  struct cleared *cleared = (struct cleared *)free_blocks;
  free_blocks = free_blocks->next;
  *cleared = (struct cleared){0};
  return cleared;
}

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
static void run(void (*callback)(void *), void *data) { callback(data); }
static void on_job(void *data) { ((struct job *)data)->id++; }
static void on_task(void *data) { ((struct task *)data)->id++; }
void submit(void) {
  struct job *job = malloc(sizeof *job);
  run(on_job, job);
  struct task *task = calloc(1, sizeof *task);
  run(on_task, task);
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

struct handle;
struct session {
  long a, b, c;
};
struct handle *wrap(struct session *session) { return (struct handle *)session; }
struct session *unwrap(struct handle *handle) { return (struct session *)handle; }

// An array of pointers and an array of strings come from one allocator behind a pointer.
struct queued {
  int depth, rank;
};
struct memory {
  void *(*get)(size_t bytes);
};
static void *get_from(struct memory *memory, size_t bytes) { return memory->get(bytes); }
int first_depth(struct memory *memory, char *text, FILE *file) {
  char **lines = get_from(memory, 64);
  lines[0] = text;
  fwrite(lines[1], 1, strlen(text), file);
  struct queued **queue = get_from(memory, 64);
  return queue[0]->depth;
}
