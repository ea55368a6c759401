// Each way in which C gives memory a struct's type. So few allocations are all followed.
// RUN: %fresh && %cc -O0 %s -o host && %profiled ./host && %census run.* | FileCheck %s
// RUN: %fresh && %cc -O2 -g -flto %s -o host && %profiled ./host && %census run.* | FileCheck %s
// RUN: %fresh && %cc -O2 %s -o host && %profiled ./host && %census run.* | FileCheck %s
// RUN: cachefrag merge -o merged run.* && %census merged | FileCheck %s
// CHECK: heap: glibc
// CHECK-DAG: other: {{[0-9]+}} strdup malloc - 48;
// CHECK-DAG: other: {{[0-9]+}} posix_memalign malloc - 1008;
// CHECK-DAG: other: {{[0-9]+}} malloc malloc - 65552;
#include "case.h"

#include <string.h>

#define DEFINE(name)                                                                               \
  struct name {                                                                                    \
    long value, others[3];                                                                         \
  }
DEFINE(a_direct);
DEFINE(b_wrapped);
DEFINE(c_prefixed);
DEFINE(d_carved);
DEFINE(e_counted);
DEFINE(f_grown);
DEFINE(g_buffer);
DEFINE(h_hooked);
DEFINE(j_copied);
DEFINE(k_paired);
DEFINE(l_pushed);
DEFINE(m_aligned);
DEFINE(n_searched);
DEFINE(o_doubled);
DEFINE(p_chosen);
DEFINE(q_summed);
struct i_flexible {
  long value;
  char text[];
};

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): what stays alive is the subject. */
#define USE(object)                                                                                \
  do {                                                                                             \
    __typeof__(object) used = (object);                                                            \
    REPEAT(1, used, used->value = 1);                                                              \
  } while (0)

void *(*allocate_hook)(size_t) = malloc;
void (*free_hook)(void *) = free;

__attribute__((noinline)) static void *checked(size_t bytes) { return malloc(bytes); }

__attribute__((noinline)) static void *prefixed(size_t bytes) {
  return (char *)malloc(bytes + 16) + 16;
}

__attribute__((noinline)) static void *checked_calloc(size_t count, size_t bytes) {
  return calloc(count, bytes);
}

static char *arena, *arena_next;

__attribute__((noinline)) static void *carve(size_t bytes) { return (arena_next += bytes) - bytes; }

__attribute__((noinline)) static void *zeroed(size_t a, size_t b) { return calloc(a, b); }

__attribute__((noinline)) static void *push(char **next, int count, size_t bytes) {
  return (*next += count * bytes) - count * bytes;
}

__attribute__((noinline)) static void *carve_aligned(size_t a, size_t b) {
  arena_next += -(size_t)arena_next % a;
  return carve(b);
}

__attribute__((noinline)) static void *doubled(void *array, size_t *room, size_t bytes) {
  return realloc(array, (*room *= 2) * bytes);
}

__attribute__((noinline)) static void *last_of(void *array, size_t count, size_t bytes) {
  return (char *)array + (count - 1) * bytes;
}

__attribute__((noinline)) static void *copy(void *to, const void *from, size_t bytes) {
  return memcpy(to, from, bytes);
}

__attribute__((noinline)) static void *copy_again(void *to, const void *from, size_t bytes) {
  __attribute__((musttail)) return copy(to, from, sizeof(struct j_copied) + 0 * bytes);
}

int main(int count, char **arguments) {
  const char *text = "thirty characters and no more.";
  void *aligned = NULL;
  KEEP(&text);
  KEEP(arguments);
  KEEP(strdup(text));
  if (posix_memalign(&aligned, 64, 1000) != 0)
    return 1;
  KEEP(aligned);

  // CHECK: a_direct: 10 480; [[@LINE+2]] malloc malloc 10;
  for (int i = 0; i < 30; i++) {
    struct a_direct *object = malloc(sizeof *object);
    USE(object);
    if (i % 3 != 2)
      free(object);
  }
  // CHECK-NEXT: b_wrapped: 20 960; [[@LINE+2]] checked wrapper 20;
  for (int i = 0; i < 20; i++)
    USE((struct b_wrapped *)checked(sizeof(struct b_wrapped)));
  // CHECK-NEXT: c_prefixed: 1 64; [[@LINE+2]] prefixed wrapper 1;
  for (int i = 0; i < 20; i++) {
    struct c_prefixed *object = prefixed(sizeof *object);
    USE(object);
    free((char *)object - 16);
    KEEP(malloc(48));
  }
  // An arena that starts again ends its objects.
  // CHECK-NEXT: d_carved: 40 1280; [[@LINE+4]] carve arena 40;
  arena = malloc(1 << 16);
  for (int i = 0; i < 120; i++) {
    arena_next = i % 40 ? arena_next : arena;
    USE((struct d_carved *)carve(sizeof(struct d_carved)));
  }
  // CHECK-NEXT: e_counted: 50 1616; [[@LINE+1]] checked_calloc wrapper 50;
  USE((struct e_counted *)checked_calloc(50 * (size_t)count, sizeof(struct e_counted)));
  // CHECK-NEXT: f_grown: 64 2064; [[@LINE+4]] realloc malloc 64;
  struct f_grown *grown = NULL;
  for (size_t room = count; room <= 64; room *= 2) {
    size_t bytes = room * sizeof *grown;
    grown = realloc(grown, bytes); // NOLINT(bugprone-suspicious-realloc-usage)
    USE(grown);
  }
  // CHECK-NEXT: g_buffer: 100 3216; [[@LINE+1]] calloc malloc 100;
  USE((struct g_buffer *)calloc(1, 3200));
  // CHECK-NEXT: h_hooked: 1 48; [[@LINE+2]] allocate_hook wrapper 1;
  for (int i = 0; i < 20; i++) {
    struct h_hooked *object = allocate_hook(sizeof *object);
    USE(object);
    free_hook(object);
    KEEP(malloc(32));
  }
  // CHECK-NEXT: i_flexible: 1 128; [[@LINE+1]] malloc malloc 1;
  USE((struct i_flexible *)malloc(sizeof(struct i_flexible) + 100 * (size_t)count));
  // What only returns an element again allocates nothing.
  // CHECK-NEXT: j_copied: 8 272; [[@LINE+1]] calloc malloc 8;
  struct j_copied *copies = calloc(8, sizeof *copies);
  USE((struct j_copied *)memcpy(copies + 1, copies, sizeof *copies));
  USE((struct j_copied *)copy(copies + 2, copies, sizeof *copies));
  USE((struct j_copied *)copy_again(copies + 3, copies, sizeof *copies));
  // A count beside the size is known by its place or its name, whatever the function is called.
  // CHECK-NEXT: k_paired: 30 976; [[@LINE+1]] zeroed wrapper 30;
  USE((struct k_paired *)zeroed(30 * (size_t)count, sizeof(struct k_paired)));
  // CHECK-NEXT: l_pushed: 12 384; [[@LINE+1]] push arena 12;
  USE((struct l_pushed *)push(&arena_next, 12 * count, sizeof(struct l_pushed)));
  // CHECK-NEXT: m_aligned: 1 32; [[@LINE+1]] carve_aligned arena 1;
  USE((struct m_aligned *)carve_aligned(64, sizeof(struct m_aligned)));
  // A look-up may take the same arguments.
  // CHECK-NEXT: n_searched: 8 272; [[@LINE+1]] calloc malloc 8;
  struct n_searched *searched = calloc(8, sizeof *searched);
  USE((struct n_searched *)last_of(searched, 8, sizeof *searched));
  // Where only the function knows the count, no figure is better than "one object".
  size_t room = 4;
  USE((struct o_doubled *)doubled(NULL, &room, sizeof(struct o_doubled)));
  // Nor is there one for a size that may be another struct's.
  void *chosen =
      malloc(count > 1 ? sizeof(struct p_chosen) + room : sizeof(struct i_flexible) + room);
  KEEP(chosen);
  // CHECK-NEXT: q_summed: 1 64; [[@LINE+6]] malloc malloc 1;
  size_t head_bytes = sizeof(struct q_summed);
  size_t summed_bytes = head_bytes;
  if (count)
    summed_bytes = head_bytes + sizeof(struct i_flexible);
  summed_bytes = summed_bytes + sizeof(struct i_flexible);
  void *summed = malloc(summed_bytes);
  USE((struct q_summed *)summed);
  USE(&(struct p_chosen){0});
  // CHECK-NEXT: end
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
