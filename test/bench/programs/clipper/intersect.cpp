// The work of Clipper's own benchmark, with larger polygons that are the same in every run.
#include "clipper.hpp"
#include <cstdio>
#include <random>
int main() {
  using namespace ClipperLib;
  std::minstd_rand random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp): runs are compared
  Clipper clipper;
  for (PolyType role : {ptSubject, ptClip}) {
    Path polygon(1200);
    for (IntPoint &corner : polygon)
      corner = {static_cast<cInt>(random() % 1000000), static_cast<cInt>(random() % 1000000)};
    clipper.AddPath(polygon, role, true);
  }
  Paths pieces;
  clipper.Execute(ctIntersection, pieces);
  double area = 0;
  for (const Path &piece : pieces)
    area += Area(piece);
  printf("%zu %a\n", pieces.size(), area);
}
