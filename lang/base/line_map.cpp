#include "lang/base/line_map.hpp"

#include <algorithm>

#include "lang/base/text.hpp"

namespace muster {
namespace {

std::uint32_t columnsOf(char32_t character, ColumnUnit unit) {
  return unit == ColumnUnit::Utf16 && character > 0xFFFF ? 2 : 1;
}

}  // namespace

LineMap::LineMap(std::string_view text, bool markTakesColumn) : text_(text) {
  starts_.push_back(!markTakesColumn && text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0);
  // `find` is far quicker than a loop over the bytes, and an editor makes a map for each key that is pressed.
  for (std::size_t i = text.find('\n'); i != text.npos; i = text.find('\n', i + 1)) starts_.push_back(i + 1);
  const auto feeds = std::ssize(starts_);
  for (std::size_t i = text.find('\r'); i != text.npos; i = text.find('\r', i + 1))
    if (i + 1 == text.size() || text[i + 1] != '\n') starts_.push_back(i + 1);
  std::inplace_merge(starts_.begin(), starts_.begin() + feeds, starts_.end());
}

std::uint32_t LineMap::lineOf(std::uint32_t offset) const {
  return std::uint32_t(std::upper_bound(starts_.begin() + 1, starts_.end(), offset) - starts_.begin() - 1);
}

std::uint32_t LineMap::lineStart(std::uint32_t line) const {
  return line < lineCount() ? starts_[line] : std::uint32_t(text_.size());
}

std::string_view LineMap::lineText(std::uint32_t line) const {
  if (line >= lineCount()) return {};
  std::string_view text = text_.substr(starts_[line], lineStart(line + 1) - starts_[line]);
  if (text.ends_with('\n')) text.remove_suffix(1);
  if (text.ends_with('\r')) text.remove_suffix(1);
  return text;
}

LineColumn LineMap::position(std::uint32_t offset, ColumnUnit unit) const {
  LineColumn position{lineOf(offset), 0};
  const std::string_view line = lineText(position.line);
  for (std::size_t i = 0; i < line.size() && starts_[position.line] + i < offset;)
    position.column += columnsOf(nextCharacter(line, i), unit);
  return position;
}

std::uint32_t LineMap::offset(LineColumn position, ColumnUnit unit) const {
  const std::string_view line = lineText(position.line);
  std::size_t reached = 0;
  for (std::size_t next = 0, column = 0; next < line.size(); reached = next) {
    column += columnsOf(nextCharacter(line, next), unit);
    if (column > position.column) break;
  }
  return lineStart(position.line) + std::uint32_t(reached);
}

}  // namespace muster
