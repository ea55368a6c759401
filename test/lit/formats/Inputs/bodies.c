// Objects that start all over the line, an anonymous union, a struct that hardly misses, and two
// structs of one name.
#include "case.h"

#line 12340 "a/rather/long/path/to/the/physics/of/rigid/bodies.c"
struct body {
  double m_inv;
  struct {
    unsigned long long identifiers_of_the_shapes[7];
  } shapes;
  union {
    int whole;
    float real;
  };
  int m_angularVelocityLimit;
  char name[56];
  double v_bias;
  char notes[8];
};

struct settings {
  long steps, seed;
};

static void use_a_namesake(void) {
  static struct cell {
    int key;
  } cell;
  REPEAT(10, &cell, cell.key++);
}

int main(void) {
  static struct cell {
    long value, next;
  } cell;
  REPEAT(20, &cell, cell.value++);
  use_a_namesake();

  const size_t count = 20000;
  struct body *bodies = line_aligned(count, sizeof *bodies);
  struct settings *settings = line_aligned(1, sizeof *settings);
  uint64_t seed = 1;
  REPEAT(600000, bodies, {
    struct body *body = &bodies[next_index(&seed, count)];
    body->v_bias += body->m_inv * body->whole;
    settings->steps++;
  });
}
