// Marks change nothing that the compiler works out by itself, and count when the same code runs.
// RUN: %expect %s %t
// flags: -std=c++20 -Wall -Wextra -Werror
// expect: field Flags.width loads=7
// expect: field Flags.height loads=7
// expect: field Early.seen loads=2
// expect: field Slot<int>.value loads=4
// expect: field Slot<char>.value loads=2
// expect: field Tally.calls loads=6 stores=6
#include "case.h"

struct Flags {
  unsigned width : 4;
  int height;
  constexpr Flags(unsigned width, int height) : width(width), height(height) {}
  constexpr int area() const { return width * height; }
};

// Emitted at once, which marks what it uses; the constants below come later.
int areaOf(const Flags &flags) { return flags.area(); }
static_assert(Flags(3, 4).area() == 12);
constinit int folded = Flags(2, 5).area();

struct Early {
  int seen;
} early;
int dynamic = early.seen + 1;
int withDefault(int value = early.seen) { return value; }

// The instances share the nodes of `tally.calls++`.
struct Tally {
  long calls;
} tally;
template <typename T> struct Slot {
  T value;
  T get() const {
    tally.calls++;
    return value;
  }
};
template struct Slot<int>;

int main() {
  static Flags flags(3, 3);
  static Slot<int> number;
  static Slot<char> letter;
  long sum = folded + dynamic + withDefault();
  REPEAT(7, &flags, sum += areaOf(flags));
  REPEAT(4, &number, sum += number.get());
  REPEAT(2, &letter, sum += letter.get());
  printf("%ld\n", sum);
}
