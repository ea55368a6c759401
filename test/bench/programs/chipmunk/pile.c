/* Drops 5,000 bodies into a box, and prints where they come to rest. */
#include "chipmunk/chipmunk.h"
#include <stdio.h>
enum { COLS = 100, N = 5000, STEPS = 80 };
int main(void) {
  static cpBody *body[N];
  cpSpace *space = cpSpaceNew();
  cpSpaceSetGravity(space, cpv(0, -100));
  cpVect wall[] = {{-6, 2000}, {-6, -5}, {COLS * 10 + 1, -5}, {COLS * 10 + 1, 2000}};
  for (int i = 0; i < 3; i++)
    cpSpaceAddShape(space, cpSegmentShapeNew(cpSpaceGetStaticBody(space), wall[i], wall[i + 1], 1));
  for (int i = 0; i < N; i++) {
    cpBody *b = body[i] = cpSpaceAddBody(space, cpBodyNew(1, 15));
    cpBodySetPosition(b, cpv(i % COLS * 10 + i / COLS % 2 * 5, i / COLS * 9));
    cpShape *s = i % 4 ? cpCircleShapeNew(b, 5, cpvzero) : cpBoxShapeNew(b, 8, 8, 0);
    cpShapeSetFriction(cpSpaceAddShape(space, s), 0.7);
  }
  for (int i = 0; i < STEPS; i++)
    cpSpaceStep(space, 1.0 / 60);
  for (int i = 0; i < N; i++)
    printf("%a %a\n", cpBodyGetPosition(body[i]).x, cpBodyGetPosition(body[i]).y);
}
