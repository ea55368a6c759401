#include "ir/trace/site_timing.h"

#include "cachefrag_timing.h"
#include "ir/common/flow_breaks.h"
#include "ir/common/markers.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

#include <deque>

using namespace llvm;

namespace cachefrag {
namespace {

// How a value changes from one pass through a loop to the next. A later kind outweighs an earlier.
enum class Origin {
  Unknown, // in no loop of this function: it may well come from a chain in the caller
  Early,   // from a counter, or by loads on which no later pass depends
  Chain,   // by a load from the last pass's value, as in `p = p->next`
};

// A value that some address is made from. The root has no instruction.
struct OriginNode {
  const Instruction *instruction = nullptr;
  SmallVector<OriginNode *, 2> operands;
  Origin origin = Origin::Unknown;
  size_t sitesBefore = 0; // how many of the function's sites have passed when it is known
};

} // namespace
} // namespace cachefrag

template <> struct llvm::GraphTraits<cachefrag::OriginNode *> {
  // NOLINTBEGIN(readability-identifier-naming): LLVM's names.
  using NodeRef = cachefrag::OriginNode *;
  using ChildIteratorType = NodeRef *;
  static NodeRef getEntryNode(NodeRef root) { return root; }
  static ChildIteratorType child_begin(NodeRef node) { return node->operands.begin(); }
  static ChildIteratorType child_end(NodeRef node) { return node->operands.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace cachefrag {
namespace {

class AddressOrigins {
public:
  explicit AddressOrigins(ArrayRef<Site> sites) {
    countSitesBefore(sites);
    OriginNode root;
    for (const Site &site : sites)
      addOperand(root, site.address);
    for (size_t next = 0; next < nodes.size(); next++) // NOLINT(modernize-loop-convert): it grows
      for (const Value *operand : nodes[next].instruction->operands())
        addOperand(nodes[next], operand);
    // A value's operands come before it, unless they lie on a cycle with it.
    for (auto values = scc_begin(&root); !values.isAtEnd(); ++values) {
      Origin origin = values.hasCycle() ? originOfCycle(*values) : originOf(*values->front());
      for (OriginNode *node : *values) {
        node->origin = origin;
        node->sitesBefore = sitesBefore(*node, values.hasCycle());
      }
    }
  }

  bool isEarly(const Value *address) const {
    const OriginNode *node = nodesByValue.lookup(address);
    return node && node->origin == Origin::Early;
  }

  // See cf_site_lead. `index` is that of the address's site in the function.
  uint32_t leadCode(const Value *address, size_t index) const {
    const OriginNode *node = nodesByValue.lookup(address);
    size_t lead = index + 1 - std::min(node ? node->sitesBefore : 0, index);
    return std::min<uint32_t>(Log2_64(lead), CF_SITE_LEAD_CODES - 1);
  }

private:
  void countSitesBefore(ArrayRef<Site> sites) {
    size_t count = 0;
    for (const Instruction &instruction : instructions(sites.front().instruction->getFunction())) {
      while (count < sites.size() && sites[count].instruction == &instruction)
        count++;
      sitesUpTo[&instruction] = count;
    }
  }

  // Arithmetic can be done as soon as its operands are known.
  size_t sitesBefore(const OriginNode &node, bool isOnCycle) const {
    if (isOnCycle || loads(&node) || isa_and_nonnull<PHINode>(node.instruction))
      return sitesUpTo.lookup(node.instruction);
    size_t count = 0;
    for (const OriginNode *operand : node.operands)
      count = std::max(count, operand->sitesBefore);
    return count;
  }

  void addOperand(OriginNode &user, const Value *value) {
    const auto *instruction = dyn_cast<Instruction>(value);
    if (!instruction)
      return;
    OriginNode *&node = nodesByValue[value];
    if (!node) {
      node = &nodes.emplace_back();
      node->instruction = instruction;
    }
    user.operands.push_back(node);
  }

  static bool loads(const OriginNode *node) {
    return node->instruction && node->instruction->mayReadFromMemory();
  }

  static Origin originOfCycle(ArrayRef<OriginNode *> cycle) {
    return any_of(cycle, loads) ? Origin::Chain : Origin::Early;
  }

  static Origin originOf(const OriginNode &node) {
    Origin origin = Origin::Unknown;
    for (const OriginNode *operand : node.operands)
      origin = std::max(origin, operand->origin);
    // A walk goes on while it waits for `p->item->x`.
    return origin == Origin::Chain && loads(&node) ? Origin::Early : origin;
  }

  std::deque<OriginNode> nodes;
  DenseMap<const Value *, OriginNode *> nodesByValue;
  DenseMap<const Instruction *, size_t> sitesUpTo;
};

// Between throughput and latency, since it is not known which of them holds the code up.
uint32_t quarterCyclesOf(const Instruction &instruction) {
  enum : uint32_t { Simple = 1, Access = 2, Product = 4, Call = 32, Quotient = 48, Atomic = 80 };
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&instruction);
  const auto *sum = dyn_cast<GetElementPtrInst>(&instruction);
  if (isa<PHINode, AllocaInst, BitCastInst, ZExtInst, TruncInst>(instruction) ||
      isMarker(instruction) || (intrinsic && intrinsic->isAssumeLikeIntrinsic()) ||
      (sum && sum->hasAllConstantIndices()))
    return 0;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
    return Atomic;
  if (isRealCall(instruction))
    return Call;
  if (instruction.getOpcode() == Instruction::FDiv ||
      (intrinsic && intrinsic->getIntrinsicID() == Intrinsic::sqrt) ||
      (instruction.isIntDivRem() && !isa<Constant>(instruction.getOperand(1))))
    return Quotient;
  if (isa<LoadInst, StoreInst>(instruction) || instruction.isTerminator())
    return Access;
  bool isSlow = instruction.getType()->isFPOrFPVectorTy() || instruction.isIntDivRem() ||
                instruction.getOpcode() == Instruction::Mul;
  return isSlow ? Product : Simple;
}

// How long the instruction's users wait for it. The analysis prices what they wait for a load.
uint32_t latencyQuartersOf(const Instruction &instruction) {
  enum : uint32_t { Simple = 4, ProductOrFloat = 12 };
  uint32_t least = 0;
  if (instruction.getOpcode() == Instruction::Mul || instruction.getType()->isFPOrFPVectorTy())
    least = ProductOrFloat;
  else if (isa<BinaryOperator, CmpInst, SelectInst>(instruction))
    least = Simple;
  return std::max(least, quarterCyclesOf(instruction));
}

// The longest chain by which a loop of this one block waits for its last pass, as in `sum += x`.
uint32_t carriedQuartersOf(const BasicBlock &block) {
  uint32_t longest = 0;
  for (const PHINode &phi : block.phis()) {
    SmallDenseMap<const Value *, uint32_t> readyAt = {{&phi, 0}};
    for (const Instruction &step : make_range(block.getFirstInsertionPt(), block.end()))
      for (const Value *operand : step.operands())
        if (auto known = readyAt.find(operand); known != readyAt.end()) {
          uint32_t quarters = known->second + latencyQuartersOf(step);
          readyAt[&step] = std::max(readyAt.lookup(&step), quarters);
        }
    longest = std::max(longest, readyAt.lookup(phi.getIncomingValueForBlock(&block)));
  }
  return longest;
}

// The passes of a loop without branches overlap, unless a chain holds them up. Returns what a pass
// takes, against the sum of its instructions.
double loopFactorOf(const BasicBlock &block) {
  constexpr double WithoutChain = 0.7; // from 0.4 on a core of its own to 1 on a shared one
  if (!is_contained(successors(&block), &block))
    return 1;
  double quarters = 0;
  for (const Instruction &instruction : block)
    quarters += quarterCyclesOf(instruction);
  return std::max(carriedQuartersOf(block) / quarters, WithoutChain);
}

uint32_t nearestCyclesCode(double quarters) {
  uint32_t code = 1;
  while (code + 1 < CF_SITE_CYCLES_CODES &&
         2 * quarters > cf_site_quarter_cycles(code) + cf_site_quarter_cycles(code + 1))
    code++;
  return code;
}

} // namespace

// A block's last site also takes what follows it. Blocks without a site go uncounted, since the
// trace does not show whether they ran.
void addTimingFlags(ArrayRef<Site> sites, SiteFinder &siteFinder) {
  AddressOrigins origins(sites);
  const Instruction *next = nullptr; // the first of its block that no site has taken
  double loopFactor = 1;
  for (size_t index = 0; index < sites.size(); index++) {
    const Instruction *own = sites[index].instruction;
    const BasicBlock *block = own->getParent();
    if (!index || sites[index - 1].instruction->getParent() != block) {
      next = &block->front();
      loopFactor = loopFactorOf(*block);
    }
    bool isLast = index + 1 == sites.size() || sites[index + 1].instruction->getParent() != block;
    uint32_t quarters = 0;
    for (const Instruction *end = isLast ? nullptr : own->getNextNode(); next != end;
         next = next->getNextNode())
      quarters += quarterCyclesOf(*next);
    siteFinder.rowOf(sites[index]).flags |=
        nearestCyclesCode(quarters * loopFactor) << CF_SITE_CYCLES_SHIFT |
        origins.leadCode(sites[index].address, index) << CF_SITE_LEAD_SHIFT |
        (origins.isEarly(sites[index].address) ? CF_SITE_EARLY_ADDRESS : 0);
  }
}

} // namespace cachefrag
