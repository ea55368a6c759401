#include "ir/trace/sites.h"

#include "ir/intake/field_tags.h"
#include "ir/intake/unannotated_uses.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace cachefrag {

// The qualified name, without parameters.
static std::string readableName(const std::string &symbol) {
  ItaniumPartialDemangler demangler;
  if (demangler.partialDemangle(symbol.c_str()) || !demangler.isFunction())
    return demangle(symbol);
  std::unique_ptr<char, decltype(&free)> name(demangler.getFunctionName(nullptr, nullptr), free);
  return name ? name.get() : symbol;
}

static bool freesItsArgument(const CallBase &call) {
  StringRef name = call.getCalledFunction() ? call.getCalledFunction()->getName() : "";
  return (name == "free" || name == "realloc" || name.starts_with("_ZdlPv") ||
          name.starts_with("_ZdaPv")) &&
         call.arg_size() > 0 && call.getArgOperand(0)->getType()->isPointerTy();
}

SiteFinder::SiteFinder(const Session &session, const TracedFunctions &traced, UnitTables &tables)
    : session(session), traced(traced), tables(tables) {}

// Empty for a system header. Debug information may have cut a directory off the name.
StringRef SiteFinder::userFileName(const DIFile *file) {
  auto [entry, isNew] = userFileNames.try_emplace(file);
  if (!isNew || !file)
    return entry->second;
  StringRef name = sys::path::remove_leading_dotslash(file->getFilename());
  SmallString<128> joined(file->getDirectory());
  sys::path::append(joined, name);
  const UnitTables &frontend = session.frontend;
  for (const cf_abi_place &source : ArrayRef(frontend.places).take_front(frontend.sources.size()))
    if (StringRef known = frontend.string(source.file); known == name || known == joined)
      entry->second = known;
  return entry->second;
}

StringRef SiteFinder::functionName(const DISubprogram *function) {
  auto [entry, isNew] = functionNames.try_emplace(function);
  if (isNew) {
    auto symbol = session.symbolNames.find(function);
    entry->second = symbol == session.symbolNames.end() ? function->getName().str()
                                                        : readableName(symbol->second);
  }
  return entry->second;
}

// The innermost line that is the user's, or null.
const DILocation *SiteFinder::userFrame(const DILocation *location) {
  while (location && userFileName(location->getFile()).empty())
    location = location->getInlinedAt();
  return location;
}

const Instruction *SiteFinder::findUsersCall(const Instruction &instruction) {
  SmallPtrSet<const Function *, 16> seen;
  for (SmallVector<const Instruction *> calls = {&instruction}; !calls.empty();) {
    const Instruction *first = nullptr;
    unsigned firstLine = UINT_MAX;
    for (const Instruction *call : std::exchange(calls, {})) {
      const Function *caller = call->getFunction();
      const DILocation *frame = userFrame(call->getDebugLoc());
      if (frame && frame->getLine() && frame->getLine() < firstLine) {
        first = call;
        firstLine = frame->getLine();
      } else if (!frame && seen.insert(caller).second) {
        for (const User *user : caller->users())
          if (const auto *outer = dyn_cast<CallBase>(user))
            calls.push_back(outer);
      }
    }
    if (first)
      return first;
  }
  return nullptr;
}

// A line of std::vector helps nobody, so this takes the user's where there is one.
uint32_t SiteFinder::placeOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  // Optimisation clears the line of an instruction that it moves; its neighbours are the best
  // guess.
  constexpr int NeighboursTried = 16;
  const Instruction *neighbour = instruction.getNextNode();
  for (int tried = 0; (!location || !location->getLine()) && neighbour && tried < NeighboursTried;
       tried++, neighbour = neighbour->getNextNode())
    if (neighbour->getDebugLoc())
      location = neighbour->getDebugLoc();
  if (!location)
    return tables.addPlace("", readableName(instruction.getFunction()->getName().str()), 0);

  const DILocation *frame = userFrame(location);
  StringRef file = frame ? userFileName(frame->getFile()) : location->getFilename();
  if (frame)
    location = frame;
  return tables.addPlace(file, functionName(location->getScope()->getSubprogram()),
                         location->getLine());
}

cf_abi_site &SiteFinder::add(Instruction &instruction, cf_site_kind kind, Value *address) {
  auto index = uint32_t(tables.sites.size());
  found.push_back({&instruction, address, nullptr, index});
  cf_abi_site site{};
  site.struct_index = CF_NONE;
  site.place = placeOf(instruction);
  site.function_site = found.front().index;
  site.kind = kind;
  const Value *object = getUnderlyingObject(address);
  site.flags =
      (instruction.isAtomic() ? CF_SITE_ATOMIC : 0) | (isa<AllocaInst>(object) ? CF_SITE_STACK : 0);
  if (const auto *global = dyn_cast<GlobalVariable>(object); global && !global->hasPrivateLinkage())
    site.variable = tables.addString(demangle(global->getName().str()));
  return tables.sites.emplace_back(site);
}

void SiteFinder::addRange(Instruction &instruction, cf_site_kind kind, Value *address,
                          Value *sizeBytes) {
  if (address->getType()->getPointerAddressSpace() != 0)
    return;
  cf_abi_site &site = add(instruction, kind, address);
  if (std::optional<FieldTag> element = elementsOf(cast<MemIntrinsic>(instruction), session))
    setObject(site, *element);
  if (auto *constant = dyn_cast<ConstantInt>(sizeBytes))
    site.size_bytes = constant->getLimitedValue(UINT32_MAX);
  else
    found.back().sizeBytes = sizeBytes;
}

void SiteFinder::setObject(cf_abi_site &site, FieldTag tag) {
  site.struct_index = tables.copyStruct(session.frontend, tag.structIndex);
  site.offset_bytes = tag.offsetBytes;
}

void SiteFinder::addArguments(CallBase &call) {
  UnseenCall unseen = describeUnseenCall(call, traced);
  for (Value *address : unseen.addresses) {
    cf_abi_site &site = add(call, CF_SITE_ARGUMENT, address);
    site.variable = tables.addString(unseen.callee);
    site.flags |= unseen.returnPoint ? CF_SITE_INDIRECT : 0;
  }
}

void SiteFinder::addSitesOf(Instruction &instruction) {
  if (std::optional<Access> access = accessOf(instruction)) {
    cf_abi_site &site = add(instruction, access->kind, access->address);
    site.size_bytes = access->sizeBytes;
    std::optional<FieldTag> tag = trustedTag(instruction, session);
    if (tag)
      setObject(site, *tag);
    if (std::optional<FieldTag> inner = tag ? innerObject(instruction) : std::nullopt)
      setObject(add(instruction, CF_SITE_OBJECT, access->address), *inner);
  } else if (auto marker = ObjectMarker::match(instruction)) {
    setObject(add(instruction, CF_SITE_OBJECT, marker->address()), marker->tag());
  } else if (auto *fill = dyn_cast<MemIntrinsic>(&instruction)) {
    if (auto *copy = dyn_cast<MemTransferInst>(fill))
      addRange(instruction, CF_SITE_LOAD, copy->getRawSource(), copy->getLength());
    addRange(instruction, CF_SITE_STORE, fill->getRawDest(), fill->getLength());
  } else if (auto *call = dyn_cast<CallBase>(&instruction); call && freesItsArgument(*call)) {
    add(instruction, CF_SITE_FREE, call->getArgOperand(0));
  } else if (call) {
    addArguments(*call);
  }
}

std::vector<Site> SiteFinder::addSites(Function &function, const BlockSet &skipped) {
  // A block may come before the invoke that returns to it.
  DenseSet<const Instruction *> returnPoints;
  for (Instruction &instruction : instructions(function))
    if (auto *call = dyn_cast<CallBase>(&instruction))
      returnPoints.insert(describeUnseenCall(*call, traced).returnPoint);
  Value *noAddress = ConstantPointerNull::get(PointerType::getUnqual(function.getContext()));
  for (Instruction &instruction : instructions(function)) {
    if (skipped.contains(instruction.getParent()))
      continue;
    if (returnPoints.contains(&instruction))
      add(instruction, CF_SITE_RETURN, noAddress);
    if (!instruction.hasMetadata(LLVMContext::MD_nosanitize))
      addSitesOf(instruction);
  }
  return std::exchange(found, {});
}

} // namespace cachefrag
