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
  // expected-remark@+2 {{mouse_event[..stamp]: shares its start, in a union, with key_event}}
  // expected-remark@+1 {{key_event[..time]: shares its start, in a union, with mouse_event}}
  struct key_event key;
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
  // expected-remark@+2 {{right[..head]: shares its start, in a union, with left}}
  // expected-remark@+1 {{left[..head]: shares its start, in a union, with right}}
  struct left left;
  struct right right;
};

struct color {
  uint8_t red, green, blue, alpha;
};
union pixel {
  struct color color;
  // expected-remark@+1 {{color[all]: overlaid with a number or an array in a union}}
  uint32_t word;
};

struct point {
  float x, y, z;
};
union vector {
  struct point point;
  // expected-remark@+1 {{point[all]: overlaid with a number or an array in a union}}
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

double use(union event *event, union unrelated *unrelated, union embedded *embedded,
           union pixel *pixel, union vector *vector, union slot *slot) {
  slot->next_free = slot;
  return event->type + event->key.key + unrelated->number.value + embedded->left.x + pixel->word +
         vector->values[1] + slot->item.weight;
}

struct instruction {
  uint8_t code, first, second, third;
  long operand;
};
union decoded {
  struct instruction parts;
  // expected-remark@+1 {{instruction[..third]?: overlaid with a number or an array in a union}}
  uint32_t word;
};

struct long_text {
  char *bytes;
  uint64_t length;
};
struct short_text {
  char bytes[15];
  char length;
};
union text {
  struct long_text far;
  // expected-remark@+2 {{long_text[all]?: may be read, in a union, as short_text}}
  // expected-remark@+1 {{short_text[all]?: may be read, in a union, as long_text}}
  struct short_text near;
};

struct operation {
  char sign;
  struct operation *left, *right;
};
union expression {
  struct operation operation;
  long constant;
};

long use_more(union decoded *decoded, union text *text, union expression *expression) {
  return decoded->word + text->near.length + expression->constant + expression->operation.sign;
}
