// No load names the hot members: a container's methods and a helper reach them by address. A base
// class, and a struct that a library's node stores, are reordered in themselves.
// RUN: %expect %s %t --levels=2
// expect: together Queue jobs served
// expect: saves Queue 0.5
// expect: together Shape left right
// expect: together Payload first last
#include "case.h"

#include <list>
#include <new>
#include <vector>

struct Queue {
  std::vector<int> jobs;
  char label[96];
  long served;
};

struct Shape {
  long left;
  char style[112];
  long right;
};

struct Circle : Shape {
  char name[56];
  long radius;
};

struct Payload {
  long first;
  char text[160];
  long last;
};

__attribute__((noinline)) static long increment(long *counter) { return ++*counter; }

__attribute__((noinline)) static long width(const Shape &shape) { return shape.right - shape.left; }

int main() {
  constexpr size_t count = 20000;
  auto *queues = static_cast<Queue *>(line_aligned(count, sizeof(Queue)));
  auto *circles = static_cast<Circle *>(line_aligned(count, sizeof(Circle)));
  for (size_t i = 0; i < count; i++)
    new (&queues[i].jobs) std::vector<int>;
  std::list<Payload> payloads(count);
  std::vector<const Payload *> index;
  index.reserve(count);
  for (const Payload &payload : payloads)
    index.push_back(&payload);
  uint64_t seed = 1;
  long sum = 0;
  KEEP(circles);
  REPEAT(400000, queues, {
    size_t i = next_index(&seed, count);
    sum += static_cast<long>(queues[i].jobs.size()) + increment(&queues[i].served);
    sum += circles[i].radius + width(circles[i]);
    sum += index[i]->first + index[i]->last;
  });
  printf("%ld\n", sum);
}
