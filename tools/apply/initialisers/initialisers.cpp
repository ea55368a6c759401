#include "initialisers/initialisers.h"

#include "initialisers/list_text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <numeric>

namespace cachefrag {
namespace {

using Ranks = ListRewriter::Ranks;

// The value of a member that a list leaves out, or nothing if it cannot be written.
StringRef spellOmission(Member::OmittedValue omission, const Dialect &dialect) {
  bool isModernCxx = !dialect.c && dialect.cxx11;
  switch (omission) {
  case Member::Number:
    return "0";
  case Member::Pointer:
    return isModernCxx ? "nullptr" : "0";
  case Member::Enumeration:
    if (!dialect.cxx)
      return "0";
    return isModernCxx ? "{}" : "";
  case Member::Aggregate:
    return dialect.c ? "{0}" : "{}";
  case Member::Object:
    return isModernCxx ? "{}" : "";
  default:
    return "";
  }
}

// Nothing if the path ends at an anonymous member or passes through a base.
std::string spellDesignator(ArrayRef<Step> path) {
  std::string text;
  for (const Step &step : path)
    if (step.kind == Step::Base)
      return "";
    else if (step.kind == Step::Element)
      text += "[" + std::to_string(step.index) + "]";
    else if (!step.name.empty())
      text += "." + step.name;
  bool isAnonymous = path.empty() || (path.back().kind == Step::Field && path.back().name.empty());
  return isAnonymous ? "" : text + " = ";
}

// One reading of a list, under the new orders.
class Use {
public:
  Use(const List &list, const ListSite &site, const std::map<LayoutKey, Ranks> &layouts)
      : list(list), elements(list.elements), dialect(site.dialect), layouts(layouts),
        prefersNames(site.isInUnbuiltFile) {
    for (const ListElement &element : elements) {
      designated += element.designators ? 1 : 0;
      for (const Step &step : element.path)
        if (ranksOf(step))
          given[step.layout].insert(step.index);
    }
  }

  // The members of each reordered layout that it names or reaches.
  std::map<LayoutKey, std::set<uint32_t>> given;

  bool needsEdit() const {
    if (given.empty() || (list.isZero && dialect.c))
      return false;
    if (list.kind == List::Unresolved)
      return !keepsOrder();
    if ((mustBeSorted() && !llvm::is_sorted(sortedElements())) || wouldStopShort())
      return true;
    return list.kind != List::Constructor &&
           llvm::any_of(indices(), [&](size_t index) { return isMisread(index); });
  }

  std::optional<Edit> rewrite() {
    if (list.kind == List::Unresolved)
      return std::nullopt;
    if (list.kind == List::Constructor)
      return sort();
    if (designated)
      return designate();
    if (list.isZero && isPlainNumber(elements.front().path))
      return emptyBraces();
    std::optional<Edit> permuted = permute();
    bool canDesignate = dialect.designators && list.kind == List::Braces;
    // A header may be read as C++ one day, where designators are not as free.
    bool isCHeader = dialect.c && llvm::sys::path::extension(list.anchor.file->path) != ".c";
    if (!canDesignate || (permuted && (!(fills || prefersNames) || isCHeader)))
      return permuted;
    std::optional<Edit> named = designate();
    return named ? named : permuted;
  }

  std::optional<Edit> rewriteByName() const {
    return dialect.designators && list.kind == List::Braces ? designate(/*mustNameAll=*/true)
                                                            : std::nullopt;
  }

  // Under other macros the same text is read against other fields, which may never be parsed.
  void keepOtherBranches(SiteRewrite &result) const {
    if (list.isZero && dialect.c)
      return;
    bool isByPosition = list.kind != List::Constructor && !isNamedThroughout();
    for (const auto &[key, members] : given) {
      const Ranks &ranks = layouts.at(key);
      for (const ConditionalMembers &block : ranks.reordering.conditionals) {
        auto reached = members.lower_bound(block.first);
        if (reached == members.end() || isGuardedLike(block.branch))
          continue;
        bool dependsOnOrder = isByPosition || (mustBeSorted() && *reached <= block.last);
        if (block.hasAlternatives && block.isRearranged && dependsOnOrder)
          result.constraints.push_back(
              {key,
               {CF_PIN_BLOCK, block.first, block.last,
                "an initialiser serves several branches of an #if block", list.place}});
        size_t countWithout =
            ranks.reordering.layout->members.size() - (block.last - block.first + 1);
        if (!block.hasAlternatives && isByPosition && !designated &&
            *members.rbegin() < countWithout && needsEdit())
          result.constraints.push_back(
              {key,
               {CF_PIN_PREFIX, 0, *members.rbegin(),
                "an initialiser goes by position, and an #if block may remove fields",
                list.place}});
      }
    }
  }

  // Call it after `rewrite`, if that was tried.
  void constrain(const std::string &reason, SiteRewrite &result) const {
    for (const auto &[key, members] : given) {
      auto add = [&, &key = key](cf_pin_kind kind, uint32_t first, uint32_t last) {
        result.constraints.push_back({key, {kind, first, last, reason, list.place}});
      };
      if (unspellable.count(key)) {
        for (uint32_t member : members)
          add(CF_PIN_ORDER, member, unspellable.at(key));
      } else if (list.kind == List::Constructor || isNamedThroughout()) {
        for (auto later = std::next(members.begin()); later != members.end(); ++later)
          add(CF_PIN_ORDER, *std::prev(later), *later);
      } else {
        add(CF_PIN_PREFIX, 0, *members.rbegin());
      }
    }
  }

  std::string whyFailed() const {
    if (list.kind == List::Unresolved)
      return "an initialiser is in a template that is never instantiated";
    if (!unspellable.empty())
      return "an initialiser leaves out a field whose value cannot be written in its place";
    if (crossesCondition)
      return "an initialiser goes by position, and an #if block may add fields";
    return "an initialiser cannot be rewritten, because of a macro, a directive or an anonymous "
           "member";
  }

private:
  const Ranks *ranksOf(const Step &step) const {
    auto known = step.layout.id ? layouts.find(step.layout) : layouts.end();
    return known == layouts.end() ? nullptr : &known->second;
  }

  // Whether the list is compiled only where the branch is.
  bool isGuardedLike(const Branch &branch) const {
    return list.anchor.file && llvm::any_of(branchesAround(list.anchor), [&](const Branch &around) {
             return around.guard() == branch.guard();
           });
  }

  // Whether another branch of an #if block may give its place to a field of another name.
  bool hasOtherNames(const Step &step) const {
    const Ranks *ranks = ranksOf(step);
    return ranks &&
           llvm::any_of(ranks->reordering.conditionals, [&](const ConditionalMembers &block) {
             return block.hasOtherNames && block.first <= step.index && step.index <= block.last &&
                    !isGuardedLike(block.branch);
           });
  }

  std::vector<size_t> indices() const {
    std::vector<size_t> all(elements.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }

  bool keepsOrder() const {
    const std::vector<uint32_t> &order = layouts.at(given.begin()->first).reordering.order;
    return llvm::is_sorted(order);
  }

  // A complete list that does not reach new padding at the end would draw a warning.
  bool wouldStopShort() const {
    return list.kind == List::Braces && !designated &&
           llvm::any_of(given, [&](const auto &reached) {
             const std::vector<uint32_t> &initialised = layouts.at(reached.first).initialised;
             return initialised.back() == CF_NONE &&
                    reached.second.size() + llvm::count(initialised, CF_NONE) == initialised.size();
           });
  }

  bool mustBeSorted() const {
    return list.kind == List::Constructor || (designated && dialect.cxx);
  }

  bool isNamedThroughout() const {
    return llvm::all_of(elements, [](const ListElement &element) {
      return element.designators && element.designators >= element.path.size();
    });
  }

  // Whether giving it 0 is the same as leaving it out.
  bool isPlainNumber(ArrayRef<Step> path) const {
    const Ranks *ranks = path.size() == 1 ? ranksOf(path[0]) : nullptr;
    return ranks && ranks->reordering.layout->members[path[0].index].omission == Member::Number;
  }

  // A list that stops short of an #if block is right whichever fields the block holds, and has to
  // stay so.
  bool movesPastCondition(const Step &step) const {
    const Ranks *ranks = ranksOf(step);
    if (!ranks || *given.at(step.layout).rbegin() >= ranks->reordering.unconditionalBefore)
      return false;
    const Reordering &reordering = ranks->reordering;
    size_t position = llvm::find(reordering.order, step.index) - reordering.order.begin();
    return position >= reordering.unconditionalAfter;
  }

  // Whether, left as it is, the element would initialise something else.
  bool isMisread(size_t index) const {
    const ListElement &element = elements[index];
    ArrayRef<Step> path = element.path;
    ArrayRef<Step> previous;
    if (element.designators) {
      path = path.drop_front(std::min<size_t>(element.designators, path.size()));
    } else if (index) {
      previous = elements[index - 1].path;
      if (previous.empty())
        return true;
      for (; !path.empty() && !previous.empty() && path[0] == previous[0]; path = path.drop_front())
        previous = previous.drop_front();
    }
    for (size_t depth = 1; depth < previous.size(); depth++)
      if (const Ranks *ranks = ranksOf(previous[depth]);
          ranks && ranks->initialised.back() != previous[depth].index)
        return true;
    for (size_t depth = 0; depth < path.size(); depth++) {
      const Ranks *ranks = ranksOf(path[depth]);
      if (!ranks)
        continue;
      bool followsField = depth == 0 && !previous.empty() && previous[0].kind == Step::Field;
      uint32_t expected = followsField ? ranks->ranks[previous[0].index] + 1 : 0;
      if (ranks->ranks[path[depth].index] != expected || movesPastCondition(path[depth]))
        return true;
    }
    return false;
  }

  std::vector<size_t> sortedElements() const {
    auto precedes = [&](const Step &left, const Step &right) {
      if (left.kind != right.kind)
        return left.kind == Step::Base;
      const Ranks *ranks = ranksOf(left);
      return ranks ? ranks->ranks[left.index] < ranks->ranks[right.index]
                   : left.index < right.index;
    };
    std::vector<size_t> sorted = indices();
    llvm::sort(sorted, [&](size_t left, size_t right) {
      const std::vector<Step> &first = elements[left].path;
      const std::vector<Step> &second = elements[right].path;
      return first == second ? left < right
                             : std::lexicographical_compare(first.begin(), first.end(),
                                                            second.begin(), second.end(), precedes);
    });
    return sorted;
  }

  std::optional<Edit> sort(ArrayRef<std::string> prefixes = {}) const {
    std::vector<ListEntry> entries;
    for (size_t index : sortedElements())
      entries.push_back({index, prefixes.empty() ? "" : prefixes[index], ""});
    return rearrangeList(list, entries);
  }

  std::optional<Edit> emptyBraces() const {
    if (!canPrefix(list, 0))
      return std::nullopt;
    const SourceFile &file = *list.anchor.file;
    const Token *opener = file.previousCode(file.tokenAt(elements.front().first));
    Edit edit = {&file, {opener->begin, list.anchor.offset}, {}};
    edit.text.write("{");
    return edit;
  }

  // C++ wants a plain designator on every element, and the elements in order.
  std::optional<Edit> designate(bool mustNameAll = false) const {
    std::vector<std::string> prefixes(elements.size());
    for (size_t index : indices()) {
      const ListElement &element = elements[index];
      bool isSimple = element.path.size() == 1;
      bool isNeeded = isMisread(index) || (dialect.cxx && !element.designators);
      if (!element.designators && canPrefix(list, index) &&
          llvm::none_of(element.path, [&](const Step &step) { return hasOtherNames(step); }) &&
          (isSimple || (isNeeded && (!dialect.cxx || designated))))
        prefixes[index] = spellDesignator(element.path);
      bool isNamed = element.designators || !prefixes[index].empty();
      if ((isNeeded && prefixes[index].empty()) || (mustNameAll && !isNamed) ||
          (dialect.cxx && element.path.empty()))
        return std::nullopt;
    }
    return dialect.cxx ? sort(prefixes) : prefixElements(list, prefixes);
  }

  std::optional<Edit> permute() {
    std::vector<ListEntry> entries;
    for (const ListElement &element : elements) {
      crossesCondition |=
          llvm::any_of(element.path, [&](const Step &step) { return movesPastCondition(step); });
      if (element.path.empty())
        return std::nullopt;
    }
    if (crossesCondition)
      return std::nullopt;
    permuteObject(indices(), 0, entries);
    return unspellable.empty() ? rearrangeList(list, entries) : std::nullopt;
  }

  // Braces that were left out are put in, since the part may now end sooner or later.
  void permutePart(ArrayRef<size_t> part, size_t depth, std::vector<ListEntry> &entries) {
    if (elements[part.front()].path.size() == depth) {
      entries.push_back({part.front(), "", ""});
      return;
    }
    size_t first = entries.size();
    permuteObject(part, depth, entries);
    entries[first].before.insert(0, "{");
    entries.back().after += "}";
  }

  // The elements share the first `depth` steps of their paths.
  void permuteObject(ArrayRef<size_t> object, size_t depth, std::vector<ListEntry> &entries) {
    const Ranks *ranks = nullptr;
    std::map<uint32_t, ArrayRef<size_t>> parts; // by rank
    while (!object.empty()) {
      const Step &step = elements[object.front()].path[depth];
      ArrayRef<size_t> part =
          object.take_while([&](size_t index) { return elements[index].path[depth] == step; });
      object = object.drop_front(part.size());
      ranks = ranksOf(step);
      if (ranks)
        parts[ranks->ranks[step.index]] = part;
      else
        permutePart(part, depth + 1, entries);
    }
    if (!ranks)
      return;
    // A list that was complete stays so, or it would draw a warning.
    bool isComplete =
        parts.size() + llvm::count(ranks->initialised, CF_NONE) == ranks->initialised.size();
    size_t count = isComplete ? ranks->initialised.size() : parts.rbegin()->first + 1;
    for (uint32_t rank = 0; rank < count; rank++)
      if (auto part = parts.find(rank); part != parts.end())
        permutePart(part->second, depth + 1, entries);
      else
        entries.push_back(
            {std::nullopt, fill(*ranks->reordering.layout, ranks->initialised[rank]), ""});
  }

  std::string fill(const Layout &layout, uint32_t member) {
    fills++;
    StringRef text = spellOmission(
        member == CF_NONE ? Member::Aggregate : layout.members[member].omission, dialect);
    if (text.empty())
      unspellable.emplace(layout.key, member);
    return text.str();
  }

  const List &list;
  const std::vector<ListElement> &elements;
  const Dialect &dialect;
  const std::map<LayoutKey, Ranks> &layouts;
  bool prefersNames;
  size_t designated = 0, fills = 0;
  std::map<LayoutKey, uint32_t> unspellable; // a member that would have to be filled in
  bool crossesCondition = false;
};

// Designators may serve readings that would each want their values moved in another way.
std::optional<Edit> agreeOnNames(ArrayRef<Use> uses) {
  std::optional<Edit> agreed;
  for (const Use &use : uses) {
    std::optional<Edit> edit = use.rewriteByName();
    if (!edit || (agreed && agreed->text.pieces != edit->text.pieces))
      return std::nullopt;
    agreed = std::move(edit);
  }
  return agreed;
}

// The one edit that serves every use, or else why there is none.
std::string agreeOnEdit(std::vector<Use> &uses, std::optional<Edit> &agreed) {
  for (Use &use : uses) {
    std::optional<Edit> edit = use.needsEdit() ? use.rewrite() : std::nullopt;
    if (!edit && use.needsEdit())
      return use.whyFailed();
    if (!edit || (agreed && agreed->text.pieces != edit->text.pieces)) {
      agreed = agreeOnNames(uses);
      return agreed ? ""
                    : "a macro, a template or an #if block gives one initialiser meanings that "
                      "need different edits";
    }
    agreed = std::move(edit);
  }
  return "";
}

} // namespace

// A list in the struct's own header goes with that definition, and a constructor's goes by name.
std::optional<Alternative> ListRewriter::findAlternative(const ListSite &site,
                                                         const SiteRewrite &rewrite) const {
  const List &list = site.uses.front();
  if (site.isInUnbuiltFile || list.kind == List::Constructor)
    return std::nullopt;
  for (const LayoutKey &key : rewrite.layouts)
    if (layouts.at(key).alternative &&
        (key.definition.file != list.anchor.file || !layouts.at(key).reordering.layout->isInHeader))
      return layouts.at(key).alternative;
  return std::nullopt;
}

void ListRewriter::add(Reordering reordering, std::optional<Alternative> alternative) {
  Ranks ranks;
  ranks.alternative = std::move(alternative);
  ranks.ranks.resize(reordering.layout->members.size());
  for (uint32_t member : reordering.order) {
    if (member != CF_NONE) {
      if (reordering.layout->members[member].layout.flags & (CF_MEMBER_BASE | CF_MEMBER_UNNAMED))
        continue;
      ranks.ranks[member] = ranks.initialised.size();
    }
    ranks.initialised.push_back(member);
  }
  LayoutKey key = reordering.layout->key;
  ranks.reordering = std::move(reordering);
  layouts[key] = std::move(ranks);
}

SiteRewrite
ListRewriter::rewrite(const ListSite &site,
                      llvm::function_ref<std::string(const SiteRewrite &)> whyUneditable) const {
  SiteRewrite result;
  std::vector<Use> uses;
  for (const List &list : site.uses) {
    uses.emplace_back(list, site, layouts);
    for (const auto &[key, members] : uses.back().given)
      result.layouts.insert(key);
  }
  for (const Use &use : uses)
    use.keepOtherBranches(result);
  if (!result.constraints.empty() ||
      llvm::none_of(uses, [](const Use &use) { return use.needsEdit(); }))
    return result;
  std::string reason = whyUneditable(result);
  if (reason.empty() && site.hasOtherUses)
    reason = "a macro or template uses one initialiser for other types too";
  if (std::optional<Alternative> other = findAlternative(site, result); other && reason.empty()) {
    // Only C's designators are right in any order.
    result.edit = site.dialect.cxx ? std::nullopt : agreeOnNames(uses);
    if (!result.edit && other->isLikely)
      reason = "an initialiser may also serve the definition at " + other->place.describe();
  }
  if (reason.empty() && !result.edit)
    reason = agreeOnEdit(uses, result.edit);
  if (!reason.empty()) {
    result.edit.reset();
    for (const Use &use : uses)
      use.constrain(reason, result);
  }
  return result;
}

} // namespace cachefrag
