// Fields that are loaded together, or as a type that needs more alignment than they have.
// RUN: %pins %s

// As the headers of the processor's intrinsics have them.
typedef float vector __attribute__((vector_size(16)));
typedef float unaligned_vector __attribute__((vector_size(16), aligned(1)));
static inline vector load(const float *from) { return *(const vector *)from; }
static inline vector load_unaligned(const float *from) {
  struct wrapper {
    unaligned_vector value;
  };
  return ((const struct wrapper *)from)->value;
}

struct particle {
  long id;
  float x, y, z;
  int kind;
  long age;
};
// expected-remark@+2 {{wrapper[all]?: wrapper is laid over fields of particle}}
// expected-remark@+1 {{particle[x..kind]?: wrapper is laid over fields of particle}}
vector position_of(struct particle *particle) { return load_unaligned(&particle->x); }

static vector row_of(const float *rows, int index) { return load(rows + 4 * index); }
struct by_chance {
  long id, age;
  float rows[8];
};
// expected-remark@+1 {{by_chance[|rows|]: a field is used as a type that only its offset aligns}}
vector second_row(struct by_chance *matrix) { return row_of(&matrix->rows[0], 1); }

struct queue {
  long id;
  unsigned head, tail;
};
void advance(struct queue *queue) {
  // expected-remark@+2 {{queue[|head|]: a field is used as a type that only its offset aligns}}
  // expected-remark@+1 {{queue[head..tail]: an access runs from one field into the next}}
  __atomic_fetch_add((unsigned long *)&queue->head, 1, __ATOMIC_SEQ_CST);
}

struct harmless {
  _Alignas(16) float aligned[4];
  float loose[4];
  unsigned char bytes[8];
};
vector sum(struct harmless *all) {
  return load(all->aligned) + load_unaligned(all->loose) + (float)*(unsigned *)all->bytes;
}
