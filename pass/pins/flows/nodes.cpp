#include "pins/flows/nodes.h"

#include "support/numbers.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// A row has room for this many, with its other operands.
constexpr size_t MaxArguments = 36;

// The top bit is left clear, since DenseMap reserves keys that have it.
uint64_t hashOf(ArrayRef<uint64_t> numbers) {
  return cf_hash_bytes(numbers.data(), numbers.size() * sizeof(uint64_t)) >> 1;
}

bool isSlot(const ValueDecl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return !variable || variable->hasGlobalStorage();
}

void addOverridden(const FunctionDecl *function, SmallVectorImpl<const FunctionDecl *> &all) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(function))
    for (const CXXMethodDecl *overridden : method->overridden_methods()) {
      all.push_back(overridden);
      addOverridden(overridden, all);
    }
}

} // namespace

void addSources(Value &value, const Value &more) {
  for (Source source : more)
    if (!llvm::is_contained(value, source))
      value.push_back(source);
}

Node Nodes::fresh() {
  infos.emplace_back();
  return infos.size() - 1;
}

Node Nodes::of(const ValueDecl *declaration) {
  auto [entry, isNew] = declared.try_emplace(declaration->getCanonicalDecl());
  if (isNew) {
    entry->second = fresh();
    NodeInfo &info = infos.back();
    info.isVisible = isSlot(declaration);
    info.slot = info.isVisible ? declaration : nullptr;
    info.isInteger = declaration->getType()->isIntegerType() &&
                     sizeBytes(facts.context, declaration->getType()) < sizeof(void *);
  }
  return entry->second;
}

Node Nodes::sharedSlot(const Twine &name) {
  uint64_t key = FactWriter::key(name.str());
  auto [entry, isNew] = sharedSlots.try_emplace(key);
  if (isNew) {
    entry->second = fresh();
    infos.back().sharedKey = key;
    infos.back().isVisible = true;
  }
  return entry->second;
}

Node Nodes::single(const Value &value) {
  if (value.size() == 1 && value.front() == Source{value.front().node})
    return value.front().node;
  Value joined = derive(value, CF_FLOW_SAME);
  return joined.empty() ? 0 : joined.front().node;
}

Node Nodes::startFunction(const FunctionDecl *function) {
  startInitializers();
  rows.pop_back();
  size_t count = std::min<size_t>(function->getNumParams(), MaxArguments);
  Node result = infos.size();
  infos.resize(infos.size() + count + 2);
  variadic = infos.size() - 1;
  for (NodeInfo &info : llvm::drop_begin(infos, result))
    info.isVisible = true;
  for (auto [index, parameter] : llvm::enumerate(function->parameters()))
    declared[parameter] = result + 1 + std::min<size_t>(index, count);
  bool isRepeated = function->isInlined() || function->isTemplateInstantiation();
  // Functions that the standard library calls, and those behind pointers, have no rows of calls.
  bool isIndirect = function->isUsed() && (isRepeated || !function->isExternallyVisible());
  addRow(
      CF_FACT_FUNCTION,
      {0, result, count,
       uint64_t((isRepeated ? CF_FUNCTION_REPEATED : 0) | (isIndirect ? CF_FUNCTION_INDIRECT : 0))},
      function);
  SmallVector<const FunctionDecl *> overridden;
  addOverridden(function, overridden);
  for (const FunctionDecl *other : overridden)
    rows.push_back({CF_FACT_FUNCTION, {0, 0, 0, CF_FUNCTION_OVERRIDE}, other, {}, {}});
  return result;
}

void Nodes::startInitializers() {
  derived.clear();
  knownRows.clear();
  addRow(CF_FACT_FUNCTION, {0, 0, 0, 0});
}

void Nodes::addRow(cf_fact_kind kind, ArrayRef<uint64_t> operands, const Decl *subject,
                   StringRef user) {
  uint64_t key = hashOf({kind, hashOf(operands), uintptr_t(subject), uintptr_t(user.data())});
  if (knownRows.insert(key).second)
    rows.push_back({kind, {operands.begin(), operands.end()}, subject, user, location});
}

void Nodes::flow(const Value &from, Node to, cf_flow_kind kind, FlowOperands operands) {
  for (Source source : from) {
    if (!to)
      return;
    if (kind != CF_FLOW_SAME) {
      auto [first, second, third, fourth] = operands;
      const uint64_t row[] = {single({source}), to, kind, first, second, third, fourth};
      if (row[0] != to || kind != CF_FLOW_CONTENT)
        addRow(CF_FACT_FLOW, ArrayRef(row).drop_back(!fourth + (!fourth && !third)));
    } else if (source.node != to || source.isSummed) {
      addRow(CF_FACT_FLOW,
             {source.node, to, source.isOnlyNumber ? CF_FLOW_NUMBER : kind, source.isSummed, 0});
    }
  }
}

Value Nodes::derive(const Value &from, cf_flow_kind kind, FlowOperands operands) {
  if (from.empty())
    return {};
  SmallVector<uint64_t> key{kind};
  llvm::append_range(key, operands);
  for (Source source : from)
    key.push_back(uint64_t(source.node) << 2 | source.isOnlyNumber << 1 | source.isSummed);
  Node node = derived.lookup(hashOf(key));
  if (!node) {
    node = derived[hashOf(key)] = fresh();
    infos[node].isInteger = kind == CF_FLOW_SAME && llvm::all_of(from, [&](Source source) {
                              return source.isOnlyNumber || infos[source.node].isInteger;
                            });
    flow(from, node, kind, operands);
  }
  return {{node}};
}

void Nodes::copyContent(const Value &one, const Value &other) {
  Node left = single(one);
  Node right = single(other);
  if (left && right) {
    flow({{left}}, right, CF_FLOW_CONTENT);
    flow({{right}}, left, CF_FLOW_CONTENT);
  }
}

void Nodes::use(const Value &pointer, const BytesUse &use) {
  for (Source source : pointer)
    if (source.node &&
        (!source.isOnlyNumber || use.kind == CF_BYTES_COUNTED || use.kind == CF_BYTES_PRINTED))
      addRow(CF_FACT_BYTES,
             {source.node, use.kind, 0, use.length, use.lengthBytes, use.flags, use.scalarHash,
              use.loopBound},
             nullptr, use.user);
}

Value Nodes::unseenMemory(StringRef user) {
  Value address{{fresh()}};
  use(address, {CF_BYTES_UNSEEN, user});
  return address;
}

void Nodes::add(cf_fact_kind kind, Node node, const RecordDecl *record, ArrayRef<uint64_t> rest) {
  SmallVector<uint64_t> operands{node, 0};
  llvm::append_range(operands, rest);
  if (node)
    addRow(kind, operands, record);
}

Node Nodes::call(const FunctionDecl *callee, ArrayRef<Node> arguments) {
  Node result = call(uint32_t{0}, arguments);
  rows.back().subject = callee;
  return result;
}

Node Nodes::call(uint32_t symbol, ArrayRef<Node> arguments) {
  SmallVector<uint64_t, 5> operands{symbol, fresh()};
  llvm::append_range(operands, arguments.take_front(MaxArguments));
  rows.push_back({CF_FACT_CALL, operands, nullptr, {}, location});
  return operands[1];
}

// Says whether that changed anything.
bool Nodes::spreadLiveness(const Row &row) {
  bool hasNews = false;
  auto set = [&](bool &flag, bool value = true) {
    hasNews |= value && !flag;
    flag |= value;
  };
  ArrayRef<uint64_t> operands = row.operands;
  if (row.kind == CF_FACT_FLOW) {
    NodeInfo &to = infos[operands[1]];
    set(to.isLive, operands[2] == CF_FLOW_STORE || operands[2] == CF_FLOW_CONTENT);
    // A constant step may reach another field even if nothing is known of the result.
    set(to.isLive, operands[2] == CF_FLOW_SHIFT);
    set(infos[operands[0]].isLive, to.isLive);
    set(to.isFed, infos[operands[0]].isFed);
    if (operands[2] == CF_FLOW_MOVE) {
      set(to.isLive, operands[4] > 1 || operands.size() > 5);
      set(infos[operands[3]].isLive, to.isLive);
    }
  } else if (row.kind == CF_FACT_CALL) {
    for (uint64_t argument : operands.drop_front(2))
      set(infos[argument].isLive);
  } else if (row.kind == CF_FACT_VIEW ||
             (row.kind == CF_FACT_BYTES && operands[1] != CF_BYTES_ERASED)) {
    set(infos[operands[0]].isLive);
    set(infos[row.kind == CF_FACT_BYTES ? operands[3] : 0].isLive);
  }
  return hasNews;
}

// A node is live if something looks at it or at what it flows to. An integer is fed if a size, an
// offset or another function's value can reach it. Most of a unit's nodes are not both.
void Nodes::findLiveNodes() {
  for (NodeInfo &info : infos) {
    info.isLive = info.isVisible;
    info.isFed = info.isVisible || !info.isInteger;
  }
  for (bool hasNews = true; hasNews;) {
    hasNews = false;
    for (const Row &row : llvm::reverse(rows))
      hasNews |= spreadLiveness(row);
  }
}

bool Nodes::isKept(uint64_t node) const { return node && infos[node].isLive && infos[node].isFed; }

uint64_t Nodes::written(uint64_t node) {
  NodeInfo &info = infos[node];
  if (!isKept(node))
    return 0;
  if (info.isWritten || !(info.slot || info.sharedKey))
    return node;
  info.isWritten = true;
  uint64_t key = info.sharedKey;
  uint64_t flags = CF_SLOT_SHARED;
  uint64_t owner = 0;
  if (info.slot) {
    const auto *field = dyn_cast<FieldDecl>(info.slot);
    const auto *variable = dyn_cast<VarDecl>(info.slot);
    Carrier::Kind kind = carrierOf(facts.context, info.slot->getType()).kind;
    // A union's members need their key, by which they share one slot.
    bool isLocal = variable ? variable->isStaticLocal()
                            : field->getParentFunctionOrMethod() && !field->getParent()->isUnion();
    key = isLocal ? 0 : facts.key(info.slot);
    flags = kind == Carrier::ToBytes    ? CF_SLOT_BYTES
            : kind == Carrier::ToStruct ? CF_SLOT_TYPED
                                        : 0;
    if (field && field->getParent()->isUnion() && !field->getType()->isArrayType())
      flags = CF_SLOT_SHARED;
    if (field && field->getType()->isPointerType() && !isInSystemHeader(field) &&
        (kind == Carrier::ToVoid || kind == Carrier::ToBytes))
      owner = facts.typeByName(owningRecord(field));
  }
  facts.addWithoutPlace(CF_FACT_SLOT, {node, key, flags, owner});
  return node;
}

void Nodes::writeCall(Row &row) {
  MutableArrayRef<uint64_t> operands = row.operands;
  for (uint64_t &node : operands.drop_front())
    node = written(node);
  const auto *callee = cast_or_null<FunctionDecl>(row.subject);
  if (llvm::all_of(operands.drop_front(), [](uint64_t node) { return node == 0; }))
    return;
  if (callee)
    operands[0] = facts.symbol(callee);
  if (!knownRows.insert(hashOf(operands)).second)
    return;
  return callee && isAnalysed(callee) ? facts.addWithoutPlace(row.kind, operands)
                                      : facts.add(row.kind, operands);
}

void Nodes::write(Row &row) {
  MutableArrayRef<uint64_t> operands = row.operands;
  if (row.kind == CF_FACT_FUNCTION) {
    operands[0] = row.subject ? facts.symbol(cast<FunctionDecl>(row.subject)) : 0;
    knownRows.clear();
    return facts.addWithoutPlace(row.kind, operands);
  }
  if (row.kind == CF_FACT_FLOW) {
    if (!isKept(operands[0]) || !written(operands[1]) || !written(operands[0]))
      return;
    if (operands[2] == CF_FLOW_MOVE)
      operands[3] = written(operands[3]);
    return facts.addWithoutPlace(row.kind, operands);
  }
  facts.at(row.location);
  if (row.kind == CF_FACT_CALL)
    return writeCall(row);
  if (!written(operands[0]))
    return;
  if (row.kind == CF_FACT_BYTES) {
    operands[2] = row.user.empty() ? 0 : facts.string(row.user);
    operands[3] = written(operands[3]);
  } else {
    operands[1] = facts.type(cast<RecordDecl>(row.subject));
  }
  facts.add(row.kind, operands);
}

// The nodes that the row names once it is written; none if it is left out.
SmallVector<uint64_t> Nodes::keptNodes(const Row &row) const {
  ArrayRef<uint64_t> operands = row.operands;
  SmallVector<uint64_t> nodes;
  if (row.kind == CF_FACT_CALL)
    llvm::append_range(nodes, operands.drop_front());
  else if (row.kind == CF_FACT_FLOW && isKept(operands[0]) && isKept(operands[1]))
    nodes = {operands[0], operands[1], operands[2] == CF_FLOW_MOVE ? operands[3] : 0};
  else if (row.kind != CF_FACT_FLOW && row.kind != CF_FACT_FUNCTION && isKept(operands[0]))
    nodes = {operands[0], row.kind == CF_FACT_BYTES ? operands[3] : 0};
  llvm::erase_if(nodes, [&](uint64_t node) { return !isKept(node); });
  return nodes;
}

// Most inline functions of C++ have no rows, and no row calls them. Any other unit that calls one
// has its body too, so this unit need not say that it exists.
void Nodes::dropIdleFunctions() {
  llvm::DenseSet<const Decl *> needed;
  const Decl *body = nullptr;
  for (const Row &row : rows) {
    if (row.kind == CF_FACT_FUNCTION && !(row.operands[3] & CF_FUNCTION_OVERRIDE))
      body = row.subject ? row.subject->getCanonicalDecl() : nullptr;
    for (uint64_t node : keptNodes(row)) {
      infos[node].isNamed = true;
      needed.insert(body);
      if (row.kind == CF_FACT_CALL && row.subject)
        needed.insert(row.subject->getCanonicalDecl());
    }
  }
  llvm::erase_if(rows, [&](const Row &row) {
    if (row.kind != CF_FACT_FUNCTION || !row.subject ||
        needed.contains(row.subject->getCanonicalDecl()))
      return false;
    const auto *function = cast<FunctionDecl>(row.subject);
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    // A lambda's body may name the parameters of the function around it.
    return !(method && method->isVirtual()) &&
           facts.context.GetGVALinkageForFunction(function) == GVA_DiscardableODR &&
           llvm::none_of(ArrayRef(infos).slice(row.operands[1], row.operands[2] + 2),
                         [](const NodeInfo &info) { return info.isNamed; });
  });
}

void Nodes::finish() {
  findLiveNodes();
  dropIdleFunctions();
  for (Row &row : rows)
    write(row);
}

} // namespace cachefrag::pins
