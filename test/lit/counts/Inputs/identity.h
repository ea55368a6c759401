#include <stdbool.h>

struct queue {
  long head;
  bool is_closed;
};

#ifdef __cplusplus
extern "C"
#endif
    long
    peek(const struct queue *queue);
