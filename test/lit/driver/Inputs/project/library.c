#include "point.h"

long height(const struct point *point) { return point->y; }
