// It merges two sequences, the old items and the new groups, as an edit distance does.
#include "fields/placement.h"

#include "llvm/ADT/STLExtras.h"

#include <array>

namespace cachefrag {
namespace {

// Costs, in moved lines.
constexpr unsigned NewLabelCost = 1000;    // any likely number of moves is better
constexpr unsigned AwayFromFieldsCost = 3; // for a field with no other above or below it
constexpr unsigned Impossible = ~0U / 2;

constexpr std::array<Access, 3> Accesses = {Access::Public, Access::Protected, Access::Private};

class Placer {
public:
  Placer(ArrayRef<Item> items, ArrayRef<FieldGroup> groups)
      : items(items), groups(groups), earliestItem(groups.size()), groupsDue(items.size()),
        costs((items.size() + 1) * (groups.size() + 1) * Accesses.size(), Impossible) {
    for (size_t group = 0; group < groups.size(); group++)
      for (size_t item = 0; item < items.size(); item++)
        relate(group, item);
    for (size_t item = items.size() + 1; item-- > 0;)
      for (size_t group = groups.size() + 1; group-- > 0;)
        for (Access access : Accesses)
          costs[indexOf(item, group, access)] =
              item == items.size() && group == groups.size()
                  ? 0
                  : std::min({costToWrite(item, group, access), costToPass(item, group, access),
                              Impossible});
  }

  // Where the costs are equal, a group follows the one before it at once.
  std::optional<std::vector<size_t>> place(Access access) const {
    if (costs[indexOf(0, 0, access)] == Impossible)
      return std::nullopt;
    std::vector<size_t> places;
    for (size_t item = 0; places.size() < groups.size();) {
      size_t group = places.size();
      if (costToWrite(item, group, access) <= costToPass(item, group, access)) {
        places.push_back(item);
        access = items[groups[group].item].accessAfter;
      } else {
        access = accessPast(items[item++], access);
      }
    }
    return places;
  }

private:
  void relate(size_t group, size_t item) {
    size_t own = groups[group].item;
    bool stays = items[item].members.empty();
    if (items[item].isBarrier ? item < own : stays && llvm::is_contained(items[own].needs, item))
      earliestItem[group] = item + 1;
    else if (items[item].isBarrier && item == own)
      earliestItem[group] = item;
    if (items[item].isBarrier ? own <= item : stays && llvm::is_contained(items[item].needs, own))
      groupsDue[item] = group + 1;
  }

  size_t indexOf(size_t item, size_t group, Access access) const {
    return (item * (groups.size() + 1) + group) * Accesses.size() + static_cast<size_t>(access);
  }

  bool hasMembers(size_t item) const { return item < items.size() && !items[item].members.empty(); }

  static Access accessPast(const Item &item, Access access) {
    return item.members.empty() ? item.accessAfter : access;
  }

  unsigned costToWrite(size_t item, size_t group, Access access) const {
    if (group == groups.size() || item < earliestItem[group])
      return Impossible;
    const Item &own = items[groups[group].item];
    unsigned cost = costs[indexOf(item, group + 1, own.accessAfter)];
    cost += own.accessBefore == access ? 0 : NewLabelCost;
    cost += groups[group].item == item ? 0 : groups[group].lineCount;
    return cost + (hasMembers(item) || hasMembers(item - 1) ? 0 : AwayFromFieldsCost);
  }

  unsigned costToPass(size_t item, size_t group, Access access) const {
    if (item == items.size() || group < groupsDue[item])
      return Impossible;
    const Item &passed = items[item];
    bool needsLabel = passed.members.empty() && !passed.isLabel && passed.accessBefore != access;
    return costs[indexOf(item + 1, group, accessPast(passed, access))] +
           (needsLabel ? NewLabelCost : 0);
  }

  ArrayRef<Item> items;
  ArrayRef<FieldGroup> groups;
  std::vector<size_t> earliestItem; // per group
  std::vector<size_t> groupsDue;    // per item: how many must be written before it is passed
  std::vector<unsigned> costs;      // of the rest, from an item, a group and an access
};

} // namespace

std::optional<std::vector<size_t>> placeGroups(ArrayRef<Item> items, ArrayRef<FieldGroup> groups,
                                               Access start) {
  return Placer(items, groups).place(start);
}

} // namespace cachefrag
