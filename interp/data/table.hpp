// Columns of values, as they are read from files and as a run hands them out to be written.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "interp/data/shape.hpp"

namespace muster::data {

struct Column {
  enum class Type : std::uint8_t { Bool, Int, Real, Text, Date, Enum, Vec, Shape };
  std::string name;
  Type type = Type::Real;
  std::vector<std::int64_t> integers;  ///< Bool, Int, Date (seconds since 1970) and Enum (its place in `texts`).
  std::vector<double> reals;           ///< Real; a Vec has x and y in turn.
  std::vector<std::string> texts;      ///< Text, or the names of an Enum's values.
  std::vector<std::shared_ptr<const Shape>> shapes;
  std::vector<std::uint8_t> missing;  ///< One for each row, or empty when none is. A missing value still has a place.
};

inline bool isMissing(const Column& column, std::size_t row) { return !column.missing.empty() && column.missing[row]; }

struct Table {
  std::string name;
  std::size_t rows = 0;
  std::vector<Column> columns;
  std::vector<std::uint32_t> lines;  ///< Where each row starts in its file, or its feature's number, for messages.
  std::vector<std::pair<std::size_t, std::string>> files;  ///< Each file that was read, after its first row's place.
};

}  // namespace muster::data
