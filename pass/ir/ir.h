// The LLVM half of the plugin. In goes a module in which the frontend has marked each use of a
// field; out comes one that counts those uses, traces its accesses now and then, and carries the
// tables that explain both.
//
//   when                folder        what becomes of `p->x++`
//   first               intake        its mark turns into a marker; its load and store get tags
//   while optimising    intake        markers are merged, and moved out of simple loops
//   last, in lowering   count         the marker's count follows from a few counters
//                       trace         the load and the store are recorded in a second body
//                       heap          the allocation of `p` is reported to the census
//                       runtime_link  all find the thread's state, and call the runtime
//
// ir.cpp puts the steps into LLVM's pipeline, and lowering.cpp runs the last four. common/ has the
// markers and what else the steps share. All of it ends before any link-time optimisation, so the
// linker needs no plugin.
#ifndef CF_PASS_IR_H
#define CF_PASS_IR_H

namespace llvm {
class PassBuilder;
} // namespace llvm

namespace cachefrag {

// Puts each step in its place in LLVM's pipeline.
void registerSteps(llvm::PassBuilder &builder);

} // namespace cachefrag

#endif
