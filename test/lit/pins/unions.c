// RUN: %pins %s
#include <stdint.h>

struct key_event {
  int type;
  long time;
  char key;
  double repeat;
};
struct mouse_event {
  int kind;
  long stamp;
  float x, y;
};
union event {
  int type;
  struct key_event key;
  // expected-remark@+2 {{key_event[..time]: shares its start, in a union, with struct mouse_event}}
  // expected-remark@+1 {{mouse_event[..stamp]}}
  struct mouse_event mouse;
};

struct number {
  double value;
  long precision;
};
struct name {
  const char *text;
  long length;
};
union unrelated {
  struct number number;
  struct name name;
};

struct head {
  long kind;
  long size;
};
struct left {
  struct head head;
  float x;
};
struct right {
  struct head head;
  char *y;
};
union embedded {
  struct left left;
  // expected-remark@+2 {{left[..head]}}
  // expected-remark@+1 {{right[..head]}}
  struct right right;
};

struct color {
  uint8_t red, green, blue, alpha;
};
union pixel {
  struct color color;
  // expected-remark@+1 {{color[all]: overlaid with 'word' in a union}}
  uint32_t word;
};

struct point {
  float x, y, z;
};
union vector {
  struct point point;
  // expected-remark@+1 {{point[all]: overlaid with 'values'}}
  float values[3];
};

struct item {
  double weight;
  struct item *parent;
  long id;
};
union slot {
  struct item item;
  union slot *next_free;
  long double align;
  char padding[64];
};
