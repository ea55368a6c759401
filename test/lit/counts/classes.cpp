// C++: bases, templates, lambdas, references, bindings, constructors, copies and std::atomic.
// RUN: %expect %s %t --levels=0,2,s
// flags: -std=c++20
// expect: field shop::Ware.price offset=8 loads=10 stores=1
// expect: field shop::Book.pages loads=0 stores=5
// expect: field Cell<short>.value size=2 loads=3
// expect: field Cell<long>.value size=8 loads=6
// expect: field View.target loads=12 stores=1 escapes=0
// expect: field Pair.left loads=6 stores=2 escapes=3
// expect: field Pair.right loads=0 stores=7
// expect: field Built.first stores=4
// expect: field Built.text stores=2 escapes=0
// expect: field Built.defaulted stores=2
// expect: field Built.untouched loads=0 stores=0 escapes=0
// expect: struct Named whole_loads=5 whole_stores=6
// expect: field Named.id loads=0 stores=0
// expect: field Shared.total loads=9 stores=7 escapes=0
#include "case.h"
#include <atomic>
#include <string>

namespace shop {
struct Ware {
  virtual ~Ware() = default;
  virtual long cost() const { return price; }
  long price = 3;
};
struct Book : Ware {
  int pages;
};
} // namespace shop

template <typename T> struct Cell {
  T value;
  long scaled(int by) const {
    return [this](auto factor) { return value * factor; }(by);
  }
  friend long peek(const Cell &cell) { return cell.value; }
};

struct View {
  explicit View(long &target) : target(target) {}
  long &target;
};

struct Pair {
  long left, right;
};

static const char *textOrThrow(long turn) { return turn % 2 ? throw turn : "text"; }

struct Built {
  explicit Built(long turn) : first(turn), text(textOrThrow(turn)) {}
  long first;
  std::string text;
  int defaulted = 1;
  std::string untouched;
};

struct Named {
  long id;
  std::string name;
};

struct Shared {
  std::atomic<long> total;
};

static long byReference(const long &value) { return value; }

int main() {
  long sum = 0;
  shop::Book book;
  REPEAT(10, &book, sum += static_cast<shop::Ware &>(book).cost());
  REPEAT(5, &book, book.pages = 1);

  static Cell<short> narrow;
  static Cell<long> wide;
  REPEAT(3, &narrow, sum += narrow.scaled(2) + wide.scaled(2) + peek(wide));

  View view(sum);
  REPEAT(12, &view, view.target = 1);

  static Pair pair;
  auto &[left, right] = pair;
  REPEAT(6, &pair, sum += left);
  REPEAT(3, &pair, sum += byReference(pair.left));
  REPEAT(9, &pair, (repeat_ < 2 ? pair.left : pair.right) = 1);

  for (long turn = 0; turn < 4; turn++)
    try {
      Built built(turn);
    } catch (long thrown) {
      sum += thrown;
    }

  Named original{1, "a name too long for the small-string buffer"};
  REPEAT(2, &original, Named copy = original; KEEP(&copy));
  REPEAT(3, &original, Named &same = original; original = same);

  static Shared shared;
  REPEAT(2, &shared, shared.total = 1; sum += shared.total + shared.total.load());
  REPEAT(5, &shared, shared.total++);
  printf("%ld\n", sum);
}
