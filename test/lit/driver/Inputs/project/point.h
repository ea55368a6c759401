#ifndef POINT_H
#define POINT_H

struct point {
  long x, y;
};

long height(const struct point *point);

#endif
