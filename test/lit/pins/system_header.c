// RUN: %pins %s
// expected-remark@*:* {{timespec[all]: defined in a system header}}
#include <time.h>

struct event {
  long id;
  struct timespec when;
};

long seconds(const struct event *event) { return event->when.tv_sec; }
