// Finds where a declared table lies in its file: which sheet, layer or separator, which row of headings under any
// titles and comments, and which column for each field.
#pragma once

#include <optional>

#include "interp/data/row_source.hpp"
#include "lang/base/diagnostic.hpp"

namespace muster::data {

struct Header {
  std::size_t part = 0;
  std::string partName;
  std::size_t rowsBeforeData = 0;
  std::vector<std::string> headings;
  /// For each field in turn. Nothing for `shape`, `position` and a heading that the file lacks.
  std::vector<std::optional<std::size_t>> places;
};

/// Throws the cause when the choice is in doubt.
Header findHeader(RowSource& source, const model::Table& table);

/// Whether a field that the file lacks is the one that takes each file's name, under a path with a `*`.
bool takesFileName(const model::Table& table, const model::Field& field);

/// What to say of a field that has no column, or nothing when it has or needs none.
std::optional<Diagnostic> missingColumn(const Header& header, const model::Table& table, std::size_t field,
                                        const std::string& path);

/// An empty row or a comment.
bool holdsNoData(std::span<const Cell> row);

/// The first thing in a row of several cells, which in a table's last row may be a word such as `Total`.
std::string_view labelOf(std::span<const Cell> row);

}  // namespace muster::data
