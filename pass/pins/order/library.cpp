#include "pins/order/library.h"

#include "pins/facts/facts.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"
#include "llvm/Support/Path.h"

using namespace clang;

namespace cachefrag::pins {
namespace {

// Each list has a space on both sides of every name. C's functions go by the header that has them.
constexpr StringRef StatelessHeaders =
    " string.h strings.h ctype.h wctype.h math.h mathcalls.h mathcalls-helper-functions.h "
    "cmathcalls.h inttypes.h errno.h assert.h byteswap.h in.h inet.h malloc.h alloca.h ";
constexpr StringRef StatefulHeaders =
    " stdio.h stdio2.h stdlib.h wchar.h unistd.h fcntl.h time.h stat.h mman.h socket.h dirent.h "
    "signal.h pthread.h semaphore.h locale.h ioctl.h epoll.h eventfd.h resource.h random.h ";
constexpr StringRef StatelessFunctions =
    " malloc calloc realloc reallocarray aligned_alloc posix_memalign free atoi atol atoll atof "
    "strtol strtoll strtoul strtoull strtof strtod strtold abs labs llabs div ldiv qsort bsearch "
    "sprintf snprintf vsprintf vsnprintf asprintf vasprintf sscanf wcslen wcscmp wcscpy wcsdup "
    "wmemcpy wmemset rand_r difftime getpagesize sysconf getpid pthread_self pthread_mutex_init "
    "pthread_mutex_destroy pthread_cond_init pthread_cond_destroy pthread_rwlock_init "
    "pthread_rwlock_destroy pthread_mutexattr_init pthread_mutexattr_settype ";
constexpr StringRef StatefulFunctions = " strtok strerror inet_ntoa now sleep_for sleep_until ";
constexpr StringRef ObservingFunctions = " getenv secure_getenv isatty fileno ftell feof ferror ";
// These keep an address, or run code, that may lead anywhere.
constexpr StringRef FarReachingFunctions = " strtok pthread_create pthread_join async ";
constexpr StringRef FarReachingClasses =
    " thread jthread future shared_future promise packaged_task stop_callback lock_guard "
    "unique_lock shared_lock scoped_lock memory_resource monotonic_buffer_resource "
    "synchronized_pool_resource unsynchronized_pool_resource coroutine_handle ";
constexpr StringRef OutsideClasses =
    " basic_filebuf basic_fstream basic_ifstream basic_ofstream basic_osyncstream random_device "
    "istream_iterator istreambuf_iterator ostream_iterator ostreambuf_iterator mutex "
    "recursive_mutex shared_mutex ";
constexpr StringRef ContentHidingClasses =
    " shared_ptr __shared_ptr function move_only_function any ";
constexpr StringRef CheckingFunctions =
    " at value substr any_cast stoi stol stoll stoul stoull stof stod stold ";
// These take what they could change, and only look at it.
constexpr StringRef LookingFunctions =
    " move forward move_if_noexcept addressof as_const ref cref get get_if begin end data size "
    "next prev distance find find_if count count_if accumulate all_of any_of none_of equal "
    "min_element max_element lower_bound upper_bound ";

bool isListed(StringRef list, StringRef name) {
  return !name.empty() && list.contains((" " + name + " ").str());
}

StringRef classOf(const FunctionDecl *function) {
  return identifierOf(dyn_cast<RecordDecl>(function->getDeclContext()));
}

StringRef headerOf(const FunctionDecl *function) {
  const SourceManager &sources = function->getASTContext().getSourceManager();
  for (const FunctionDecl *declared : function->redecls())
    if (declared->getLocation().isValid() && isInSystemHeader(declared))
      return llvm::sys::path::filename(
          sources.getFilename(sources.getExpansionLoc(declared->getLocation())));
  return {};
}

bool isGlobalAllocator(const FunctionDecl *function) {
  return function->isReplaceableGlobalAllocationFunction() ||
         (function->isOverloadedOperator() && !isa<CXXMethodDecl>(function) &&
          (allocatesMemory(function) || freesMemory(function)) &&
          function->isReservedGlobalPlacementOperator());
}

bool holdsAddress(QualType type) {
  if (type->isPointerType() || type->isReferenceType())
    return true;
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(type));
  return record &&
         (llvm::any_of(record->fields(),
                       [](auto *part) { return holdsAddress(part->getType()); }) ||
          llvm::any_of(record->bases(), [](auto &part) { return holdsAddress(part.getType()); }));
}

// As `begin` has, and as a map's `operator[]` and a stream's `get` have not.
bool hasConstTwin(const CXXMethodDecl *method) {
  return llvm::any_of(method->getParent()->lookup(method->getDeclName()), [&](NamedDecl *named) {
    const auto *twin = dyn_cast_or_null<CXXMethodDecl>(named->getAsFunction());
    return twin && twin->isConst() && twin->getNumParams() == method->getNumParams();
  });
}

// Moving an object in or building an empty one starts nothing. A std::thread must have been joined
// or detached before it is destroyed.
bool isIdle(const FunctionDecl *function) {
  if (isa<CXXDestructorDecl>(function) || identifierOf(function) == "joinable")
    return classOf(function) == "thread";
  const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
  return constructor && (constructor->isDefaultConstructor() || constructor->isMoveConstructor());
}

uint64_t flagsOfCFunction(const FunctionDecl *function) {
  StringRef name = identifierOf(function);
  if (function->hasAttr<ConstAttr>() || function->hasAttr<PureAttr>())
    return 0;
  bool isIntrinsic = name.consume_front("__builtin_") || name.consume_front("__sync_");
  if (isListed(StatelessFunctions, name) || isListed(StatelessHeaders, headerOf(function)))
    return CF_EFFECT_SETS_ERRNO;
  if (isListed(ObservingFunctions, name))
    return CF_EFFECT_READS_OUTSIDE;
  return isIntrinsic ? 0 : CF_EFFECT_CHANGES_OUTSIDE | CF_EFFECT_SETS_ERRNO;
}

} // namespace

bool allocatesMemory(const FunctionDecl *function) {
  OverloadedOperatorKind kind = function->getOverloadedOperator();
  return kind == OO_New || kind == OO_Array_New || function->hasAttr<RestrictAttr>() ||
         function->hasAttr<AllocSizeAttr>() ||
         (isInStandardLibrary(function) && identifierOf(function) == "allocate");
}

bool freesMemory(const FunctionDecl *function) {
  OverloadedOperatorKind kind = function->getOverloadedOperator();
  return kind == OO_Delete || kind == OO_Array_Delete ||
         (function->isExternC() && identifierOf(function) == "free");
}

bool isLibrary(const FunctionDecl *function) {
  if (!function)
    return false;
  if (function->isTrivial() || isInStandardLibrary(function) || isGlobalAllocator(function))
    return true;
  if (!function->isExternC() || isAnalysed(function))
    return false;
  StringRef header = headerOf(function);
  return function->getBuiltinID() || isListed(StatelessHeaders, header) ||
         isListed(StatefulHeaders, header);
}

bool isPointerLike(QualType type) {
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(type));
  if (!record)
    return plainType(type)->isPointerType();
  return record->hasTrivialDestructor() && isInStandardLibrary(record) && holdsAddress(type);
}

bool isStream(QualType type) {
  const auto *record = dyn_cast_or_null<CXXRecordDecl>(definitionOf(type));
  StringRef name = identifierOf(record);
  return record &&
         (((name == "ios_base" || name == "basic_streambuf") && record->isInStdNamespace()) ||
          llvm::any_of(record->bases(), [](auto &base) { return isStream(base.getType()); }));
}

bool hidesContent(const CXXRecordDecl *record) {
  return record && isInStandardLibrary(record) &&
         isListed(ContentHidingClasses, identifierOf(record));
}

QualType firstTypeArgument(const RecordDecl *record) {
  const auto *instance = dyn_cast_or_null<ClassTemplateSpecializationDecl>(record);
  if (!instance || instance->getTemplateArgs()[0].getKind() != TemplateArgument::Type)
    return {};
  return instance->getTemplateArgs()[0].getAsType();
}

cf_effects hiddenEffects(const Invocation &call) {
  const FunctionDecl *function = call.callee;
  StringRef name = identifierOf(function);
  StringRef owner = isIdle(function) ? "" : classOf(function);
  cf_effects effects{};
  if (function->isExternC())
    effects.flags = flagsOfCFunction(function);
  if (isListed(FarReachingFunctions, name) || isListed(FarReachingClasses, owner))
    effects.writes = CF_PLACE_ANYWHERE;
  // A stream that is destroyed through its base may be a file.
  if (effects.writes || isListed(StatefulFunctions, name) || isListed(OutsideClasses, owner) ||
      classOf(function) == "random_device" ||
      (identifierOf(dyn_cast<NamespaceDecl>(function->getDeclContext())) == "filesystem" &&
       !function->isOverloadedOperator()) ||
      (call.isVirtual && isa<CXXDestructorDecl>(function) &&
       isStream(call.parameterType(0).getNonReferenceType())))
    effects.flags |= CF_EFFECT_CHANGES_OUTSIDE;
  if (function->getOverloadedOperator() == OO_Call && isListed(ContentHidingClasses, owner))
    effects.flags |= CF_EFFECT_UNSEEN;
  if (isListed(CheckingFunctions, name) && !function->isTrivial())
    effects.flags |= CF_EFFECT_THROWS;
  return effects;
}

bool forwardsArgument(const Invocation &call, size_t index) {
  StringRef name = identifierOf(call.callee);
  return !call.isObject(index) && call.callee->getPrimaryTemplate() &&
         (isa<CXXConstructorDecl>(call.callee) || name.take_front(5) == "make_" ||
          name.contains("emplace") || name == "insert") &&
         call.parameterType(index)->isLValueReferenceType() &&
         !call.parameterType(index)->getPointeeType().isConstQualified();
}

bool changesArgument(const Invocation &call, size_t index) {
  QualType parameter = call.parameterType(index);
  // Even a copy of a shared_ptr changes what this gives.
  if (identifierOf(call.callee) == "use_count")
    return true;
  if (!parameter->isReferenceType() || parameter->getPointeeType().isConstQualified())
    return false;
  if (call.isObject(index))
    return !hasConstTwin(cast<CXXMethodDecl>(call.callee));
  if (isListed(LookingFunctions, identifierOf(call.callee)) && !hasThis(call.callee))
    return false;
  if (parameter->isRValueReferenceType())
    return !parameter->getPointeeType().isTriviallyCopyableType(call.callee->getASTContext());
  return !forwardsArgument(call, index);
}

bool changesPointee(const Invocation &call, size_t index) {
  QualType type = call.parameterType(index).getNonReferenceType();
  // An iterator's first template argument is an element, or a pointer to one.
  QualType pointee = type->isPointerType() ? type : firstTypeArgument(definitionOf(type));
  if (!pointee.isNull() && pointee->isPointerType())
    pointee = pointee->getPointeeType();
  StringRef name = identifierOf(call.callee);
  StringRef kind = identifierOf(definitionOf(type));
  if ((!pointee.isNull() && pointee.isConstQualified()) || kind.contains("const_iterator") ||
      kind == "basic_string_view" || kind == "initializer_list" ||
      (name.contains("printf") && index > 0))
    return false;
  if (kind == "move_iterator" || freesMemory(call.callee) || allocatesMemory(call.callee))
    return true;
  // Assigning to a proxy, such as an element of vector<bool> or a std::tie, writes through it.
  if (call.isObject(index))
    return call.callee->getOverloadedOperator() == OO_Equal && !call.callee->isTrivial();
  if (hasThis(call.callee))
    return name == "copy" || isStream(call.parameterType(0).getNonReferenceType());
  return !call.callee->isOverloadedOperator() && !call.callee->hasAttr<PureAttr>() &&
         !isListed(LookingFunctions, name) && name != "exchange" && name != "swap" &&
         name.take_front(5) != "make_";
}

const LibraryCallees::Direct &LibraryCallees::directlyOf(const FunctionDecl *function) {
  auto [entry, isNew] = direct.try_emplace(function);
  Direct &found = entry->second;
  auto add = [&](const Invocation &call) {
    if (!isLibrary(call.callee)) {
      // Other pointers than a deleter are the library's own, or come from the caller's arguments.
      if (call.callee || classOf(function).contains("uniq"))
        found.notable.push_back(call);
    } else if (!call.callee->isTrivial() && !call.callee->isExternC()) {
      const auto *owner = dyn_cast<CXXRecordDecl>(call.callee->getDeclContext());
      if (hiddenEffects(call).flags & ~uint64_t(CF_EFFECT_THROWS) || hidesContent(owner) ||
          (call.isVirtual && identifierOf(owner).take_front() != "_"))
        found.notable.push_back(call);
      found.inLibrary.push_back(call.callee);
    }
  };
  const FunctionDecl *definition = nullptr;
  if (isNew && function->hasBody(definition)) {
    forEachWithin(definition, [&](const Stmt *statement) {
      forEachInvocation(statement, add);
      return !isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr, CXXThrowExpr>(statement);
    });
    forEachPartDestroyed(definition, add);
  }
  return found;
}

const std::vector<Invocation> &LibraryCallees::of(const FunctionDecl *function) {
  auto [entry, isNew] = all.try_emplace(function);
  llvm::SetVector<const FunctionDecl *> reached;
  if (isNew)
    reached.insert(function);
  for (size_t index = 0; index < reached.size(); index++) {
    const Direct &callees = directlyOf(reached[index]);
    llvm::append_range(entry->second, callees.notable);
    reached.insert(callees.inLibrary.begin(), callees.inLibrary.end());
  }
  return entry->second;
}

} // namespace cachefrag::pins
