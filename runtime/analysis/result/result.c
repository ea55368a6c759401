#include "analysis/result/result.h"

const char *cf_finding_kind_name(enum cf_finding_kind kind) {
  static const char *const names[] = {[CF_FINDING_HOT_COLD] = "hot-cold",
                                      [CF_FINDING_SPLIT] = "split",
                                      [CF_FINDING_FALSE_SHARING] = "false-sharing"};
  return names[kind];
}

bool cf_has_advice(const struct cf_struct_analysis *entry) {
  return entry->finding_count || entry->suggestion;
}
