/* The members that a new order must keep apart. A needless pair only costs a little advice, while a
 * missing one could cause false sharing, so this asks for much less evidence than a finding does.
 */
#ifndef CF_ANALYSIS_SHARING_MEMBER_PAIRS_H
#define CF_ANALYSIS_SHARING_MEMBER_PAIRS_H

#include "analysis/result/result.h"
#include "analysis/sharing/hot_ranges.h"
#include "support/map.h"

struct cf_pair_list {
  struct cf_member_pair *pairs;
  uint32_t count;
};

struct cf_pair_table {
  struct cf_arena *arena;
  const struct cf_profile *profile;
  struct cf_pair_list *lists; /* per struct */
  struct cf_map indices;
};

/* Adds to the pair's misses. */
void cf_add_pair(struct cf_pair_table *table, uint32_t struct_index, uint32_t member,
                 uint32_t other_member, uint64_t misses);

struct cf_member_use;

/* Which threads use which members of which objects, in one round or in one process. */
struct cf_member_users {
  struct cf_arena arena;
  uint32_t min_intervals; /* below which a use is too rare to make a pair */
  bool is_one_round;
  struct cf_member_use *uses;
  uint32_t use_count;
  struct cf_map indices;
  uint64_t comparison_count;
};

void cf_member_users_add(struct cf_member_users *users, const struct cf_profile *profile,
                         const struct cf_hot_range *range, uint32_t thread);

/* Turns the uses into pairs, and forgets them. `apart` gets the members that lie on different lines
 * today and must stay so. `disjoint` gets those on one line that no thread uses both of. */
void cf_member_users_flush(struct cf_member_users *users, struct cf_pair_table *apart,
                           struct cf_pair_table *disjoint, uint32_t line_bytes);

#endif
