// Turns the frontend's marks of allocations (handoff.h) into markers, and keeps those from holding
// on to a block that the optimiser would otherwise never allocate.
#ifndef CF_PASS_IR_INTAKE_ALLOCATION_MARKS_H
#define CF_PASS_IR_INTAKE_ALLOCATION_MARKS_H

namespace llvm {
class Function;
class Instruction;
} // namespace llvm

namespace cachefrag {

// Removes one of the frontend's marks, with the assumption around it.
void eraseMark(llvm::Instruction *mark);

void replaceAllocationMarks(llvm::Function &function);

// Whether it is the declaration behind those marks.
bool isAllocationMarkFunction(const llvm::Function &function);

// Returns whether it changed anything.
bool dropMarkersOnUnreadBlocks(llvm::Function &function);

} // namespace cachefrag

#endif
