// A system header's struct is pinned, and one that embeds it is not.
// RUN: %expect %s %t --levels=0
// expect: pinned timespec
// expect: not-pinned event
#include <time.h>

struct event {
  long id;
  struct timespec when;
};

int main(void) {
  struct event event = {.id = 0};
  event.when.tv_sec = event.id;
  return (int)event.when.tv_sec;
}
