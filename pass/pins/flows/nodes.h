// The unit's nodes, and the rows about them until they are written.
#ifndef CF_PASS_PINS_FLOWS_NODES_H
#define CF_PASS_PINS_FLOWS_NODES_H

#include "pins/facts/facts.h"
#include "pins/flows/carriers.h"

#include <array>

namespace cachefrag::pins {

using Node = uint32_t; // 0 is none

// One of the nodes that a value may come from.
struct Source {
  Node node;
  bool isOnlyNumber = false; // arithmetic has made it useless as an address

  bool isSummed = false; // something was added to it, or taken away

  bool operator==(const Source &other) const {
    return node == other.node && isOnlyNumber == other.isOnlyNumber && isSummed == other.isSummed;
  }
};

using Value = llvm::SmallVector<Source, 2>;

void addSources(Value &value, const Value &more);

// The operands of CF_FACT_BYTES.
struct BytesUse {
  cf_use_of_bytes kind;
  llvm::StringRef user = {};
  Node length = 0;
  uint64_t lengthBytes = 0;
  unsigned flags = 0;
  uint32_t scalarHash = 0;
  uint64_t loopBound = 0;
};

// Those that a cf_flow_kind names.
using FlowOperands = std::array<uint64_t, 4>;

class Nodes {
public:
  explicit Nodes(FactWriter &facts) : facts(facts) {}

  Node fresh();
  // Of a variable or a field.
  Node of(const clang::ValueDecl *declaration);
  // Shared by all that use this name, in every unit.
  Node sharedSlot(const llvm::Twine &name);
  // One node with all the value's sources, or none.
  Node single(const Value &value);

  // Returns the node of the result; those of the parameters follow it.
  Node startFunction(const clang::FunctionDecl *function);
  void startInitializers();
  // Of the last function started.
  Node variadicArguments() const { return variadic; }

  void flow(const Value &from, Node to, cf_flow_kind kind = CF_FLOW_SAME,
            FlowOperands operands = {});
  // The value at the end of such a flow.
  Value derive(const Value &from, cf_flow_kind kind, FlowOperands operands = {});
  void copyContent(const Value &one, const Value &other);
  void use(const Value &pointer, const BytesUse &use);
  // The address of memory whose other uses cannot be followed.
  Value unseenMemory(llvm::StringRef user);
  // A row whose operands are a node, a type and the rest.
  void add(cf_fact_kind kind, Node node, const clang::RecordDecl *record,
           llvm::ArrayRef<uint64_t> rest = {});
  // Returns the node of the result.
  Node call(const clang::FunctionDecl *callee, llvm::ArrayRef<Node> arguments);
  Node call(uint32_t symbol, llvm::ArrayRef<Node> arguments);

  // Writes the rows, but for those that lead nowhere.
  void finish();

  FactWriter &facts;
  clang::SourceLocation location; // of the next rows

private:
  struct NodeInfo {
    const clang::ValueDecl *slot = nullptr;
    uint64_t sharedKey = 0;
    bool isVisible = false; // to other functions: a slot, a parameter or a result
    bool isInteger = false; // and so of interest only if something flows into it
    bool isWritten = false; // its CF_FACT_SLOT
    bool isNamed = false;   // by a row that is to be written
    bool isLive = false, isFed = false;
  };

  struct Row {
    cf_fact_kind kind;
    llvm::SmallVector<uint64_t, 5> operands;
    const clang::Decl *subject; // a record or a function, which gets its number only if needed
    llvm::StringRef user;
    clang::SourceLocation location;
  };

  void addRow(cf_fact_kind kind, llvm::ArrayRef<uint64_t> operands,
              const clang::Decl *subject = nullptr, llvm::StringRef user = {});
  bool spreadLiveness(const Row &row);
  void findLiveNodes();
  uint64_t written(uint64_t node);
  bool isKept(uint64_t node) const;
  llvm::SmallVector<uint64_t> keptNodes(const Row &row) const;
  void dropIdleFunctions();
  void writeCall(Row &row);
  void write(Row &row);

  std::vector<NodeInfo> infos = {{}};
  std::vector<Row> rows;
  Node variadic = 0;
  llvm::DenseMap<const clang::Decl *, Node> declared;
  llvm::DenseMap<uint64_t, Node> sharedSlots;
  // Within one function, by a hash of the operands.
  llvm::DenseMap<uint64_t, Node> derived;
  llvm::DenseSet<uint64_t> knownRows;
};

} // namespace cachefrag::pins

#endif
