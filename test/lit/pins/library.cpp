// RUN: %pins -std=c++20 %s
#include <algorithm>
#include <atomic>
#include <bit>
#include <cassert>
#include <cstring>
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

struct Summed {
  int a, b;
};
int sum(const Summed &summed) {
  std::vector<unsigned char> bytes(sizeof summed);
  // expected-remark@+1 {{Summed[all]: used byte by byte}}
  std::memcpy(bytes.data(), &summed, sizeof summed);
  int total = 0;
  for (unsigned char byte : bytes)
    total = total * 31 + byte;
  return total;
}

struct Hashed {
  int a, b;
};
struct Equated {
  char a;
  int b;
};
std::size_t hash(const Hashed &hashed, const Equated &equated, const std::string &other) {
  std::string key(sizeof hashed, 0);
  std::string copy(sizeof equated, 0);
  // expected-remark@+1 {{Hashed[all]: the order of its bytes shows in hash}}
  std::memcpy(key.data(), &hashed, sizeof hashed);
  std::memcpy(copy.data(), &equated, sizeof equated);
  return std::hash<std::string>()(key) + (copy == other);
}

struct Names {
  long id;
  std::string first, last;
};
// expected-remark@+1 {{Names[first..last]: walked as an array of fields}}
auto both(Names &names) { return std::span(&names.first, 2); }

struct Stamp {
  unsigned index, tag;
};
struct Counters {
  std::atomic<int> reads, writes;
};
Stamp count(std::atomic<Stamp> &stamp, Counters &counters) {
  std::atomic_fetch_add(&counters.reads, 1);
  // expected-remark@+1 {{Stamp[size]: it is read or written as one atomic value}}
  return stamp.load();
}

template <typename Derived> struct Saveable {
  void save(std::ostream &out) const {
    // expected-remark@+1 {{Profile[all]: its bytes pass through write}}
    out.write(reinterpret_cast<const char *>(this), sizeof(Derived));
  }
};
struct Profile : Saveable<Profile> {
  int a, b;
};
void saveProfile(std::ostream &out, const Profile &profile) { profile.save(out); }

struct Cleared {
  char kind = 0;
  long count = 0;
};
struct Extended : Cleared {
  char kept;
};
struct Alone {
  char kind = 0;
  long count = 0;
};
char clear(Extended &extended, Cleared *cleared, Alone *alone) {
  // expected-remark@+1 {{Cleared[last count]?: Cleared is filled or copied whole}}
  std::memset(cleared, 0, sizeof *cleared);
  std::memset(alone, 0, sizeof *alone);
  return extended.kept;
}

struct Hook {
  Hook *next;
};
struct Task {
  long id;
  Hook hook;
};
template <typename T, Hook T::*Member> T *ownerOf(Hook *hook) {
  return (T *)((char *)hook - (std::size_t)&(((T *)nullptr)->*Member));
}
long idOf(Hook *hook) { return ownerOf<Task, &Task::hook>(hook)->id; }

struct Scanned {
  int id, kind;
};
struct Swapped {
  long id, kind;
};
struct Titled {
  std::string title;
  long kind;
};
struct Counted {
  int id, kind;
};
size_t firstMembers(std::istream &in, Scanned *scanned, Swapped *swapped, Titled &titled,
                    Counted &counted, long other) {
  // expected-remark@+1 {{Scanned[..id]: its start is used through a pointer of another type}}
  in >> *reinterpret_cast<int *>(scanned);
  // expected-remark@+1 {{Swapped[..id]: its start is used through a pointer of another type}}
  long &id = *static_cast<long *>(static_cast<void *>(swapped));
  std::swap(id, other);
  int *own = &counted.id;
  in >> *own >> counted.kind;
  // expected-remark@+1 {{Titled[..title]: its start is used through a pointer of another type}}
  return reinterpret_cast<std::string &>(titled).size();
}

struct Payload {
  long first, second;
};
struct Event {
  bool isText;
  void *data;
};
void send(Event &event, Payload *payload) { event = {false, payload}; }
size_t textSize(const Event &event) { return static_cast<std::string *>(event.data)->size(); }
