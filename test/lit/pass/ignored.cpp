// The ignore list and the attributes leave out functions, files, structs and fields.
// RUN: %expect %s %t --flags=-fsanitize-ignorelist=Inputs/ignored.list
// expect: field Counted.value loads=1
// expect: field Counted.marked loads=0
// expect: definitions Listed 0
// expect: definitions Marked 0
#include "Inputs/ignored.h"
#include "case.h"

#ifdef __SANITIZE_CACHEFRAG__
#include <cachefrag/cachefrag.h>
#else
#define CACHEFRAG_IGNORED
#endif

struct Counted {
  long value;
  long marked CACHEFRAG_IGNORED;
} counted;
struct Listed {
  long value;
} listed;
struct CACHEFRAG_IGNORED Marked {
  long value;
} marked;

long by_name() { return counted.value; }
long by_symbol() { return counted.value; }
__attribute__((disable_sanitizer_instrumentation)) long by_attribute() { return counted.value; }
long kept() { return counted.value + counted.marked + listed.value + marked.value; }

int main() {
  printf("%ld\n", by_name() + by_symbol() + by_attribute() + by_file(counted) + kept());
}
