// A unit of ABI version 1 is counted beside a new one. Its tables come from the saved profile.
// RUN: %fresh && %cc -O1 -I%root/include -I%root/runtime %s -o host
// RUN: env CACHEFRAG_OPTIONS=profile=run ./host %root/test/profiles/version1.profile 2> log
// RUN: not grep warning log && grep 'SUMMARY: cachefrag:' log
// RUN: cachefrag report --format=json run | jq -c '[.structs[] | {(.name): .fields[0]}] | add' > json
// RUN: jq -e '.order.loads == 500 and .recent.stores == 7' json
#include "Inputs/host.h"

#include "profile/format.h"

struct recent {
  long field;
};

static const struct cf_tables_v1 *read_tables(const char *path) {
  static uint64_t file[1 << 14];
  REQUIRE(read(open(path, O_RDONLY), file, sizeof file) > 0);
  const struct cf_chunk_header *chunk = (void *)((struct cf_file_header *)file + 1);
  while (chunk->kind != CF_CHUNK_TABLES_V1)
    chunk = (const void *)((const char *)(chunk + 1) + chunk->payload_bytes);
  return (const void *)(chunk + 1);
}

/* The one counter of the run that is book.c's loop. */
static uint32_t loop_counter(const struct cf_tables_v1 *tables) {
  const char *bytes = (const char *)tables;
  const struct cf_abi_run *run = (const void *)(bytes + tables->tables[CF_TABLE_RUNS].offset_bytes);
  const struct cf_abi_term *terms =
      (const void *)(bytes + tables->tables[CF_TABLE_TERMS].offset_bytes);
  run += tables->tables[CF_TABLE_RUNS].count - 1;
  REQUIRE(run->term_count == 1);
  return terms[run->first_term].counter;
}

int main(int argc, char **argv) {
  static uint64_t spare[64];
  static struct cf_unit_handle unit = {
      .abi_version = 1, .spare_counters = spare, .counters_offset_bytes = CF_UNATTACHED};
  const struct cf_tables_v1 *tables = read_tables(argv[argc - 1]);
  unit.tables = (const void *)tables;
  __cachefrag_register(&unit);
  uint64_t *counters = __cachefrag_attach(&unit);
  REQUIRE(counters != spare);
  counters[loop_counter(tables)] += 500;

  struct recent recent;
  TOUCH(7, recent, field);
}
