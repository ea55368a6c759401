#include "ir/runtime_link/table_globals.h"

#include "llvm/IR/Constants.h"

using namespace llvm;

namespace cachefrag {

// A named section keeps them within 32 bits of each other in every code model.
static GlobalVariable *defineConstant(Module &module, Type *type, StringRef name, StringRef section,
                                      Align alignment) {
  auto *global = new GlobalVariable(module, type, true, GlobalValue::PrivateLinkage, nullptr, name);
  global->setSection(section);
  global->setAlignment(alignment);
  GlobalValue::SanitizerMetadata sanitizers;
  sanitizers.NoAddress = true;
  sanitizers.NoHWAddress = true;
  global->setSanitizerMetadata(sanitizers);
  return global;
}

// As a string literal, which the linker merges with equal ones. Unlike a COMDAT group, that needs
// no symbol, so it survives tools that hide or rename an object's symbols.
static Constant *definePart(Module &module, StringRef part) {
  Constant *text = ConstantDataArray::getString(module.getContext(), part);
  GlobalVariable *global =
      defineConstant(module, text->getType(), "cachefrag.part", ".rodata.str1.1", Align(1));
  global->setInitializer(text);
  global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  return global;
}

GlobalVariable *definePackedTables(Module &module, const PackedTables &tables) {
  LLVMContext &context = module.getContext();
  Constant *header = ConstantDataArray::getString(
      context, {reinterpret_cast<const char *>(&tables.header), sizeof tables.header}, false);
  auto *distancesType = ArrayType::get(Type::getInt32Ty(context), tables.parts.size());
  Constant *steps = ConstantDataArray::getString(context, tables.steps, false);
  GlobalVariable *global =
      defineConstant(module, StructType::get(header->getType(), distancesType, steps->getType()),
                     "cachefrag.tables", ".rodata.cachefrag", Align(alignof(cf_packed_tables)));
  auto address = [&](Constant *object) {
    return ConstantExpr::getPtrToInt(object, Type::getInt64Ty(context));
  };
  std::vector<Constant *> distances;
  for (const std::string &part : tables.parts)
    distances.push_back(ConstantExpr::getTrunc(
        ConstantExpr::getSub(address(definePart(module, part)), address(global)),
        distancesType->getElementType()));
  global->setInitializer(
      ConstantStruct::getAnon({header, ConstantArray::get(distancesType, distances), steps}));
  return global;
}

} // namespace cachefrag
