// Turns the text of a file's cells into values of the declared types.
#pragma once

#include "interp/data/row_source.hpp"
#include "interp/data/table.hpp"

namespace muster::data {

/// The cells of one declared field.
class TextColumn {
 public:
  void add(Cell cell);
  /// Makes room for this many rows like those so far.
  void expect(std::size_t rows);
  void removeLast();
  Cell operator[](std::size_t row) const;
  std::size_t size() const { return ends_.size(); }

 private:
  std::string bytes_;
  std::vector<std::uint32_t> ends_;
  std::vector<Cell::Form> forms_;
};

/// A cell that cannot be read, or that can be read in two ways.
struct CellError {
  std::size_t field, row;
  std::string cause;
};

/// Appends the cells, given for each field in turn, to the table's columns, which it makes if there are none.
/// `shape` and `position` stay empty. `pointExpected` says that `1.234` needs no further evidence to be near one.
/// Throws CellError.
void convertColumns(const model::Table& declared, std::span<const TextColumn> cells, bool pointExpected, Table& table);

/// How many of the last rows are a total and the notes under it. `labels` are those of the last few rows. A row that is
/// labelled as a total is one if a number in it is its column's sum, or if it has none and its label leaves no doubt.
std::size_t rowsOfTotal(const model::Table& declared, std::span<const TextColumn> cells, std::size_t rows,
                        std::span<const std::string> labels);

}  // namespace muster::data
