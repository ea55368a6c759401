// Tells the runtime's census of the heap about allocations and frees (cachefrag_heap.h). In go an
// optimised function's allocation markers, and its calls of malloc, free and their like. Out comes:
//
//   p = malloc(n)    p = malloc(n); if (p and n cover a sample point) __cachefrag_allocated(p, n,
//   ...) a marker         the same test and call; one for both where the marker names that very
//   block free(p)          cachefrag.free(p), which looks into the filter and then jumps to free
//   hook(n)          hook == malloc ? malloc(n) : hook(n), and then as above
//
// The program's own calls stay as they are, so it keeps its allocator and its addresses.
#ifndef CF_PASS_IR_HEAP_H
#define CF_PASS_IR_HEAP_H

#include "allocation_functions.h"
#include "cachefrag_heap.h"
#include "ir/trace/trace.h"

namespace cachefrag {

class HeapCalls {
public:
  HeapCalls(const Session &session, UnitTables &tables, SiteFinder &siteFinder,
            RuntimeLink &runtime)
      : session(session), tables(tables), siteFinder(siteFinder), runtime(runtime) {}

  // Before the tracing body is made: calls the runtime after every allocation.
  void addCalls(llvm::Function &function);

  // Last: makes those calls rare outside the tracing body, and sends frees past the filter.
  void addTests(llvm::Function &function, const TracingBody &tracing);

private:
  void addCallAfter(llvm::CallBase &call, const AllocationFunction &callee);
  void emitCall(llvm::IRBuilderBase &builder, llvm::Value *address, llvm::Value *sizeBytes,
                const cf_abi_allocation &site);
  cf_abi_allocation describe(llvm::CallInst &marker, uint32_t frontendSite);
  bool moveIntoThunk(llvm::CallInst &report);
  llvm::Function *freeingThunk(llvm::Function &callee);

  const Session &session;
  UnitTables &tables;
  SiteFinder &siteFinder;
  RuntimeLink &runtime;
  llvm::GlobalVariable *handle = nullptr;        // made on first use
  llvm::StringMap<llvm::GlobalVariable *> sites; // by their bytes
};

} // namespace cachefrag

#endif
