// RUN: %pins -std=c++20 %s
#include <algorithm>
#include <bit>
#include <cassert>
#include <istream>
#include <memory>
#include <ostream>
#include <span>
#include <string>
#include <vector>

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
  // expected-remark@+1 {{Viewed[all]: its bytes pass through std::as_bytes}}
  return std::as_bytes(items);
}

struct Key {
  int a, b;
};
std::string text(const Key &key) {
  // expected-remark@+1 {{Key[all]: the order of its bytes shows in basic_string}}
  return {reinterpret_cast<const char *>(&key), sizeof key};
}

struct Header {
  int a, b;
};
int parse(const std::vector<char> &bytes) {
  // expected-remark@+1 {{Header[all]?: it lies in bytes from a caller that cannot be seen}}
  return reinterpret_cast<const Header *>(bytes.data())->a;
}

struct Totals {
  long id;
  int a, b, c;
};
void clear(Totals &totals) {
  // expected-remark@+1 {{Totals[a..c]: walked as an array of fields}}
  std::fill(&totals.a, &totals.c + 1, 0);
}

struct Sink {
  virtual void put(const void *data, std::size_t size) = 0;
};
struct StreamSink : Sink {
  std::ostream *out;
  void put(const void *data, std::size_t size) override {
    out->write(static_cast<const char *>(data), std::streamsize(size));
  }
};
struct Logged {
  int a, b;
};
// expected-remark@+1 {{Logged[all]: its bytes pass through write}}
void log(Sink &sink, const Logged &logged) { sink.put(&logged, sizeof logged); }

struct Loaded {
  int a, b;
};
int load(std::istream &in) {
  std::vector<char> bytes(64);
  in.read(bytes.data(), 64);
  // expected-remark@+1 {{Loaded[all]: its bytes pass through read}}
  return reinterpret_cast<const Loaded *>(bytes.data())->b;
}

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

struct Sample {
  short low, high;
};
int from_listed_bytes() {
  const std::vector<unsigned char> bytes = {1, 0, 2, 0};
  // expected-remark@+1 {{Sample[all]: it lies in memory from an array's initialiser}}
  return reinterpret_cast<const Sample *>(bytes.data())->high;
}
