// RUN: %pins -std=c++20 %s
int next_id();
int counter;

struct Derived {
  int size, doubled, other;
  explicit Derived(int n)
      // expected-remark@+1 {{Derived[size<doubled]: 'doubled' is initialised from 'size'}}
      : size(n), doubled(size * 2), other(n) {}
};

struct Defaults {
  int width = 4;
  int other = 1;
  // expected-remark@+1 {{Defaults[width<area]}}
  int area = width * width;
};

struct Method {
  int first, total, last;
  int compute() const { return first; }
  Method()
      // expected-remark@+1 {{Method[first<total]: 'total' is initialised through this}}
      : first(1), total(compute()), last(2) {}
};

struct Numbered {
  int a, plain, b;
  // expected-remark@+1 {{Numbered[a<b]: their initialisers have side effects}}
  Numbered() : a(next_id()), plain(0), b(next_id()) {}
};

struct Counted {
  int before, after;
  // expected-remark@+1 {{Counted[before<after]}}
  Counted() : before(counter), after(++counter) {}
};

struct Reader {
  const int *next;
  int take() { return *next++; }
  int peek() const { return *next; }
};
struct Parsed {
  int kind, length;
  // expected-remark@+1 {{Parsed[kind<length]}}
  explicit Parsed(Reader &reader) : kind(reader.take()), length(reader.take()) {}
};

struct Noisy {
  Noisy() { next_id(); }
};
struct Implicit {
  Noisy first;
  int plain;
  // expected-remark@+1 {{Implicit[first<second]}}
  Noisy second;
};
Implicit implicit;

struct Logger {
  ~Logger();
};
struct Service {
  Logger first;
  int plain;
  // expected-remark@+1 {{Service[first<second]: their destructors have side effects}}
  Logger second;
};

template <typename T> struct Pair {
  T low, high;
  // expected-remark@+1 {{Pair<int>[low<high]}}
  explicit Pair(T value) : low(value), high(low + 1) {}
};
Pair<int> pair(1);

struct Bound {
  int a, b;
};
int unpack(Bound bound) {
  // expected-remark@+1 {{Bound[all]: a structured binding}}
  auto [a, b] = bound;
  return a - b;
}

// Harmless from here on.
struct Point {
  float x, y;
  Point(float x, float y) : x(x), y(y) {}
};
inline int square(int value) { return value * value; }
struct Buffer {
  int *items = new int[4];
  ~Buffer() { delete[] items; }
};
struct Independent {
  int id, a, b, c, d;
  Point from, to;
  Buffer left, right;
  Independent *self;
  Independent(int n, Reader &reader)
      : id(next_id()), a(square(n)), b(square(n)), c(reader.peek()), d(reader.peek()), from(0, 0),
        to(1, 1), self(this) {
    a = b;
  }
  bool operator==(const Independent &) const = default;
};
struct Positional {
  int a, b;
};
Positional positional{1, 2};
