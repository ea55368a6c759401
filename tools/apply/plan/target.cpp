#include "plan/target.h"

#include "project/constraints.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace cachefrag {
namespace {

constexpr size_t ShownPinCosts = 3;

std::string describe(const cf_struct &record, const Place &place) {
  return std::string(cf_struct_keyword(&record)) + " " + record.name + " (" + place.describe() +
         ")";
}

std::string describe(const cf_struct &record) {
  return describe(record, {record.place.file, record.place.line});
}

bool matches(cf_arena &arena, const char *text, const cf_struct &record) {
  cf_pattern pattern = cf_pattern_parse(&arena, text);
  return cf_pattern_matches(&pattern, record.place.file, record.name);
}

ArrayRef<cf_struct_analysis> entriesOf(const cf_report &report) {
  return {report.analysis.structs, report.analysis.struct_count};
}

const cf_field &findField(const char *option, const cf_struct &record, const std::string &name) {
  for (const cf_field &field : ArrayRef(record.fields, record.field_count))
    if (field.name == name)
      return field;
  cf_fail("%s: %s has no field '%s'", option, describe(record).c_str(), name.c_str());
}

// The named fields' members, then the others as they were. Bases stay first.
std::vector<uint32_t> orderMembers(const cf_struct &record, const UserOrder &order,
                                   std::set<uint32_t> &namedFields) {
  std::vector<uint32_t> members;
  while (members.size() < record.member_count &&
         record.members[members.size()].flags & CF_MEMBER_BASE)
    members.push_back(members.size());
  for (const std::string &name : order.fields) {
    const cf_field *field = &findField("--order", record, name);
    if (!namedFields.insert(field - record.fields).second)
      cf_fail("--order names the field '%s' twice", name.c_str());
    if (!llvm::is_contained(members, field->member))
      members.push_back(field->member);
  }
  for (uint32_t member = 0; member < record.member_count; member++)
    if (!llvm::is_contained(members, member))
      members.push_back(member);
  return members;
}

void padToLines(const cf_struct &record, const UserOrder &order, uint32_t lineBytes,
                cf_suggestion &layout) {
  uint64_t endBytes = 0;
  for (cf_placement &placement : llvm::MutableArrayRef(layout.placements, record.member_count)) {
    const cf_member &member = record.members[placement.member];
    if (order.lineStarts.count(member.name)) {
      placement.padding_before_bytes = llvm::alignTo(endBytes, lineBytes) - endBytes;
      cf_layout_place(&record, &layout);
    }
    endBytes = std::max(endBytes, llvm::divideCeil(placement.offset_bits + member.size_bits, 8));
  }
}

bool isAnsweredByOrder(const cf_finding &finding) {
  return finding.kind == CF_FINDING_HOT_COLD || finding.kind == CF_FINDING_FALSE_SHARING ||
         (finding.kind == CF_FINDING_SHRINK && finding.order);
}

// The struct's suggestion answers all its findings. One that is asked for alone has its own order.
const cf_suggestion *orderFor(const cf_struct_analysis &entry, const Kinds &kinds) {
  const cf_suggestion *own = nullptr;
  size_t wantedCount = 0;
  bool leavesOne = false;
  for (const cf_finding &finding : ArrayRef(entry.findings, entry.finding_count)) {
    if (!isAnsweredByOrder(finding))
      continue;
    bool isWanted = kinds.count(finding.kind);
    leavesOne |= !isWanted;
    wantedCount += isWanted;
    own = isWanted && finding.order ? finding.order : own;
  }
  if (leavesOne && !wantedCount)
    return nullptr;
  return own && (!entry.suggestion || (leavesOne && wantedCount == 1)) ? own : entry.suggestion;
}

// The most aligned fields first, which leaves no holes between them.
UserOrder tightOrder(const cf_struct &record, const std::string &pattern) {
  std::vector<const cf_field *> fields;
  for (const cf_field &field : ArrayRef(record.fields, record.field_count))
    if (!(record.members[field.member].flags & CF_MEMBER_FLEXIBLE))
      fields.push_back(&field);
  llvm::sort(fields, [&](const cf_field *left, const cf_field *right) {
    return std::pair(record.members[left->member].align_bytes, right) >
           std::pair(record.members[right->member].align_bytes, left);
  });
  UserOrder order = {pattern, {}, {}};
  for (const cf_field *field : fields)
    order.fields.emplace_back(field->name);
  return order;
}

Target makeTarget(cf_struct &record, Change change) {
  Target target;
  target.record = &record;
  target.change = std::move(change);
  target.hasUserOrder = true;
  return target;
}

const Target *findTarget(ArrayRef<Target> targets, const cf_struct &record, Change::Kind kind) {
  const Target *found = llvm::find_if(targets, [&](const Target &target) {
    return target.record == &record && target.change.kind == kind;
  });
  return found == targets.end() ? nullptr : found;
}

const cf_suggestion *findOrder(ArrayRef<Target> targets, const cf_struct &record) {
  const Target *target = findTarget(targets, record, Change::Order);
  return target && target->refusal.empty() ? target->suggestion : nullptr;
}

// The arrays whose neighbouring elements belong to different threads.
Change planElementPadding(const cf_struct_analysis &entry) {
  Change change;
  change.kind = Change::PadElements;
  for (const cf_finding &finding : ArrayRef(entry.findings, entry.finding_count))
    for (uint32_t index : ArrayRef(finding.fields, finding.field_count))
      if (const cf_field &field = entry.record->fields[index];
          finding.padded_element_bytes && StringRef(field.type).ends_with("]")) {
        change.fields.insert(field.name);
        change.elementBytes = std::max(change.elementBytes, finding.padded_element_bytes);
      }
  return change;
}

} // namespace

std::string Target::title() const {
  return definitions.empty() ? describe(*record) : describe(*record, definitions.front()->place);
}

bool Target::has(const LayoutKey &key) const {
  return llvm::any_of(layouts, [&](const Layout *layout) { return layout->key == key; });
}

std::vector<const SourceFile *> Target::definingFiles() const {
  std::vector<const SourceFile *> files;
  for (const Layout *layout : definitions)
    files.push_back(layout->key.definition.file);
  return files;
}

bool Target::isDefinedAt(Position brace) const {
  return llvm::any_of(definitions,
                      [&](const Layout *layout) { return layout->key.definition == brace; });
}

bool Target::isReadBy(const UnitFacts &facts) const {
  return llvm::any_of(definitions, [&](const Layout *layout) {
    return facts.files.count(layout->key.definition.file);
  });
}

std::string Target::abiNote() const {
  return "changes an ABI, so all that uses it must be rebuilt: " + outsideUse;
}

void Target::refuse(std::string reason) {
  if (refusal.empty())
    refusal = std::move(reason);
}

void Target::note(const std::string &text) {
  if (!llvm::is_contained(notes, text))
    notes.push_back(text);
}

Advisor::Advisor(cf_arena &arena, const Options &options)
    : arena(arena), options(options),
      loaded(cf_load_files(&arena, const_cast<char **>(options.profiles.data()),
                           options.profiles.size())),
      programPins(arena, options, *loaded) {
  select(cf_analyse_with_progress(&arena, loaded, options.shared.analysis));
}

void Advisor::select(const cf_analysis *analysis) {
  report = cf_report_make(&arena, analysis, &options.shared.report);
}

void Advisor::takeAdvice(Target &target) const {
  for (const cf_struct_analysis &entry : entriesOf(*report)) {
    if (entry.record != target.record)
      continue;
    target.suggestion = orderFor(entry, target.answered);
    target.hotFields.clear();
    for (const cf_finding &finding : ArrayRef(entry.findings, entry.finding_count)) {
      target.padsAgainstSharing |= finding.kind == CF_FINDING_FALSE_SHARING;
      if (finding.kind == CF_FINDING_HOT_COLD || finding.kind == CF_FINDING_FALSE_SHARING)
        target.hotFields.insert(finding.fields, finding.fields + finding.field_count);
    }
  }
}

void Advisor::requireMatch(const char *pattern) const {
  if (llvm::none_of(entriesOf(*report), [&](const cf_struct_analysis &entry) {
        return matches(arena, pattern, *entry.record);
      }))
    cf_fail("no struct that the program touched matches '%s'", pattern);
}

// Of several that match, those with the fields come first, and then the touched ones.
cf_struct &Advisor::findStruct(const char *option, const std::string &text,
                               ArrayRef<std::string> fields) const {
  auto rank = [&](const cf_struct &record) {
    bool hasFields = llvm::all_of(fields, [&](const std::string &name) {
      return llvm::any_of(ArrayRef(record.fields, record.field_count),
                          [&](const cf_field &field) { return field.name == name; });
    });
    return std::pair(hasFields, cf_struct_count(&record) > 0);
  };
  cf_pattern pattern = cf_pattern_parse(&arena, text.c_str());
  std::vector<cf_struct *> best;
  for (cf_struct &record : llvm::MutableArrayRef(loaded->structs, loaded->struct_count)) {
    if (!cf_pattern_matches(&pattern, record.place.file, record.name))
      continue;
    if (!best.empty() && rank(record) > rank(*best.front()))
      best.clear();
    if (best.empty() || rank(record) == rank(*best.front()))
      best.push_back(&record);
  }
  if (best.empty())
    cf_fail("%s: no struct in the profile matches '%s'", option, text.c_str());
  auto pathOf = [&](const cf_struct &record) {
    return realPath(loaded->units[record.unit].directory, record.place.file);
  };
  for (const cf_struct *other : best)
    if (other->place.line != best.front()->place.line || pathOf(*other) != pathOf(*best.front()))
      cf_fail("%s: '%s' matches both %s and %s; write FILE:NAME", option, text.c_str(),
              describe(*best.front()).c_str(), describe(*other).c_str());
  return *best.front();
}

Target Advisor::takeUserOrder(const UserOrder &order) {
  Target target;
  target.record = &findStruct("--order", order.pattern, order.fields);
  target.hasUserOrder = true;
  std::vector<uint32_t> members = orderMembers(*target.record, order, target.hotFields);
  if (!cf_layout_is_advisable(target.record)) {
    target.refuse(UnpredictableReason);
    return target;
  }
  cf_suggestion *layout = cf_layout_present(&arena, target.record);
  for (auto [position, member] : llvm::enumerate(members))
    layout->placements[position].member = member;
  cf_layout_place(target.record, layout);
  padToLines(*target.record, order, lineBytes(), *layout);
  target.suggestion = layout;
  target.padsAgainstSharing = true;
  cf_struct unpinned = *target.record;
  unpinned.pin_count = 0;
  if (!cf_layout_honours_pins(&arena, &unpinned, layout))
    target.refuse("its flexible array has to stay last");
  return target;
}

bool Advisor::isAdvised(const NamedChange &change, const cf_struct_analysis &entry) const {
  return change.fields.empty() && cf_find_finding(&entry, change.kind) &&
         matches(arena, change.pattern.c_str(), *entry.record);
}

Kinds Advisor::chooseKinds(const cf_struct_analysis &entry) const {
  Kinds kinds = options.only.empty() ? options.allowed : Kinds();
  for (const NamedChange &change : options.only)
    if (isAdvised(change, entry))
      kinds.insert(change.kind);
  return kinds;
}

void Advisor::addAdvised(const cf_struct_analysis &entry, std::vector<Target> &targets) {
  Target target;
  target.record = &loaded->structs[entry.record - loaded->structs];
  target.answered = chooseKinds(entry);
  if (target.answered.empty())
    return;
  takeAdvice(target);
  target.reported = target.suggestion;
  if (target.suggestion) {
    targets.push_back(std::move(target));
  } else if (options.shared.report.pattern_count && options.only.empty() &&
             !entry.unpinned_layout) {
    std::vector<Constraint> pins = constraintsOf(*entry.record);
    remarks.push_back(describe(*entry.record) + ": the report suggests no new order" +
                      (pins.empty() ? "" : "; it is pinned: " + describeByReason(pins).front()));
  }
}

void Advisor::addStorageChanges(const cf_struct_analysis &entry, std::vector<Target> &targets) {
  cf_struct &record = loaded->structs[entry.record - loaded->structs];
  Kinds kinds = chooseKinds(entry);
  auto find = [&](cf_finding_kind kind) {
    return kinds.count(kind) ? cf_find_finding(&entry, kind) : nullptr;
  };
  auto add = [&](Change change) {
    if (!findTarget(targets, record, change.kind))
      targets.push_back(makeTarget(record, std::move(change)));
  };
  if (const cf_finding *finding = find(CF_FINDING_SPLIT); finding && finding->split)
    add(planSplit(arena, record, {finding->split->hot_members, finding->split->hot_member_count},
                  {finding->split->cold_members, finding->split->cold_member_count}));
  const cf_suggestion *order = findOrder(targets, record);
  size_t firstAfterOrder = targets.size();
  if (find(CF_FINDING_POOL))
    add(planPool());
  if (const cf_finding *finding = find(CF_FINDING_ALIGN))
    add(planAlignment(arena, record, order, finding->align, lineBytes()));
  if (entry.suggestion && !order)
    for (Target &target : llvm::drop_begin(targets, firstAfterOrder))
      target.note("the report advised this together with a new order; alone it may gain less, or "
                  "even cost time");
  if (Change padding = planElementPadding(entry);
      find(CF_FINDING_FALSE_SHARING) && !padding.fields.empty())
    add(std::move(padding));
}

Target Advisor::takeUserChange(const NamedChange &named, ArrayRef<Target> others) {
  cf_struct &record = findStruct("--only", named.pattern, named.fields);
  if (named.kind == CF_FINDING_POOL)
    return makeTarget(record, planPool());
  if (named.kind == CF_FINDING_ALIGN)
    return makeTarget(
        record, planAlignment(arena, record, findOrder(others, record), nullptr, lineBytes()));
  std::set<uint32_t> namedMembers;
  for (const std::string &name : named.fields)
    namedMembers.insert(findField("--only", record, name).member);
  if (named.kind == CF_FINDING_FALSE_SHARING) {
    Change change;
    change.kind = Change::PadElements;
    change.fields.insert(named.fields.begin(), named.fields.end());
    return makeTarget(record, std::move(change));
  }
  std::vector<uint32_t> hot;
  std::vector<uint32_t> cold;
  for (uint32_t member = 0; member < record.member_count; member++)
    (namedMembers.count(member) ? cold : hot).push_back(member);
  return makeTarget(record, planSplit(arena, record, hot, cold));
}

// A change that needs no figures from a run can be made on the user's word.
void Advisor::addUnadvised(const NamedChange &change, std::vector<Target> &targets) {
  bool namesOne = !StringRef(change.pattern).ends_with("*");
  if (!change.fields.empty() ||
      (namesOne && (change.kind == CF_FINDING_POOL || change.kind == CF_FINDING_ALIGN))) {
    Target target = takeUserChange(change, targets);
    if (!findTarget(targets, *target.record, target.change.kind))
      targets.push_back(std::move(target));
    return;
  }
  if (change.kind == CF_FINDING_SHRINK && namesOne) {
    const cf_struct &record = findStruct("--only", change.pattern, {});
    Target target = takeUserOrder(tightOrder(record, change.pattern));
    if (target.suggestion && target.suggestion->size_bytes >= record.size_bytes)
      remarks.push_back(describe(record) + ": no order makes it smaller");
    else if (!findTarget(targets, record, Change::Order))
      targets.push_back(std::move(target));
    return;
  }
  requireMatch(change.pattern.c_str());
  remarks.push_back(std::string("the report has no finding of the kind ") +
                    cf_finding_kind_name(change.kind) + " for '" + change.pattern + "'");
}

std::vector<Target> Advisor::chooseTargets() {
  llvm::ArrayRef patterns(options.shared.report.patterns, options.shared.report.pattern_count);
  std::vector<Target> targets;
  for (const UserOrder &order : options.orders)
    targets.push_back(takeUserOrder(order));
  for (const char *pattern : patterns)
    requireMatch(pattern);
  if (options.only.empty()) {
    if (!options.orders.empty() && patterns.empty())
      return targets;
    remarkOnPinCosts();
  }
  for (const cf_struct_analysis &entry : entriesOf(*report)) {
    if (!findTarget(targets, *entry.record, Change::Order))
      addAdvised(entry, targets);
    addStorageChanges(entry, targets);
  }
  for (const NamedChange &change : options.only)
    if (llvm::none_of(entriesOf(*report),
                      [&](const cf_struct_analysis &entry) { return isAdvised(change, entry); }))
      addUnadvised(change, targets);
  return targets;
}

void Advisor::remarkOnPinCosts() {
  std::vector<const cf_struct_analysis *> entries;
  for (const cf_struct_analysis &entry : entriesOf(*report))
    if (entry.unpinned_layout)
      entries.push_back(&entry);
  llvm::sort(entries, [](const cf_struct_analysis *left, const cf_struct_analysis *right) {
    return std::pair(cf_saving_without_pins(left), right) >
           std::pair(cf_saving_without_pins(right), left);
  });
  if (!options.shared.report.pattern_count)
    entries.resize(std::min(entries.size(), ShownPinCosts));
  for (const cf_struct_analysis *entry : entries) {
    const cf_struct &record = *entry->record;
    remarks.push_back(describe(record) + ": it is pinned; otherwise a new layout would save " +
                      cf_percent(&arena, cf_share(cf_saving_without_pins(entry), entry->misses)) +
                      " of its misses: " +
                      describeObstacles(record, findBroken(record, *entry->unpinned_layout,
                                                           constraintsOf(record))));
  }
}

void Advisor::remarkOnUnpinning(Project &project, ArrayRef<Target> targets) {
  programPins.requireMatches(project);
  std::set<uint64_t> ids;
  for (const Target &target : targets) {
    ids.insert(target.record->id);
    for (const Layout *layout : target.layouts)
      ids.insert(layout->key.id);
  }
  llvm::append_range(remarks, programPins.describeSetAside(ids));
}

void Advisor::reconsider(ArrayRef<Target *> targets) {
  for (Target *target : targets) {
    cf_struct &record = *target->record;
    record.pins = CF_NEW(&arena, cf_pin, target->constraints.size());
    record.pin_count = 0;
    for (const Constraint &constraint : target->constraints)
      record.pins[record.pin_count++] = toPin(arena, constraint);
  }
  select(cf_analyse(&arena, loaded, &options.shared.analysis));
  for (Target *target : targets)
    takeAdvice(*target);
}

} // namespace cachefrag
