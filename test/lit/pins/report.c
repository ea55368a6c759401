// A pin reaches the report, and keeps a scattered struct from being reordered.
// RUN: %expect %s %t --levels=2
// expect: pinned record
// expect: no-suggestion record
// expect: together twin key checksum
#include "case.h"

struct record {
  long key;
  char body[120];
  long checksum;
  char tail[120];
};

struct twin {
  long key;
  char body[120];
  long checksum;
  char tail[120];
};

int main(void) {
  const size_t count = 50000;
  struct record *records = line_aligned(count, sizeof *records);
  struct twin *twins = line_aligned(count, sizeof *twins);
  uint64_t seed = 1;
  REPEAT(1000000, records, {
    struct record *record = &records[next_index(&seed, count)];
    struct twin *twin = &twins[next_index(&seed, count)];
    record->checksum += record->key;
    twin->checksum += twin->key;
    KEEP(twin);
  });
  return fwrite(records, sizeof *records, 1, stdout) != 1;
}
