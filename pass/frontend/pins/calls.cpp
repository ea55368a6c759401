#include "frontend/pins/calls.h"

#include "frontend/pins/walker.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace clang;

namespace cachefrag::old_pins {
namespace {

llvm::StringMap<Call::Role> makeRoles() {
  llvm::StringMap<Call::Role> roles;
  auto add = [&](Call::Role role, StringRef names) {
    for (StringRef name : llvm::split(names, ' '))
      roles[name] = role;
  };
  add(Call::Transfer,
      "read write pread pwrite fread fwrite send sendto recv recvfrom ioctl fcntl syscall prctl "
      "ptrace setsockopt getsockopt msgsnd msgrcv mq_send mq_receive mq_timedsend mq_timedreceive "
      "fmemopen readsome sgetn sputn gzread gzwrite gzfread gzfwrite SSL_read SSL_write BIO_read "
      "BIO_write glBufferData glBufferSubData");
  add(Call::Map, "mmap shmat");
  add(Call::Copy, "memcpy memmove mempcpy bcopy memcpy_inline");
  add(Call::Compare, "memcmp bcmp");
  add(Call::Fill, "memset bzero explicit_bzero memset_explicit memset_inline");
  add(Call::Search, "memchr memrchr memmem");
  add(Call::Harmless, "madvise posix_madvise mlock munlock mprotect munmap mremap msync lfind "
                      "move forward addressof launder");
  return roles;
}

StringRef plainName(StringRef name) {
  name.consume_front("__builtin_");
  name = name.ltrim('_');
  for (StringRef suffix : {"_chk", "_unlocked", "64"})
    name.consume_back(suffix);
  return name;
}

bool mapsPrivateMemory(const Call &call, const ASTContext &context) {
  constexpr size_t FlagsIndex = 3;
  constexpr size_t DescriptorIndex = 4;
  constexpr int64_t MapAnonymous = 0x20;
  if (call.arguments.size() <= DescriptorIndex)
    return false;
  return constantValue(context, call.arguments[DescriptorIndex]) == -1 ||
         (constantValue(context, call.arguments[FlagsIndex]).value_or(0) & MapAnonymous);
}

Call::Role roleOf(const Call &call, const Layouts &layouts) {
  static const llvm::StringMap<Call::Role> roles = makeRoles();
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (call.callee && call.callee->hasBody() && !layouts.isInSystemHeader(call.callee) &&
      !(method && method->isVirtual()))
    return Call::Seen;
  if (auto known = roles.find(call.name); known != roles.end()) {
    bool isPrivate = known->second == Call::Map && mapsPrivateMemory(call, layouts.context);
    bool lacksOperand = (known->second == Call::Copy || known->second == Call::Compare) &&
                        call.arguments.size() < 2;
    return isPrivate || lacksOperand ? Call::Harmless : known->second;
  }
  if (call.allocates() || call.frees() ||
      hasFragment(call.name, {"sort", "bsearch", "zero", "poison", "prefetch", "memdup",
                              "object_size", "assume_aligned", "cleanse"}))
    return Call::Harmless;
  return Call::Unseen;
}

} // namespace

std::optional<Call> Call::of(const Stmt *statement, const Layouts &layouts) {
  Call call{dyn_cast<Expr>(statement), nullptr, {}, {}, Unseen};
  if (const auto *plain = dyn_cast<CallExpr>(statement)) {
    call.callee = plain->getDirectCallee();
    call.name = plainName(identifierOf(call.callee ? call.callee : namedBy(plain->getCallee())));
    call.arguments = {plain->getArgs(), plain->getNumArgs()};
    if (isa<CXXOperatorCallExpr>(plain) && isa_and_nonnull<CXXMethodDecl>(call.callee))
      call.arguments = call.arguments.drop_front();
  } else if (const auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
    call.callee = construction->getConstructor();
    call.name = identifierOf(construction->getConstructor()->getParent());
    call.arguments = {construction->getArgs(), construction->getNumArgs()};
  } else {
    return std::nullopt;
  }
  if (call.callee) {
    if (call.callee->getDefinition())
      call.callee = call.callee->getDefinition();
    OverloadedOperatorKind kind = call.callee->getOverloadedOperator();
    if (kind == OO_New || kind == OO_Array_New)
      call.name = "allocate";
    else if (kind == OO_Delete || kind == OO_Array_Delete)
      call.name = "free";
  }
  call.role = roleOf(call, layouts);
  return call;
}

const Expr *Call::sizeOf(size_t index) const {
  if (role == Copy || role == Compare || role == Fill || name == "memchr" || name == "memrchr")
    return arguments.size() > 2 ? arguments[2] : arguments.back();
  for (size_t next = index + 1; next < arguments.size() && next <= index + 2; next++)
    if (arguments[next]->getType()->isIntegerType())
      return arguments[next];
  return nullptr;
}

bool Call::allocates() const {
  return hasFragment(name, {"alloc", "memalign", "sbrk"}) || hasWord(name, {"new"}) ||
         (callee && callee->getReturnType()->isVoidPointerType() &&
          hasFragment(name, {"pool", "arena"}));
}

bool Call::frees() const {
  return hasFragment(name, {"free", "dealloc"}) || hasWord(name, {"release", "delete", "recycle"});
}

bool Call::suggestsBytes() const {
  return hasFragment(name, {"write", "send", "recv", "hash", "crc", "checksum", "digest", "seriali",
                            "encode", "decode", "compress"}) ||
         hasWord(name, {"read", "save", "load", "dump", "sha", "md", "xxh", "fnv", "murmur"});
}

} // namespace cachefrag::old_pins
