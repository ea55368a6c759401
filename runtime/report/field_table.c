#include "report/field_table.h"

#include "profile/score.h"
#include "support/numbers.h"
#include "support/sort.h"

#include <inttypes.h>
#include <limits.h>

enum { MAX_ROWS = 24, NAME_COLUMNS = 36, BAR_COLUMNS = 8, ROUNDED_COLUMNS = 6, EXACT_COLUMNS = 13 };

/* A field with this much of the struct's waiting keeps its row, however seldom it is used. */
#define KEPT_WAIT_SHARE 0.1

/* A boundary is marked if its hotter side has this much of the hottest field's count. The others
 * lie between cold fields and add little to the score, so only a full table marks them. */
#define HOT_SHARE_OF_HOTTEST 0.1

#define BOUNDARY_HEADING "vs. previous"

/* A field and a hole on each side. */
enum { MAX_LONE_ROWS = 3 };

/* A filler is a hole or a base class. */
enum row_kind { ROW_FIELD, ROW_FOLD, ROW_FILLER };

struct row {
  enum row_kind kind;
  const char *name, *type;
  uint64_t start_bytes, end_bytes;
  uint64_t counts[CF_USE_KIND_COUNT];
  double heat;          /* from 0 to 1 */
  double wait_share;    /* of the struct's waiting */
  uint32_t field_count; /* that it stands for */
  int32_t doublings;    /* of the boundary before its first field, or 0 */
  bool kept;            /* it is not to be folded */
};

struct table {
  const struct cf_printer *printer;
  struct row *rows;
  uint32_t row_count;
  uint64_t end_bytes;
  size_t name_columns;
  int count_columns;
  bool has_escapes, has_visits, has_waits, has_boundaries;
};

static void add_filler(struct table *table, const char *name, uint64_t start_bytes,
                       uint64_t end_bytes) {
  CF_APPEND(table->printer->arena, table->rows, table->row_count,
            (struct row){ROW_FILLER, name, "", start_bytes, end_bytes, .kept = false});
  table->end_bytes = CF_MAX(table->end_bytes, end_bytes);
}

static void add_hole_before(struct table *table, uint64_t start_bytes) {
  if (start_bytes > table->end_bytes)
    add_filler(table, "(hole)", table->end_bytes, start_bytes);
}

static void add_field(struct table *table, const struct cf_field *field, double heat,
                      double wait_share, int32_t doublings) {
  const struct cf_printer *printer = table->printer;
  struct row row = {.kind = ROW_FIELD,
                    .name = cf_shown(printer, field->name, NAME_COLUMNS),
                    .type = printer->full ? cf_shown(printer, field->type, NAME_COLUMNS) : "",
                    .start_bytes = field->offset_bits / CHAR_BIT,
                    .heat = heat > 0 ? CF_MIN(heat, 1) : 0,
                    .wait_share = wait_share,
                    .field_count = 1,
                    .doublings = doublings};
  row.end_bytes = row.start_bytes + field->size_bytes;
  memcpy(row.counts, field->counts, sizeof row.counts);
  if (field->bit_width)
    row.name = cf_format(printer->arena, "%s:%u", row.name, field->bit_width);
  add_hole_before(table, row.start_bytes);
  CF_APPEND(printer->arena, table->rows, table->row_count, row);
  table->end_bytes = CF_MAX(table->end_bytes, row.end_bytes);
  table->has_escapes |= field->counts[CF_USE_ESCAPE] != 0;
}

static void add_base(struct table *table, const struct cf_member *member) {
  uint64_t start_bytes = member->offset_bits / CHAR_BIT;
  const char *name = cf_shown(table->printer, member->name, NAME_COLUMNS);
  add_hole_before(table, start_bytes);
  add_filler(table, *name == '(' ? name : cf_format(table->printer->arena, "(base %s)", name),
             start_bytes, start_bytes + member->size_bits / CHAR_BIT);
}

static int32_t marked_doublings(const struct table *table, struct cf_boundary boundary,
                                uint64_t hottest_count) {
  bool is_hot = cf_share(boundary.higher_count, hottest_count) >= HOT_SHARE_OF_HOTTEST;
  return is_hot || table->printer->full ? boundary.doublings : 0;
}

static void add_rows(struct table *table, const struct cf_struct_analysis *entry) {
  const struct cf_struct *record = entry->record;
  uint64_t hottest_count = 0;
  for (uint32_t i = 0; i < record->field_count; i++)
    hottest_count = CF_MAX(hottest_count, cf_field_count(&record->fields[i]));
  const struct cf_boundary *boundaries = cf_find_boundaries(table->printer->arena, record);
  uint32_t next = 0;
  uint32_t next_inner = 0;
  for (uint32_t i = 0; i < record->member_count; i++) {
    uint32_t first = next;
    for (; next < record->field_count && record->fields[next].member == i; next++)
      add_field(table, &record->fields[next],
                table->has_visits ? entry->field_visit_shares[next]
                                  : cf_share(cf_field_count(&record->fields[next]), hottest_count),
                table->has_waits ? entry->waits.field_shares[next] / entry->waits.share : 0,
                marked_doublings(table, boundaries[next], hottest_count));
    for (;
         next_inner < entry->union_field_count && entry->union_fields[next_inner].field.member == i;
         next_inner++) {
      const struct cf_union_field *inner = &entry->union_fields[next_inner];
      add_field(table, &inner->field,
                table->has_visits ? inner->visit_share
                                  : cf_share(cf_field_count(&inner->field), hottest_count),
                0, 0);
    }
    if (next == first && (record->members[i].flags & CF_MEMBER_BASE) &&
        record->members[i].size_bits)
      add_base(table, &record->members[i]);
  }
  add_hole_before(table, record->size_bytes);
}

static struct row fold(const struct row *rows, uint32_t count) {
  struct row sum = {.kind = ROW_FOLD, .type = "", .start_bytes = rows->start_bytes};
  for (uint32_t i = 0; i < count; i++) {
    if (!sum.field_count) {
      sum.name = rows[i].name;
      sum.doublings = rows[i].doublings;
    }
    sum.field_count += rows[i].field_count;
    sum.start_bytes = CF_MIN(sum.start_bytes, rows[i].start_bytes);
    sum.end_bytes = CF_MAX(sum.end_bytes, rows[i].end_bytes);
    sum.heat = CF_MAX(sum.heat, rows[i].heat);
    sum.wait_share += rows[i].wait_share;
    for (int kind = 0; kind < CF_USE_KIND_COUNT; kind++)
      sum.counts[kind] = cf_add_saturating(sum.counts[kind], rows[i].counts[kind]);
  }
  return sum;
}

static bool starts_line(const struct table *table, const struct row *rows, uint32_t index) {
  uint32_t line_bytes = table->printer->report->analysis.cache.line_bytes;
  return index && rows[index].start_bytes / line_bytes > rows[index - 1].start_bytes / line_bytes;
}

static uint32_t printed_rows(const struct table *table, const struct row *rows, uint32_t count) {
  uint32_t printed = count;
  for (uint32_t i = 0; i < count; i++)
    printed += starts_line(table, rows, i);
  return printed;
}

/* Fills `folded` and returns its length. */
static uint32_t fold_runs(const struct table *table, struct row *folded) {
  uint32_t count = 0;
  for (uint32_t first = 0, end = 1; first < table->row_count; first = end++) {
    while (!table->rows[first].kept && end < table->row_count && !table->rows[end].kept)
      end++;
    struct row sum = fold(&table->rows[first], end - first);
    /* A lone field keeps its true offset and size, and the holes beside it. */
    bool is_lone = sum.field_count <= 1 && end - first <= MAX_LONE_ROWS;
    for (uint32_t i = first; is_lone && i < end; i++)
      folded[count++] = table->rows[i];
    if (!is_lone)
      folded[count++] = sum;
  }
  return count;
}

static int hottest_first(const void *left, const void *right, const void *context) {
  const struct row *rows = context;
  const struct row *a = &rows[*(const uint32_t *)left];
  const struct row *b = &rows[*(const uint32_t *)right];
  if (CF_MAX(a->wait_share, b->wait_share) >= KEPT_WAIT_SHARE && a->wait_share != b->wait_share)
    return CF_COMPARE(b->wait_share, a->wait_share);
  if (a->heat != b->heat)
    return CF_COMPARE(b->heat, a->heat);
  return CF_COMPARE(b->counts[CF_USE_LOAD], a->counts[CF_USE_LOAD]);
}

static bool is_used(const struct row *row) {
  return row->heat > 0 || row->counts[CF_USE_LOAD] || row->counts[CF_USE_STORE];
}

/* Keeps fields, hottest first, for as long as the table fits. */
static void shorten(struct table *table) {
  struct cf_arena *arena = table->printer->arena;
  uint32_t *order = CF_NEW(arena, uint32_t, table->row_count);
  for (uint32_t i = 0; i < table->row_count; i++)
    order[i] = i;
  cf_sort(arena, order, table->row_count, sizeof *order, hottest_first, table->rows);
  struct row *folded = CF_NEW(arena, struct row, table->row_count);
  for (uint32_t i = 0; i < CF_MIN(table->row_count, MAX_ROWS); i++) {
    struct row *row = &table->rows[order[i]];
    row->kept = is_used(row);
    if (printed_rows(table, folded, fold_runs(table, folded)) > MAX_ROWS) {
      row->kept = false;
      break;
    }
  }
  table->row_count = fold_runs(table, folded);
  table->rows = folded;
  for (uint32_t i = 0; i < table->row_count; i++)
    if (folded[i].field_count > 1)
      folded[i].name = cf_format(arena, "%s +%u more", folded[i].name, folded[i].field_count - 1);
}

/* Without the spaces at its end. */
static void end_line(struct cf_text *out, const char *plain) {
  while (out->bytes[out->size_bytes - 1] == ' ')
    out->size_bytes--;
  cf_text_printf(out, "%s\n", plain);
}

static void print_heading(const struct table *table) {
  const struct cf_printer *printer = table->printer;
  cf_text_printf(printer->out, "   %soffset  size  %s %*s %*s", printer->color.faint,
                 cf_padded(printer->arena, "field", table->name_columns), table->count_columns,
                 "loads", table->count_columns, "stores");
  if (table->has_escapes)
    cf_text_printf(printer->out, " %*s", table->count_columns + 1, "escapes");
  cf_text_printf(printer->out, "%s%s", table->has_waits ? " waits" : "",
                 table->has_visits ? " visits" : "");
  if (table->has_boundaries)
    cf_text_printf(printer->out, "  %*s  %s", BAR_COLUMNS, "", BOUNDARY_HEADING);
  cf_text_printf(printer->out, "%s\n", printer->color.plain);
}

static const char *shown_boundary(struct cf_arena *arena, int32_t doublings) {
  if (doublings > 0)
    return cf_format(arena, "2^%-2d hotter", doublings);
  return doublings ? cf_format(arena, "2^%-2d colder", -doublings) : "";
}

static void print_counts(const struct table *table, const struct row *row) {
  const struct cf_printer *printer = table->printer;
  for (int kind = 0; kind < (table->has_escapes ? CF_USE_KIND_COUNT : CF_USE_ESCAPE); kind++)
    cf_text_printf(printer->out, " %*s", table->count_columns + (kind == CF_USE_ESCAPE),
                   printer->full ? cf_format(printer->arena, "%" PRIu64, row->counts[kind])
                                 : cf_rounded(printer->arena, row->counts[kind]));
  if (table->has_waits)
    cf_text_printf(printer->out, " %5s",
                   row->wait_share > 0 ? cf_percent(printer->arena, row->wait_share) : "");
  if (table->has_visits)
    cf_text_printf(printer->out, " %6s",
                   row->heat > 0 ? cf_percent(printer->arena, row->heat) : "");
  int bar_columns = (int)(row->heat * BAR_COLUMNS + 0.5);
  cf_text_printf(printer->out, "  ");
  if (bar_columns)
    cf_text_printf(printer->out, "%s%.*s%s", printer->color.hot, bar_columns, "########",
                   printer->color.plain);
  cf_text_printf(printer->out, "%*s", BAR_COLUMNS - bar_columns, "");
  if (table->has_boundaries)
    cf_text_printf(printer->out, "  %-*s", (int)strlen(BOUNDARY_HEADING),
                   shown_boundary(printer->arena, row->doublings));
  cf_text_printf(printer->out, "  %s", row->type);
}

static void print_row(const struct table *table, const struct row *row) {
  const struct cf_printer *printer = table->printer;
  bool faint = row->kind != ROW_FIELD;
  cf_text_printf(printer->out, "   %s%6" PRIu64 " %5" PRIu64 "  %s",
                 faint ? printer->color.faint : "", row->start_bytes,
                 row->end_bytes - row->start_bytes,
                 cf_padded(printer->arena, row->name, table->name_columns));
  if (row->field_count)
    print_counts(table, row);
  end_line(printer->out, faint ? printer->color.plain : "");
}

static void print_border(const struct table *table, const struct row *row) {
  const struct cf_printer *printer = table->printer;
  size_t columns =
      strlen("offset  size  ") + table->name_columns + 2 * ((size_t)table->count_columns + 1);
  char *rule = memset(CF_NEW(printer->arena, char, columns + 1), '-', columns);
  cf_text_printf(printer->out, "   %s%s line %" PRIu64 "%s\n", printer->color.faint, rule,
                 row->start_bytes / printer->report->analysis.cache.line_bytes,
                 printer->color.plain);
}

void cf_print_field_table(const struct cf_printer *printer,
                          const struct cf_struct_analysis *entry) {
  struct table table = {.printer = printer,
                        .name_columns = strlen("field"),
                        .count_columns = printer->full ? EXACT_COLUMNS : ROUNDED_COLUMNS,
                        .has_visits = entry->has_misses && entry->field_visit_shares,
                        .has_waits =
                            cf_is_waited_for(printer->report, entry) && entry->waits.field_shares};
  add_rows(&table, entry);
  if (!printer->full && printed_rows(&table, table.rows, table.row_count) > MAX_ROWS)
    shorten(&table);
  for (uint32_t i = 0; i < table.row_count; i++) {
    table.name_columns = CF_MAX(table.name_columns,
                                CF_MIN(cf_columns(table.rows[i].name), 2 * (size_t)NAME_COLUMNS));
    table.has_boundaries |= table.rows[i].doublings != 0;
  }
  print_heading(&table);
  for (uint32_t i = 0; i < table.row_count; i++) {
    if (starts_line(&table, table.rows, i))
      print_border(&table, &table.rows[i]);
    print_row(&table, &table.rows[i]);
  }
}
