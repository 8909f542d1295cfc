// Converts between byte offsets and lines and columns. Lines end with LF, CRLF or CR.
// Places outside the text are brought to the nearest one inside it.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace muster {

/// Both count from 0.
struct LineColumn {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  friend bool operator==(const LineColumn&, const LineColumn&) = default;
};

enum class ColumnUnit : std::uint8_t { Character, Utf16 };

class LineMap {
 public:
  /// The text must outlive the map. An editor that keeps the byte-order mark in its text gives it a column.
  explicit LineMap(std::string_view text, bool markTakesColumn = false);

  LineColumn position(std::uint32_t offset, ColumnUnit unit = ColumnUnit::Character) const;
  std::uint32_t offset(LineColumn position, ColumnUnit unit = ColumnUnit::Character) const;

  std::uint32_t lineCount() const { return std::uint32_t(starts_.size()); }
  std::uint32_t lineOf(std::uint32_t offset) const;
  std::uint32_t lineStart(std::uint32_t line) const;
  /// Without its line end.
  std::string_view lineText(std::uint32_t line) const;

 private:
  std::string_view text_;
  std::vector<std::uint32_t> starts_;
};

}  // namespace muster
