#include "pins/flows/library.h"

#include "clang/Basic/SourceManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

using Function = LibraryFunction;

llvm::StringMap<Function> makeTable() {
  llvm::StringMap<Function> table;
  auto add = [&](Function::Role role, StringRef names, int data = Function::None,
                 int length = Function::None, int count = Function::None) {
    for (StringRef name : llvm::split(names, ' '))
      table.try_emplace(name, Function{role, name, data, length, count});
  };
  add(Function::Transfer,
      "read write pread pwrite send sendto recv recvfrom mq_send mq_receive mq_timedsend "
      "mq_timedreceive gzread gzwrite SSL_read SSL_write BIO_read BIO_write",
      1, 2);
  add(Function::Transfer, "fread fwrite gzfread gzfwrite", 0, 1, 2);
  add(Function::Transfer, "fmemopen fgets", 0, 1);
  add(Function::Transfer, "setsockopt", 3, 4);
  add(Function::Transfer, "msgsnd msgrcv", 1);
  add(Function::Transfer, "ioctl fcntl syscall prctl ptrace getsockopt");
  add(Function::Typed, "poll ppoll", 0, Function::None, 1);
  add(Function::Typed,
      "readv writev preadv pwritev preadv2 pwritev2 vmsplice sendmmsg recvmmsg epoll_wait "
      "epoll_pwait semop semtimedop",
      1, Function::None, 2);
  add(Function::Examine, "memchr memrchr memmem memccpy swab");
  add(Function::Copy, "memcpy memmove mempcpy bcopy memcpy_inline", 0, 2);
  add(Function::Compare, "memcmp bcmp", 0, 2);
  add(Function::Fill, "memset memset_explicit memset_inline strncpy", 0, 2);
  add(Function::Fill, "bzero explicit_bzero getrandom getentropy arc4random_buf OPENSSL_cleanse", 0,
      1);
  add(Function::Allocate, "malloc calloc aligned_alloc posix_memalign memalign valloc alloca sbrk "
                          "operator_new mallocx");
  add(Function::Reallocate, "realloc reallocarray mremap rallocx g_realloc");
  add(Function::Free, "free operator_delete munmap dallocx sdallocx g_free CRYPTO_free");
  add(Function::Map, "mmap shmat");
  add(Function::Lookup, "dlsym dlvsym");
  add(Function::Sort, "qsort qsort_r", 0, 1, 2);
  add(Function::Search, "bsearch lfind lsearch", 1);
  add(Function::Harmless, "madvise posix_madvise mlock munlock mprotect msync malloc_usable_size "
                          "setvbuf dladdr dlclose backtrace_symbols backtrace_symbols_fd");
  add(Function::Remember, "pthread_setspecific pthread_getspecific pthread_exit pthread_join "
                          "tss_set tss_get");
  return table;
}

StringRef plainName(StringRef name) {
  name.consume_front("__builtin_");
  name = name.ltrim('_');
  // jemalloc, mimalloc and tcmalloc.
  for (StringRef prefix : {"je_", "mi_", "tc_"})
    name.consume_front(prefix);
  for (StringRef suffix : {"_chk", "_unlocked", "64"})
    name.consume_back(suffix);
  return name;
}

bool isInCLibrary(const FunctionDecl *function) {
  static constexpr StringRef folders[] = {"sys", "bits", "arpa", "net", "netinet"};
  static constexpr StringRef headers[] = {
      "assert",   "ctype",   "dirent",  "dlfcn",     "err",     "errno",   "execinfo", "fcntl",
      "fenv",     "fnmatch", "getopt",  "glob",      "grp",     "iconv",   "inttypes", "libgen",
      "libintl",  "locale",  "malloc",  "math",      "netdb",   "poll",    "pthread",  "pwd",
      "regex",    "sched",   "search",  "semaphore", "setjmp",  "signal",  "spawn",    "stdio",
      "stdlib",   "string",  "strings", "syslog",    "termios", "threads", "time",     "uchar",
      "ucontext", "unistd",  "wchar",   "wctype"};
  const SourceManager &sources = function->getASTContext().getSourceManager();
  StringRef path = sources.getFilename(sources.getExpansionLoc(function->getLocation()));
  return llvm::is_contained(headers, llvm::sys::path::stem(path)) ||
         llvm::is_contained(folders, llvm::sys::path::filename(llvm::sys::path::parent_path(path)));
}

} // namespace

std::optional<LibraryFunction> findLibraryFunction(const FunctionDecl *function) {
  static const llvm::StringMap<Function> table = makeTable();
  OverloadedOperatorKind kind = function->getOverloadedOperator();
  if (kind == OO_New || kind == OO_Array_New || kind == OO_Delete || kind == OO_Array_Delete)
    return table.find(kind == OO_New || kind == OO_Array_New ? "operator_new" : "operator_delete")
        ->second;
  if (isInStandardLibrary(function))
    return std::nullopt;
  StringRef identifier = identifierOf(function);
  auto known = table.find(plainName(identifier));
  bool isBuiltin = function->getBuiltinID() != 0;
  bool isOfSystem = llvm::any_of(function->redecls(), isInSystemHeader);
  // A function of the program's own may have any of these names, but for an allocator's.
  bool isOfAllocator = known != table.end() && identifier != known->first() &&
                       known->second.role >= Function::Allocate &&
                       known->second.role <= Function::Free;
  if (known != table.end() && (isBuiltin || isOfSystem || isOfAllocator))
    return known->second;
  if (identifier.take_front(7) == "__sync_" || identifier.take_front(9) == "__atomic_")
    return Function{Function::Atomic, identifier};
  if (isBuiltin && identifier.take_front(10) == "__builtin_" && !identifier.contains("printf"))
    return Function{Function::Harmless, identifier};
  if (isBuiltin || (isOfSystem && llvm::any_of(function->redecls(), isInCLibrary)))
    return Function{Function::Typed, plainName(identifier)};
  return std::nullopt;
}

} // namespace cachefrag::pins
