#include "ir/trace/merged_accesses.h"

#include "ir/intake/field_tags.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

#include <map>

using namespace llvm;

namespace cachefrag {
namespace {

// An address that is one of a few constant offsets from a pointer.
struct Choice {
  Value *root = nullptr;
  SmallVector<int64_t, 4> offsetsBytes;
};

SmallVector<Value *, 4> alternativesOf(Value *value) {
  if (auto *select = dyn_cast<SelectInst>(value))
    return {select->getTrueValue(), select->getFalseValue()};
  if (auto *phi = dyn_cast<PHINode>(value))
    return SmallVector<Value *, 4>(phi->incoming_values());
  if (auto *widened = dyn_cast<ZExtInst>(value); widened && widened->getSrcTy()->isIntegerTy(1))
    return {ConstantInt::get(value->getType(), 0), ConstantInt::get(value->getType(), 1)};
  return {};
}

Choice choiceOfIndex(GetElementPtrInst &element, const DataLayout &layout) {
  TypeSize stride = layout.getTypeAllocSize(element.getSourceElementType());
  if (element.getNumIndices() != 1 || stride.isScalable())
    return {};
  Choice choice{element.getPointerOperand(), {}};
  for (Value *index : alternativesOf(element.getOperand(1))) {
    auto *constant = dyn_cast<ConstantInt>(index);
    if (!constant || !constant->getValue().isIntN(31))
      return {};
    choice.offsetsBytes.push_back(int64_t(constant->getZExtValue() * stride.getFixedValue()));
  }
  return choice;
}

Choice choiceOf(Value *address, const DataLayout &layout) {
  if (auto *element = dyn_cast<GetElementPtrInst>(address))
    return choiceOfIndex(*element, layout);
  Choice choice;
  for (Value *alternative : alternativesOf(address)) {
    auto [root, offsetBytes] = splitAddress(alternative, layout);
    if (root == address || (choice.root && choice.root != root))
      return {};
    choice.root = root;
    choice.offsetsBytes.push_back(offsetBytes);
  }
  return choice;
}

// The load in `p = p->next`, where the loop leads its result back to its address.
Choice choiceOfListStep(Instruction &load, Value *address, const DataLayout &layout) {
  auto [root, offsetBytes] = splitAddress(address, layout);
  auto *node = dyn_cast<PHINode>(root);
  if (!node || !is_contained(node->incoming_values(), &load))
    return {};
  return {root, {offsetBytes}};
}

// A field as an access sees it: offset, size, and whether it is written.
using Shape = std::tuple<int64_t, uint64_t, bool>;

// For each struct, the fields that some code's source uses, and whether a tag accounts for that.
using FieldUses = std::map<uint32_t, std::map<Shape, bool>>;

template <typename Instructions>
FieldUses fieldUsesOf(Instructions &&code, const Session &session) {
  const UnitTables &source = session.frontend;
  FieldUses uses;
  for (Instruction &instruction : code)
    if (std::optional<CountMarker> marker = CountMarker::match(instruction))
      for (uint32_t run : session.markGroups[marker->index()])
        for (const cf_abi_use &use :
             ArrayRef(source.uses).slice(source.runs[run].first_use, source.runs[run].use_count))
          if (use.field != CF_NONE && use.kind != CF_USE_ESCAPE) {
            const cf_abi_field &field =
                source.fields[source.structs[use.struct_index].first_field + use.field];
            Shape shape(field.offset_bits / 8, field.size_bytes, use.kind == CF_USE_STORE);
            uses[use.struct_index][shape] = false;
          }
  for (Instruction &instruction : code)
    if (std::optional<FieldTag> tag = trustedTag(instruction, session)) {
      Shape shape(tag->offsetBytes, tag->sizeBytes, instruction.mayWriteToMemory());
      if (auto found = uses[tag->structIndex].find(shape); found != uses[tag->structIndex].end())
        found->second = true;
    }
  return uses;
}

// The only struct that has a used field at each offset, with one of them unaccounted for.
std::optional<uint32_t> structBehind(const Choice &choice, const Access &access,
                                     const FieldUses &uses) {
  SmallVector<uint32_t, 2> fitting;
  for (const auto &[structIndex, fields] : uses) {
    bool fits = true;
    bool isAccountedFor = true;
    for (int64_t offsetBytes : choice.offsetsBytes) {
      auto field = fields.find({offsetBytes, access.sizeBytes, access.kind != CF_SITE_LOAD});
      fits = fits && field != fields.end();
      isAccountedFor = isAccountedFor && fits && field->second;
    }
    if (fits && !isAccountedFor)
      fitting.push_back(structIndex);
  }
  return fitting.size() == 1 ? std::optional(fitting.front()) : std::nullopt;
}

} // namespace

void markMergedAccesses(Function &function, const Session &session) {
  const DataLayout &layout = function.getParent()->getDataLayout();
  std::optional<FieldUses> uses;
  for (Instruction &instruction : instructions(function)) {
    std::optional<Access> access = accessOf(instruction);
    if (!access || trustedTag(instruction, session))
      continue;
    std::optional<uint32_t> structIndex;
    Choice choice = choiceOfListStep(instruction, access->address, layout);
    if (choice.root) {
      // One offset says little, so only the fields of the load's own block count.
      structIndex = structBehind(choice, *access, fieldUsesOf(*instruction.getParent(), session));
    } else if (choice = choiceOf(access->address, layout); !all_equal(choice.offsetsBytes)) {
      if (!uses)
        uses = fieldUsesOf(instructions(function), session);
      structIndex = structBehind(choice, *access, *uses);
    }
    if (structIndex) {
      IRBuilder<> builder(&instruction);
      ObjectMarker::create(builder, choice.root, {*structIndex, 0, 0, false});
    }
  }
}

} // namespace cachefrag
