/* The copies live in a small set-associative table. A function has one set, in which its callers
 * and threads compete with those of a few other functions; the most frequent stay. */
#include "collect/sample/stacks.h"

#include "collect/sample/unwind.h"
#include "collect/store/store.h"
#include "collect/system/lock.h"
#include "collect/system/system.h"
#include "support/numbers.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum { WAYS = 8, SETS = CF_SNAPSHOT_COUNT / WAYS, SMALLEST_PAGE_BYTES = 4096 };

struct entry {
  /* Two calls of a function nearly always differ in depth if they differ in callers. */
  uint64_t stack_address;
  uint32_t function_site, thread;
  uint32_t times_seen; /* 0 while it is empty */
  uint32_t score;      /* rises when it is seen, and falls when another wants its place */
  bool is_unwound;
  struct cf_stack_chunk *saved;
};

static struct {
  atomic_bool is_busy; /* guards the rest */
  struct entry entries[CF_SNAPSHOT_COUNT];
  struct cf_snapshot *snapshots;
  uint64_t module_hashes[CF_MAX_MODULES];
  uint32_t module_count;
} table;

static bool try_take_table(void) { return !atomic_exchange(&table.is_busy, true); }

/* The stack may be a coroutine's, which can end anywhere, so the kernel does the copying: it stops
 * at the first page that it cannot read. */
static uint32_t copy_stack(char *stack_copy, char *stack) {
  struct iovec pages[CF_STACK_COPY_BYTES / SMALLEST_PAGE_BYTES + 2];
  size_t page_count = 0;
  for (char *next = stack, *end = stack + CF_STACK_COPY_BYTES; next < end;) {
    size_t rest_of_page = SMALLEST_PAGE_BYTES - (uintptr_t)next % SMALLEST_PAGE_BYTES;
    pages[page_count] = (struct iovec){next, CF_MIN(rest_of_page, (size_t)(end - next))};
    next += pages[page_count++].iov_len;
  }
  long copied_bytes =
      syscall(SYS_process_vm_readv, (long)cf_thread_id(),
              &(struct iovec){stack_copy, CF_STACK_COPY_BYTES}, 1L, pages, page_count, 0L);
  return copied_bytes > 0 ? (uint32_t)copied_bytes : 0;
}

static void take_snapshot(struct cf_snapshot *snapshot, const struct cf_check *check,
                          const uint64_t *registers) {
  memcpy(snapshot->registers, registers, sizeof snapshot->registers);
  snapshot->copied_bytes = copy_stack(snapshot->stack_copy, (char *)registers[CF_STACK_POINTER]);
  snapshot->thunk = (uintptr_t)check->thunk;
  snapshot->tables = check->unit->tables;
  snapshot->tables_hash = check->unit->tables->hash;
}

static void count_stack(const struct cf_check *check, const struct entry *seen,
                        const uint64_t *registers) {
  struct entry *set = &table.entries[cf_mix(seen->function_site) % SETS * WAYS];
  struct entry *rarest = set;
  for (struct entry *entry = set; entry < set + WAYS; entry++) {
    if (entry->times_seen && entry->function_site == seen->function_site &&
        entry->thread == seen->thread && entry->stack_address == seen->stack_address) {
      entry->times_seen++;
      entry->score++;
      return;
    }
    if (entry->score < rarest->score)
      rarest = entry;
  }
  if (rarest->score) {
    rarest->score--;
    return;
  }
  *rarest = *seen;
  take_snapshot(&table.snapshots[rarest - table.entries], check, registers);
}

void cf_stacks_note(const struct cf_check *check, uint32_t thread, const uint64_t *registers) {
  if (!registers || !try_take_table())
    return;
  if (!table.snapshots)
    table.snapshots = cf_map_memory(CF_SNAPSHOT_COUNT * sizeof *table.snapshots);
  if (table.snapshots)
    count_stack(check,
                &(struct entry){
                    .stack_address = (uintptr_t)check,
                    .function_site = check->function_site,
                    .thread = thread,
                    .times_seen = 1,
                    .score = 1,
                },
                registers);
  table.is_busy = false;
}

/* The module's number in the profile, or CF_NONE. */
static uint32_t save_module(const struct cf_unwound_module *module) {
  size_t size_bytes = sizeof module->header + strlen(module->path) + 1;
  uint64_t hash = cf_hash_bytes(module, size_bytes);
  for (uint32_t i = 0; i < table.module_count; i++)
    if (table.module_hashes[i] == hash)
      return i;
  if (table.module_count == CF_MAX_MODULES ||
      !cf_store_add(CF_CHUNK_MODULE, size_bytes, module, size_bytes))
    return CF_NONE;
  table.module_hashes[table.module_count] = hash;
  return table.module_count++;
}

static void save_stack(struct entry *entry, struct cf_unwound_stack *stack,
                       const uint32_t *module_numbers) {
  uint32_t count = 0;
  for (; count < stack->header.frame_count; count++) {
    stack->frames[count].module = module_numbers[stack->frames[count].module];
    if (stack->frames[count].module == CF_NONE)
      break;
  }
  stack->header = (struct cf_stack_chunk){.function_site = entry->function_site,
                                          .thread = entry->thread,
                                          .times_seen = entry->times_seen,
                                          .frame_count = count};
  size_t size_bytes = sizeof stack->header + count * sizeof *stack->frames;
  entry->is_unwound = true;
  if (count)
    entry->saved = cf_store_add(CF_CHUNK_STACK, size_bytes, stack, size_bytes);
}

static void save_new_stacks(struct cf_arena *arena) {
  const struct cf_snapshot *snapshots[CF_SNAPSHOT_COUNT] = {0};
  bool has_new = false;
  for (uint32_t i = 0; i < CF_SNAPSHOT_COUNT; i++) {
    struct entry *entry = &table.entries[i];
    if (entry->saved)
      entry->saved->times_seen = entry->times_seen;
    if (entry->times_seen && !entry->is_unwound) {
      snapshots[i] = &table.snapshots[i];
      has_new = true;
    }
  }
  struct cf_unwound *unwound = has_new ? cf_unwind(arena, snapshots) : NULL;
  if (!unwound)
    return;
  uint32_t module_numbers[CF_MAX_MODULES] = {0};
  cf_lock();
  for (uint32_t i = 0; i < unwound->module_count; i++)
    module_numbers[i] = save_module(&unwound->modules[i]);
  for (uint32_t i = 0; i < CF_SNAPSHOT_COUNT; i++)
    if (snapshots[i])
      save_stack(&table.entries[i], &unwound->stacks[i], module_numbers);
  cf_unlock();
}

bool cf_stacks_save(void) {
  static struct cf_arena arena; /* guarded like the table */
  jmp_buf on_exhaustion;
  /* Sleeping lets the holder run, whatever its priority. */
  while (!try_take_table())
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 100000}, NULL);
  arena = (struct cf_arena){.on_exhaustion = &on_exhaustion};
  if (setjmp(on_exhaustion) == 0)
    save_new_stacks(&arena);
  cf_arena_release(&arena);
  arena.on_exhaustion = NULL;
  bool has_copies = false;
  for (uint32_t i = 0; i < CF_SNAPSHOT_COUNT; i++)
    has_copies |= table.entries[i].times_seen != 0;
  table.is_busy = false;
  return has_copies;
}

void cf_stacks_clear(void) {
  /* A report may hold the table and want the lock. Stacks that outlive a reset are still true. */
  if (!try_take_table())
    return;
  for (struct entry *entry = table.entries; entry < table.entries + CF_SNAPSHOT_COUNT; entry++) {
    if (entry->saved)
      entry->saved->times_seen = 0;
    *entry = (struct entry){0};
  }
  table.is_busy = false;
}

void cf_stacks_after_fork(void) {
  memset(table.entries, 0, sizeof table.entries);
  table.module_count = 0;
  table.is_busy = false;
}
