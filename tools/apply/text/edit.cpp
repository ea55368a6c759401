#include "text/edit.h"

#include "clang/Tooling/Core/Replacement.h"

namespace cachefrag {
namespace {

// Calls `visit` for each outermost edit inside the range, with the edits that follow it.
template <typename Visitor> void visitOutermost(ArrayRef<Edit> edits, Range range, Visitor visit) {
  const Edit *edit = llvm::partition_point(
      edits, [&](const Edit &candidate) { return candidate.range.begin < range.begin; });
  for (; edit != edits.end() && edit->range.begin <= range.end; ++edit)
    if (edit->range.begin >= range.begin && edit->range.end <= range.end) {
      visit(*edit, ArrayRef<Edit>(edit + 1, edits.end()));
      range.begin = edit->range.end;
    }
}

void render(const Edit &edit, ArrayRef<Edit> inner, std::string &out) {
  for (const Text::Piece &piece : edit.text.pieces) {
    out += piece.written;
    Range rest = piece.copied;
    if (rest.empty())
      continue;
    visitOutermost(inner, rest, [&](const Edit &nested, ArrayRef<Edit> following) {
      out += edit.file->slice({rest.begin, nested.range.begin});
      render(nested, following, out);
      rest.begin = nested.range.end;
    });
    out += edit.file->slice(rest);
  }
}

FileChange changeFile(ArrayRef<Edit> edits) {
  FileChange change = {edits.front().file, {}, {}};
  std::vector<Replacement> &replacements = change.replacements;
  visitOutermost(edits, {0, NoOffset}, [&](const Edit &edit, ArrayRef<Edit> following) {
    if (replacements.empty() || replacements.back().range.end != edit.range.begin)
      replacements.push_back({edit.range, ""});
    replacements.back().range.end = edit.range.end;
    render(edit, following, replacements.back().text);
  });
  clang::tooling::Replacements rewrites;
  for (const auto &[range, text] : replacements)
    llvm::cantFail(rewrites.add({change.file->path, range.begin, range.end - range.begin, text}));
  change.text = llvm::cantFail(clang::tooling::applyAllReplacements(change.file->text, rewrites));
  return change;
}

} // namespace

std::vector<FileChange> applyEdits(std::vector<Edit> edits) {
  // An insertion comes before what starts at its place, and an outer edit before those inside it.
  auto rank = [](const Edit &edit) {
    return std::make_tuple(StringRef(edit.file->path), edit.range.begin, !edit.range.empty(),
                           NoOffset - edit.range.end);
  };
  llvm::sort(edits, [&](const Edit &left, const Edit &right) { return rank(left) < rank(right); });
  std::vector<FileChange> changes;
  for (ArrayRef<Edit> rest = edits; !rest.empty();) {
    ArrayRef<Edit> same =
        rest.take_while([&](const Edit &edit) { return edit.file == rest.front().file; });
    FileChange change = changeFile(same);
    if (change.text != change.file->text)
      changes.push_back(std::move(change));
    rest = rest.drop_front(same.size());
  }
  return changes;
}

} // namespace cachefrag
