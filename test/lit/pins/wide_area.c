// A slot that holds text and structs leads to 20,000 others. Only the first struct is followed
// through them all. The second still gets the pin that lies beyond them, and the third none. Those
// that are copied out whole get the pins of their copies.
// RUN: %pins %s
#include <stdio.h>
#include <string.h>

struct first {
  long key, value;
};
struct second {
  int key, value;
};
struct third {
  short key, value;
};
struct copied {
  float key, value;
};
struct also_copied {
  double key, value;
};

void *anything, *nearer, *farther;

void put_text(char *text) { anything = text; }

void put_structs(struct first *first, struct second *second, struct third *third) {
  // expected-remark-re@+1 {{first{{.*}}its bytes pass through fwrite}}
  anything = first;
  // expected-remark-re@+1 {{second{{.*}}its bytes pass through fwrite}}
  anything = second;
  anything = third;
}

void put_copied(struct copied *copied, struct also_copied *also_copied) {
  // expected-remark@+1 {{copied[all]: its bytes pass through fwrite}}
  anything = copied;
  // expected-remark@+1 {{also_copied[all]: its bytes pass through fwrite}}
  anything = also_copied;
}

#define COPY                                                                                       \
  {                                                                                                \
    static void *copy;                                                                             \
    copy = anything;                                                                               \
  }
#define TEN(code) code code code code code code code code code code

// NOLINTBEGIN(readability-function-size, readability-function-cognitive-complexity)
void spread(void) {
  TEN(TEN(TEN(TEN(COPY COPY))))
  nearer = anything;
  farther = nearer;
}
// NOLINTEND(readability-function-size, readability-function-cognitive-complexity)

static size_t save(size_t size_bytes) { return fwrite(farther, 1, size_bytes, stdout); }

size_t save_all(void) {
  static const char blank[sizeof(struct third)];
  return save(sizeof(struct first)) + save(sizeof(struct second)) +
         fwrite(blank, 1, sizeof(struct third), stdout);
}

size_t save_copies(size_t size_bytes) {
  char one[sizeof(struct copied)] = "";
  char other[sizeof(struct also_copied)] = "";
  size_t count = fwrite(one, 1, sizeof(struct copied), stdout) +
                 fwrite(other, 1, sizeof(struct also_copied), stdout);
  memcpy(one, farther, sizeof(struct copied));
  memcpy(other, farther, sizeof(struct also_copied));
  return count + fwrite(one, 1, size_bytes, stdout) + fwrite(other, 1, size_bytes, stdout);
}
