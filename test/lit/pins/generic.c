// RUN: %pins %s
// Allocators and containers that serve several structs.
#include <stddef.h>
#include <stdlib.h>

struct state {
  int top, depth;
};
struct thread {
  long extra;
  struct state state;
};
struct main_thread {
  struct thread thread;
  long globals;
};
struct state *open_state(void) {
  struct main_thread *all = malloc(sizeof *all);
  all->globals = 0;
  return &all->thread.state;
}
void close_state(struct state *state) {
  // expected-remark@+1 {{main_thread[..thread]?: it may be freed as the thread at its start}}
  free((struct thread *)((char *)state - offsetof(struct thread, state)));
}

// Sharing a free list does not tie two structs beyond the link.
struct dead {
  struct dead *next;
};
struct contact {
  void *owner;
  int flags, count;
};
struct joint {
  void *world;
  int kind, index;
};
static struct dead *dead;
// expected-remark@+1 0+ {{dead[all]}}
static void release(void *object) { dead = object, dead->next = NULL; }
// expected-remark@+2 {{contact[..owner]: shares its start with dead}}
// expected-remark@+1 0+ {{dead[all]}}
void release_contact(struct contact *contact) { contact->flags = 0, release(contact); }
// expected-remark@+2 {{joint[..world]: shares its start with dead}}
// expected-remark@+1 0+ {{dead[all]}}
void release_joint(struct joint *joint) { joint->kind = 0, release(joint); }

struct cell {
  void *item;
};
struct body {
  double mass, speed, spin;
};
struct counted {
  long key, uses, age;
};
void hold(struct cell *cells, struct body *body, struct counted *counted) {
  cells[0].item = body;
  // expected-remark@+1 {{counted[..uses]?: a field is reached at a fixed distance from its start}}
  cells[1].item = counted;
  body->mass = (double)counted->key;
}
long second_number(struct cell *cell) { return ((long *)cell->item)[1]; }
