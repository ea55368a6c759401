#include <cachefrag/cachefrag.h>

struct CACHEFRAG_PINNED packet {
  int kind CACHEFRAG_PINNED;
  long debug_id CACHEFRAG_IGNORED;
};

const char *__cachefrag_default_options(void) { return "report=0"; }

int main(void) {
  cachefrag_pause();
  cachefrag_resume();
  cachefrag_reset();
  cachefrag_report();
  return 0;
}
