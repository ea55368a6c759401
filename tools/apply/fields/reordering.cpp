#include "fields/reordering.h"

#include "fields/statements.h"

#include "llvm/ADT/STLExtras.h"

namespace cachefrag {
namespace {

bool isCompiled(const Layout &layout, unsigned offset) {
  return llvm::none_of(layout.inactive, [&](Range range) {
    return bodyOf(layout).contains(range.begin) && range.contains(offset);
  });
}

ConditionalMembers describeBranch(const Reordering &reordering, const Branch &branch,
                                  ArrayRef<uint32_t> members) {
  ConditionalMembers result = {branch, members.front(), members.back()};
  const std::vector<uint32_t> &order = reordering.order;
  result.isRearranged =
      std::search(order.begin(), order.end(), members.begin(), members.end()) == order.end();
  const SourceFile &file = *branch.block.file;
  for (size_t other = 0; other < branch.block.branchCount(); other++) {
    Range text = branch.block.branch(other);
    if (other == branch.index || !hasCode(file, text))
      continue;
    result.hasAlternatives = true;
    result.hasOtherNames |= llvm::any_of(members, [&](uint32_t member) {
      return findWord(file.slice(text), reordering.layout->members[member].name).empty();
    });
  }
  return result;
}

} // namespace

std::optional<Reordering> findReordering(ArrayRef<BodyPart> body, const Layout &layout) {
  Reordering result;
  result.layout = &layout;
  for (uint32_t index = 0; index < layout.members.size(); index++)
    if (layout.members[index].layout.flags & CF_MEMBER_BASE)
      result.order.push_back(index);
  size_t baseCount = result.order.size();
  for (const BodyPart &part : body) {
    if (part.kind == BodyPart::OldCode) {
      llvm::append_range(result.order, membersIn(layout, part.code));
    } else if (part.kind == BodyPart::Condition) {
      size_t before = baseCount + membersIn(layout, {0, part.code.begin}).size();
      result.unconditionalBefore = std::min(result.unconditionalBefore, before);
      result.unconditionalAfter = std::min(result.unconditionalAfter, result.order.size());
    } else if (isCompiled(layout, part.code.begin)) {
      result.order.push_back(CF_NONE);
    }
  }
  if (result.order.size() - llvm::count(result.order, CF_NONE) != layout.members.size())
    return std::nullopt;
  for (const IfBlock &block : findIfBlocks(*layout.key.definition.file, bodyOf(layout)))
    for (size_t index = 0; index < block.branchCount(); index++)
      if (std::vector<uint32_t> members = membersIn(layout, block.branch(index)); !members.empty())
        result.conditionals.push_back(describeBranch(result, {block, index}, members));
  return result;
}

} // namespace cachefrag
