// A use counts on every member that it spells out. Anonymous members are listed in their struct.
// RUN: %expect %s %t --levels=0,2,s
// expect: field sprite.position loads=13 stores=2
// expect: field vector.x loads=10 stores=0
// expect: field vector.y loads=6 stores=2
// expect: struct vector size=8 whole_loads=3 whole_stores=3
// expect: field sprite.path loads=6
// expect: field sprite.frame offset=32 loads=4
// expect: field sprite.high offset=34 stores=5
// expect: field sprite.shown offset=36 bit_offset=0 bit_width=1 loads=7 stores=0
// expect: field sprite.depth bit_offset=3 bit_width=6 loads=8 stores=17
// expect: field sprite.name size=0 stores=11
// expect: field sprite::limits.most loads=12
// expect: field word.bytes loads=1 stores=0
// expect: field word.value loads=0 stores=1
#include "case.h"

typedef struct {
  int x, y;
} vector;

union word {
  unsigned value;
  unsigned char bytes[4];
};

struct sprite {
  vector position;
  vector path[3];
  union {
    int frame;
    struct {
      short low, high;
    };
  };
  unsigned shown : 1, : 2, depth : 6;
  struct {
    int least, most;
  } limits;
  char name[];
};

int main(void) {
  struct sprite *sprite = line_aligned(2, sizeof *sprite);
  long sum = 0;
  REPEAT(10, sprite, sum += sprite->position.x);
  REPEAT(2, sprite, (&sprite->position)->y = 1);
  REPEAT(3, sprite, vector copy = sprite->position; KEEP(&copy));
  REPEAT(6, sprite, sum += sprite->path[repeat_ % 3].y);
  REPEAT(4, sprite, sum += sprite->frame);
  REPEAT(5, sprite, sprite->high = 1);
  REPEAT(7, sprite, sum += sprite->shown);
  REPEAT(8, sprite, sprite->depth++);
  REPEAT(9, sprite, sprite->depth = 2);
  REPEAT(11, sprite, sprite->name[repeat_] = 'n');
  REPEAT(12, sprite, sum += sprite->limits.most);
  union word word;
  word.value = 0x01010101;
  printf("%ld\n", sum + word.bytes[1]);
}
