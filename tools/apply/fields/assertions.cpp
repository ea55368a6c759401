#include "fields/assertions.h"

#include "fields/statements.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace cachefrag {
namespace {

// The built-in needs no #include, and GCC has it too.
std::vector<std::string> assertionLines(const Layout &layout, ArrayRef<GuardedField> fields) {
  std::string keyword = "static_assert";
  if (layout.dialect.c)
    keyword = layout.dialect.designators ? "_Static_assert" : "__extension__ _Static_assert";
  std::string indentation(keyword.size() + 1, ' ');
  std::vector<std::string> lines;
  for (const GuardedField &field : fields) {
    std::string offset = llvm::formatv("__builtin_offsetof({0}, {1})", layout.spelling, field.name);
    std::string object = layout.dialect.c ? "((" + layout.spelling + " *)0)->" : layout.name + "::";
    std::string start = keyword + "(";
    if (field.beginBytes)
      lines.push_back(llvm::formatv("{0}{1} >= {2} &&", std::exchange(start, indentation), offset,
                                    field.beginBytes));
    lines.push_back(llvm::formatv("{0}{1} + sizeof({2}{3}) <= {4},", start, offset, object,
                                  field.name, field.endBytes));
    lines.push_back(
        llvm::formatv("{0}\"{1} is hot: keep it on its cache line\");", indentation, field.name));
  }
  return lines;
}

// The body of a member function sees the finished class, and its private members.
std::vector<std::string> wrapInFunction(const Layout &layout, ArrayRef<std::string> assertions) {
  std::vector<std::string> lines = {"static void cachefrag_check_layout() {"};
  for (const std::string &line : assertions)
    lines.push_back("  " + line);
  lines.emplace_back("}");
  if (!layout.isStandardLayout) {
    lines.insert(lines.begin(), {"#pragma GCC diagnostic push",
                                 "#pragma GCC diagnostic ignored \"-Winvalid-offsetof\""});
    lines.emplace_back("#pragma GCC diagnostic pop");
  }
  return lines;
}

std::optional<Edit> insertAfterDefinition(const Layout &layout, std::vector<std::string> lines) {
  const SourceFile &file = *layout.key.definition.file;
  const Token *end = endOfDefinition(layout);
  if (!end)
    return std::nullopt;
  if (layout.dialect.c && layout.isInHeader) {
    lines.insert(lines.begin(), "#ifndef __cplusplus");
    lines.emplace_back("#endif");
  }
  if (!end[1].empty() && !file.lineBreaks({end->end, end[1].begin}))
    lines.emplace_back("");
  Edit edit = {&file, {end->end, end->end}, {}};
  for (const std::string &line : lines)
    edit.text.write(file.newline(end->begin) + file.indentation(layout.outermostClosingBrace) +
                    line);
  return edit;
}

} // namespace

Assertions writeAssertions(const Layout &layout, ArrayRef<GuardedField> fields) {
  Assertions result;
  if (fields.empty())
    result.obstacle = "the profile shows no hot field that has an address";
  else if (layout.isTemplate)
    result.obstacle = "a template's layout depends on its arguments";
  else if (layout.spelling.empty())
    result.obstacle = "it has no name";
  else if (!layout.dialect.cxx11)
    result.obstacle = "C++ has static_assert only since C++11";
  if (!result.obstacle.empty())
    return result;

  bool isOpen = layout.isStandardLayout && layout.outermostClosingBrace == layout.closingBrace &&
                llvm::all_of(layout.declarations, [](const Declaration &declaration) {
                  return declaration.access == Access::Public;
                });
  if (!layout.dialect.c && !isOpen)
    result.lastLines = wrapInFunction(layout, assertionLines(layout, fields));
  else if (!(result.edit = insertAfterDefinition(layout, assertionLines(layout, fields))))
    result.obstacle = "a macro ends its declaration";
  return result;
}

} // namespace cachefrag
