#include "frontend/catalogue.h"

#include "frontend/edit_limits.h"
#include "frontend/exports.h"
#include "handoff.h"
#include "records/record_description.h"

#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Frontend/CompilerInstance.h"
#include "llvm/ADT/StringSet.h"

using namespace clang;

namespace cachefrag {

// A template's instance is located at whichever declaration came first, not where its fields are.
static SourceLocation definitionLocation(const RecordDecl *record) {
  if (const auto *instance = dyn_cast<CXXRecordDecl>(record))
    if (const CXXRecordDecl *pattern = instance->getTemplateInstantiationPattern())
      return pattern->getLocation();
  return record->getLocation();
}

Catalogue::Catalogue(CompilerInstance &compiler, IgnoreList &ignoreList, bool annotatesFields)
    : compiler(compiler), ignoreList(ignoreList), annotatesFields(annotatesFields) {}

uint32_t Catalogue::structIndex(const RecordDecl *record) {
  auto [entry, isNew] = structIndices.try_emplace(record, CF_NONE);
  if (isNew && isDescribable(record) && !record->field_empty() &&
      !ignoreList.ignoresRecord(record)) {
    entry->second = records.size();
    records.push_back(record);
  }
  return entry->second;
}

// Makes Clang emit the field's address through llvm.ptr.annotation, from which sampling learns
// what an access touches. It does not for a bit-field, and for a reference it would mark the
// referent.
void Catalogue::annotate(FieldDecl *field, uint32_t structIndex) {
  ASTContext &context = field->getASTContext();
  if (!annotatesFields || field->isBitField() || field->getType()->isReferenceType() ||
      !annotatedFields.insert(field).second)
    return;
  uint64_t offsetBits = context.getFieldOffset(field);
  if (field->getParent() != records[structIndex])
    for (const FieldDescription &listed : describeRecord(records[structIndex]).fields)
      if (listed.declaration == field)
        offsetBits = listed.layout.offset_bits;
  std::string text = (handoff::FieldAnnotation + Twine(structIndex) + " " +
                      Twine(offsetBits / context.getCharWidth()))
                         .str();
  field->addAttr(AnnotateAttr::CreateImplicit(context, text, nullptr, 0));
}

std::optional<uint32_t> Catalogue::useField(FieldDecl *field, UseKinds kinds, Origin origin) {
  if (kinds == Unused || !field->getIdentifier() || hasAnnotation(field, CF_ANNOTATION_IGNORED))
    return std::nullopt;
  uint32_t index = structIndex(owningRecord(field));
  if (index == CF_NONE)
    return std::nullopt;
  annotate(field, index);
  runs.push_back({index, field, kinds, 1, addPlace(pending, origin)});
  return runs.size() - 1;
}

std::optional<uint32_t> Catalogue::useWhole(QualType type, UseKinds kinds, uint64_t times,
                                            Origin origin) {
  const RecordDecl *record = type->getAsRecordDecl();
  uint32_t index = record ? structIndex(record->getDefinition()) : CF_NONE;
  if (index == CF_NONE || times == 0)
    return std::nullopt;
  runs.push_back({index, nullptr, kinds, uint32_t(std::min<uint64_t>(times, UINT32_MAX)),
                  addPlace(pending, origin)});
  return runs.size() - 1;
}

// These marks are conditionals, for which Clang's own profiles would have counters.
bool Catalogue::marksAllocations() const {
  const CodeGenOptions &options = compiler.getCodeGenOpts();
  return annotatesFields && !options.hasProfileClangInstr() && !options.hasProfileClangUse();
}

std::optional<uint32_t> Catalogue::allocate(const RecordDecl *record, const AllocationSite &site) {
  uint64_t elementBytes = compiler.getASTContext().getTypeSizeInChars(site.type).getQuantity();
  cf_abi_site row{};
  row.struct_index = structIndex(record);
  if (row.struct_index == CF_NONE || elementBytes == 0 || elementBytes > UINT32_MAX)
    return std::nullopt;
  row.size_bytes = elementBytes;
  row.place = addPlace(pending, site.origin);
  row.variable = pending.addString(site.allocator);
  row.flags = site.flags;
  pending.sites.push_back(row);
  return pending.sites.size() - 1;
}

std::string Catalogue::displayName(StringRef path) const {
  SmallString<128> name(path);
  compiler.getLangOpts().remapPathPrefix(name);
  return llvm::sys::path::remove_leading_dotslash(name).str();
}

uint32_t Catalogue::addPlace(UnitTables &tables, Origin origin) const {
  PresumedLoc place = compiler.getSourceManager().getPresumedLoc(origin.location);
  if (place.isInvalid())
    return tables.addPlace("", origin.function, 0);
  return tables.addPlace(displayName(place.getFilename()), origin.function, place.getLine());
}

// Keeps what `cachefrag apply` needs to parse the unit again, and nothing that writes a file.
void Catalogue::addInvocation(UnitTables &tables) const {
  CompilerInvocation invocation(compiler.getInvocation());
  FrontendOptions &frontend = invocation.getFrontendOpts();
  frontend.ProgramAction = frontend::ParseSyntaxOnly;
  frontend.OutputFile.clear();
  frontend.Plugins.clear();
  frontend.PluginArgs.clear();
  invocation.getCodeGenOpts().PassPlugins.clear();
  invocation.getDependencyOutputOpts() = DependencyOutputOptions();
  invocation.getDiagnosticOpts().DiagnosticSerializationFile.clear();
  for (const std::string &argument : invocation.getCC1CommandLine())
    tables.arguments.push_back(tables.addString(argument));

  SmallString<128> directory(compiler.getFileSystemOpts().WorkingDir);
  if (!llvm::sys::fs::make_absolute(directory)) {
    llvm::sys::path::remove_dots(directory);
    tables.directory = tables.addString(directory);
  }
  if (!frontend.Inputs.empty() && frontend.Inputs.front().isFile())
    tables.mainFile = tables.addString(frontend.Inputs.front().getFile());
}

void Catalogue::addSources(UnitTables &tables) const {
  SourceManager &sources = compiler.getSourceManager();
  llvm::StringSet<> seen;
  auto add = [&](const SrcMgr::SLocEntry &entry) {
    if (!entry.isFile() || SrcMgr::isSystem(entry.getFile().getFileCharacteristic()))
      return;
    const SrcMgr::ContentCache &content = entry.getFile().getContentCache();
    if (!content.OrigEntry || !seen.insert(content.OrigEntry->getName()).second)
      return;
    StringRef path = content.OrigEntry->getName();
    if (auto buffer = content.getBufferOrNone(sources.getDiagnostics(), sources.getFileManager())) {
      tables.sources.push_back({hashSource(buffer->getBuffer()), tables.addString(path),
                                uint32_t(buffer->getBufferSize())});
      tables.places.push_back({tables.addString(displayName(path)), 0, 0});
    }
  };
  for (unsigned index = 0; index < sources.local_sloc_entry_size(); index++)
    add(sources.getLocalSLocEntry(index));
  for (unsigned index = 0; index < sources.loaded_sloc_entry_size(); index++)
    add(sources.getLoadedSLocEntry(index));
}

void Catalogue::addEditLimits(UnitTables &tables) const {
  for (const EditLimit &limit : findEditLimits(compiler.getASTContext(), records)) {
    RecordDescription record = describeRecord(limit.record);
    uint32_t first = limit.first ? record.memberIndex(limit.first) : 0;
    uint32_t last = limit.last ? record.memberIndex(limit.last) : record.members.size() - 1;
    tables.editLimits.push_back({record.id, limit.kind, first, last, tables.addString(limit.reason),
                                 addPlace(tables, {limit.location, ""}), 0});
  }
}

void Catalogue::addExports(UnitTables &tables) const {
  for (auto [record, symbol] : findExports(compiler.getASTContext()))
    tables.exports.push_back({describeRecord(record).id,
                              tables.addString(symbol->getQualifiedNameAsString()),
                              addPlace(tables, {symbol->getLocation(), ""})});
}

void Catalogue::addStructsAndRuns(UnitTables &tables) const {
  llvm::DenseMap<const Decl *, uint32_t> fieldIndices;
  for (const RecordDecl *record : records) {
    RecordDescription description = describeRecord(record);
    tables.structs.push_back({description.id, description.sizeBytes, description.alignBytes,
                              description.flags, tables.addString(description.name),
                              addPlace(tables, {definitionLocation(record), ""}),
                              uint32_t(tables.members.size()), uint32_t(description.members.size()),
                              uint32_t(tables.fields.size()), uint32_t(description.fields.size())});
    for (const MemberDescription &member : description.members)
      tables.members.emplace_back(member.layout).name = tables.addString(member.name);
    for (const FieldDescription &field : description.fields) {
      fieldIndices[field.declaration->getCanonicalDecl()] = &field - description.fields.data();
      cf_abi_field &entry = tables.fields.emplace_back(field.layout);
      entry.name = tables.addString(field.declaration->getName());
      entry.type = tables.addString(field.type);
    }
  }
  for (const PendingRun &run : runs) {
    uint32_t firstUse = tables.uses.size();
    uint32_t field = run.field ? fieldIndices.lookup(run.field->getCanonicalDecl()) : CF_NONE;
    uint32_t place = tables.copyPlace(pending, run.place);
    for (uint32_t kind = 0; kind < CF_USE_KIND_COUNT; kind++)
      if (run.kinds & 1U << kind)
        tables.uses.push_back({run.structIndex, field, place, run.times, kind});
    tables.runs.push_back({0, 0, firstUse, uint32_t(tables.uses.size() - firstUse)});
  }
}

UnitTables Catalogue::finish(StringRef facts) {
  UnitTables tables;
  addSources(tables);
  addInvocation(tables);
  addEditLimits(tables);
  addExports(tables);
  addStructsAndRuns(tables);
  for (cf_abi_site site : pending.sites) {
    site.place = tables.copyPlace(pending, site.place);
    site.variable = tables.addString(pending.string(site.variable));
    tables.sites.push_back(site);
  }
  tables.facts.assign(facts.begin(), facts.end());
  return tables;
}

} // namespace cachefrag
