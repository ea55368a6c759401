/* Fills an array of each struct that the build names. A shrink saves a third of it. */
#include "cell.h"
#include "job.h"
#include "link.h"
#include "sample.h"

#include <stdio.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a tag. */
#define FILL(name, count)                                                                          \
  struct name *name = malloc((count) * sizeof *name);                                              \
  if (!name)                                                                                       \
    abort();                                                                                       \
  for (int i = 0; i < (count); i++) {                                                              \
    name[i].kind = (char)(i % 3);                                                                  \
    name[i].value = i;                                                                             \
    name[i].state = (char)(i % 5);                                                                 \
  }                                                                                                \
  for (int i = 0; i < (count); i++)                                                                \
    sum += name[i].kind + name[i].value + name[i].state;
/* NOLINTEND(bugprone-macro-parentheses) */

int main(void) {
  long sum = 0;
  FILL(sample, 400000)
#ifdef ALL_STRUCTS
  FILL(job, 200000)
  FILL(cell, 200000)
  FILL(link, 200000)
  free(job);
  free(cell);
  free(link);
#endif
  free(sample);
  printf("%ld\n", sum);
  return 0;
}
