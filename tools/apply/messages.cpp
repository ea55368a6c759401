#include "messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cachefrag {
namespace {

constexpr size_t MaxListedFiles = 3;

// The share of the struct's misses that the order saves, such as "30%", or nothing.
std::string savingOf(const cf_suggestion *order) {
  if (!order || !order->has_misses || order->misses_after >= order->misses_before)
    return "";
  return llvm::formatv("{0:P0}", 1 - static_cast<double>(order->misses_after) /
                                         static_cast<double>(order->misses_before));
}

const char *whatWasRefused(const Target &target) {
  switch (target.change.kind) {
  case Change::Pool:
    return "a pool for ";
  case Change::Align:
    return "to align ";
  case Change::Split:
    return "to split ";
  case Change::PadElements:
    return "to pad the arrays of ";
  case Change::Order:
    break;
  }
  return "";
}

std::string summarise(const Target &target, const Draft &draft) {
  if (target.change.kind != Change::Order)
    return target.summary;
  const cf_suggestion &order = *target.suggestion;
  std::string text = "new order";
  std::string saving = savingOf(&order);
  if (!saving.empty())
    text += ", " + saving + " fewer of its misses predicted";
  if (std::string promised = savingOf(target.reported);
      target.reported && target.reported != &order)
    text += promised.empty() || promised == saving ? " (not the report's order)"
                                                   : " (the report's order had " + promised + ")";
  if (order.size_bytes != target.record->size_bytes)
    text += llvm::formatv(", {0} bytes for {1}", order.size_bytes, target.record->size_bytes);
  if (auto count = draft.listEdits.find(&target); count != draft.listEdits.end())
    text += llvm::formatv(", {0} initialiser{1} rewritten", count->second,
                          count->second == 1 ? "" : "s");
  return text;
}

} // namespace

void Messages::tell(const Target &target, const Draft &draft) const {
  if (target.isReplaced)
    return;
  std::string name = target.title();
  const std::string &refusal =
      target.sharesOrderOf ? target.sharesOrderOf->refusal : target.refusal;
  if (!refusal.empty()) {
    say(std::string("refused ") + whatWasRefused(target) + name + ": " + refusal);
    if (std::string promised = savingOf(target.reported); !promised.empty())
      print("  ", "so the " + promised + " of its misses that the report's order saves remain");
    return;
  }
  if (target.sharesOrderOf) {
    say(name + ": shares its definition, and so its " +
        (target.change.kind == Change::Order ? "order" : "change") + ", with " +
        target.sharesOrderOf->record->name);
    return;
  }
  say(name + ": " + summarise(target, draft));
  if (target.change.kind == Change::Order && target.suggestion->may_slow_sweeps)
    print("  time it before you keep it: ", CF_SWEEP_WARNING);
  for (const std::string &note : target.notes)
    print("  ", note);
  if (auto obstacle = draft.assertionObstacles.find(&target);
      obstacle != draft.assertionObstacles.end())
    print("  no assertions: ", obstacle->second);
}

void Messages::tellOfUnparsedCode(ArrayRef<Target> targets) const {
  std::set<std::string> paths;
  for (const Target &target : targets)
    for (const std::string &path : target.unparsedFiles)
      paths.insert(displayPath(path));
  if (paths.empty())
    return;
  std::vector<std::string> listed(paths.begin(), paths.end());
  listed.resize(std::min(listed.size(), MaxListedFiles));
  size_t more = paths.size() - listed.size();
  say("not seen: code that cannot be parsed was searched for initialisers, but not for pins: " +
      llvm::join(listed, ", ") + (more ? " and " + std::to_string(more) + " more" : ""));
}

void Messages::tellOfEditsByHand(ArrayRef<Target> targets) const {
  for (const Target &target : targets) {
    std::string last;
    for (Position list : target.listsToEditByHand)
      if (std::string place = list.place().describe(); std::exchange(last, place) != place)
        say("edit by hand: " + place + " seems to initialise " + cf_struct_keyword(target.record) +
            " " + target.record->name + " by position, and could not be parsed");
  }
}

void Messages::print(const char *start, const std::string &text) const {
  fprintf(stderr, "%s%s\n", start, cf_printable(&arena, text.c_str()));
}

} // namespace cachefrag
