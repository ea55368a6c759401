// A unit of ABI version 2 describes its loads in another form, so no load is timed once one is
// there. Its tables come from the saved profile.
// RUN: %fresh && %cc -O1 -I%root/include -I%root/runtime %s -o host
// RUN: ./host %root/test/profiles/version2.profile 2>&1 | FileCheck %s --implicit-check-not=warning
// CHECK: Waiting time was not measured: the run had no usable clock.
// CHECK: SUMMARY: cachefrag: 1 struct
#include "Inputs/host.h"

#include "profile/format.h"

static struct item {
  long first, cold[30], last;
} items[4096];

static const void *read_tables(const char *path) {
  static uint64_t file[1 << 14];
  REQUIRE(read(open(path, O_RDONLY), file, sizeof file) > 0);
  const struct cf_chunk_header *chunk = (void *)((struct cf_file_header *)file + 1);
  while (chunk->kind != CF_CHUNK_TABLES)
    chunk = (const void *)((const char *)(chunk + 1) + chunk->payload_bytes);
  return chunk + 1;
}

int main(int argc, char **argv) {
  static uint64_t spare[64];
  static struct cf_unit_handle unit = {
      .abi_version = 2, .spare_counters = spare, .counters_offset_bytes = CF_UNATTACHED};
  unit.tables = read_tables(argv[argc - 1]);
  __cachefrag_register(&unit);
  REQUIRE(__cachefrag_attach(&unit) != spare);

  uint64_t seed = 1;
  for (int i = 0; i < 600000; i++) {
    struct item *item = &items[next_index(&seed, 4096)];
    REPEAT(1, item, item->first = item->last);
  }
}
