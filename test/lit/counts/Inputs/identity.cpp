#include "identity.h"

namespace {
struct local {
  char narrow;
} instance;
} // namespace

long peek(const queue *queue) { return queue->head + instance.narrow; }
