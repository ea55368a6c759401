// RUN: %pins -std=c++20 %s
#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <vector>

struct Header {
  uint32_t magic;
  uint16_t kind, size;
};
struct Trailer {
  uint16_t kind, size;
  uint32_t sum;
};
unsigned parse(std::vector<uint32_t> &words) {
  // expected-remark@+1 {{Header[all]?: its bytes reach code that cannot be seen: a container of}}
  auto *header = reinterpret_cast<Header *>(words.data());
  // expected-remark@+1 {{Trailer[all]?: its bytes reach code that cannot be seen: a container of}}
  return header->size + reinterpret_cast<Trailer *>(&words[2])->sum;
}

struct Point {
  float x, y;
};
struct Size {
  float width, height;
};
float widthOf(const std::shared_ptr<Point> &point) {
  // expected-remark@+2 {{Point[all]: shares its start with Size}}
  // expected-remark@+1 {{Size[all]: shares its start with Point}}
  return std::reinterpret_pointer_cast<Size>(point)->width + point->x;
}

struct Tagged {
  int tag;
};
struct Circle {
  int tag;
  double radius;
};
struct Texture {
  double scale;
  char mode;
};
int tagOf(const std::shared_ptr<Circle> &circle) {
  // expected-remark@+2 {{Circle[..tag]?: shares its start with Tagged}}
  // expected-remark@+1 {{Tagged[all]?: shares its start with Circle}}
  std::shared_ptr<void> any = circle;
  return std::static_pointer_cast<Tagged>(any)->tag + circle->tag;
}
double scaleOf() {
  std::shared_ptr<void> any = std::make_shared<Texture>();
  return static_cast<Texture *>(any.get())->scale;
}

struct Saved {
  int first, second;
};
struct Logged {
  float first, second;
};
struct Counted {
  int first, second;
};
struct Logger {
  void operator()(void *bytes) const { std::fwrite(bytes, 8, 1, stderr); }
};
int callBack(Saved *saved, Logged *logged, Counted *counted) {
  // expected-remark@+1 {{Saved[all]: its bytes pass through fwrite}}
  void *toSave[] = {saved};
  std::for_each(toSave, toSave + 1, [](void *bytes) { std::fwrite(bytes, 8, 1, stdout); });
  // expected-remark@+1 {{Logged[all]: its bytes pass through fwrite}}
  std::unique_ptr<void, Logger> guard(logged);
  void *toCount[] = {counted};
  std::for_each(toCount, toCount + 1,
                [](void *any) { return static_cast<Counted *>(any)->first++; });
  return saved->first + int(logged->first);
}
