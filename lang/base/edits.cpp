#include "lang/base/edits.hpp"

#include <algorithm>

#include "lang/base/text.hpp"

namespace muster {
namespace {

/// That of the declaration's second line, or one level deeper than its first.
std::string innerIndentation(std::string_view text, SourceRange declaration) {
  const std::string_view outer = indentationAt(text, declaration.begin);
  const std::string_view written = text.substr(0, declaration.end);
  const std::size_t second = written.find_first_not_of(" \t\r\n", written.find_first_of("\r\n", declaration.begin));
  const std::string_view inner = second == std::string_view::npos ? outer : indentationAt(text, second);
  return inner.size() > outer.size() ? std::string(inner) : std::string(outer) + "  ";
}

}  // namespace

Fix changeTo(std::string_view text, SourceRange word, bool certain) {
  return {"Change to `" + std::string(text) + "`", {{word, std::string(text)}}, certain};
}

std::string indentLines(std::string_view lines, std::string_view indentation, std::string_view lineEnd) {
  std::string indented;
  for (std::size_t begin = 0; begin <= lines.size();) {
    const std::size_t end = std::min(lines.find('\n', begin), lines.size());
    if (end > begin) indented += indentation;
    indented += lines.substr(begin, end - begin);
    indented += lineEnd;
    begin = end + 1;
  }
  return indented;
}

TextEdit appendInsideBraces(std::string_view text, SourceRange declaration, std::string_view lines) {
  const std::uint32_t brace = declaration.end - 1;
  const auto blank = std::uint32_t(text.substr(0, brace).find_last_not_of(" \t") + 1);
  const std::string_view lineEnd = lineEndOf(text);
  const std::string added = indentLines(lines, innerIndentation(text, declaration), lineEnd);
  if (text[blank - 1] == '\n' || text[blank - 1] == '\r') return {{declaration.file, blank, blank}, added};
  return {{declaration.file, blank, brace},
          std::string(lineEnd) + added + std::string(indentationAt(text, declaration.begin))};
}

}  // namespace muster
