// RUN: %pins -std=c++20 %s
#include <algorithm>
#include <bit>
#include <cassert>
#include <compare>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

struct Version {
  int major, minor;
  // expected-remark@+1 {{Version[all]: a defaulted <=>}}
  auto operator<=>(const Version &) const = default;
};

struct Saved {
  int a, b;
};
template <typename T> void save(std::ostream &out, const T &value) {
  // expected-remark@+1 {{Saved[all]: its bytes pass through write}}
  out.write(reinterpret_cast<const char *>(&value), sizeof value);
}
void saveOne(std::ostream &out) { save(out, Saved{}); }

struct Halves {
  unsigned low, high;
};
// expected-remark@+1 {{Halves[all]: its bytes pass through std::bit_cast}}
auto join = [](auto halves) { return std::bit_cast<unsigned long>(halves); };
unsigned long joined = join(Halves{});

struct Viewed {
  int a, b;
};
auto view(std::span<Viewed> items) {
  // expected-remark@+1 {{Viewed[all]}}
  return std::as_bytes(items);
}

struct Key {
  int a, b;
};
std::string text(const Key &key) {
  // expected-remark@+1 {{Key[all]: passed as bytes to basic_string}}
  return {reinterpret_cast<const char *>(&key), sizeof key};
}

struct Header {
  int a, b;
};
int parse(const std::vector<char> &bytes) {
  // expected-remark@+1 {{Header[all]: cast from a byte buffer}}
  return reinterpret_cast<const Header *>(bytes.data())->a;
}

struct Emplaced {
  int a, b;
};
template <typename T> void add(std::vector<T> &items) {
  if constexpr (std::is_constructible_v<T, int, int>)
    // expected-remark@+1 {{Emplaced[all]: emplace_back initialises the members in their order}}
    items.emplace_back(1, 2);
}
template void add(std::vector<Emplaced> &);

struct Moved {
  std::size_t size;
  std::vector<int> items;
  // expected-remark@+1 {{Moved[size<items]}}
  explicit Moved(std::vector<int> given) : size(given.size()), items(std::move(given)) {}
};

struct Task {
  std::vector<int> *results;
  ~Task();
};
struct Owner {
  std::vector<int> results;
  // expected-remark@+1 {{Owner[results<task]: the destructor of 'task' may use 'results'}}
  std::unique_ptr<Task> task;
};

struct Totals {
  long id;
  int a, b, c;
};
void clear(Totals &totals) {
  // expected-remark@+1 {{Totals[a..c]: walked as an array of fields}}
  std::fill(&totals.a, &totals.c + 1, 0);
}

struct Scope {
  std::string &log;
  explicit Scope(std::string &log) : log(log) { this->log += '('; }
};
struct Nested {
  Scope outer, inner;
  // expected-remark@+1 {{Nested[outer<inner]}}
  explicit Nested(std::string &log) : outer(log), inner(log) {}
};

// Harmless from here on.
struct Particle {
  float x, y;
};
struct Scene {
  std::string name, title;
  std::vector<Particle> particles;
  std::unique_ptr<Particle> focus;
  std::shared_ptr<Particle> camera;
  Scene(std::string name, const std::string &title, int count)
      : name(std::move(name)), title(title), particles(count), focus(std::make_unique<Particle>()),
        camera(std::make_shared<Particle>()) {}
  Scene(Scene &&) = default;
};
Scene grow(Scene scene) {
  scene.particles.push_back({1, 2});
  scene.particles.emplace_back(Particle{3, 4});
  return scene;
}
template <typename T> struct Slot {
  alignas(T) unsigned char storage[sizeof(T)];
  const T &get() const { return *reinterpret_cast<const T *>(storage); }
};
float first(const Slot<Particle> &slot) { return slot.get().x; }
inline int checked(int value) {
  assert(value > 0);
  return value;
}
struct Size {
  int width, height;
  Size(int width, int height) : width(checked(width)), height(checked(height)) {}
};
