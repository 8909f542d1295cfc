// Tables in text: fields parted by commas, semicolons, tabs or bars, or one row written as `name=value` lines.
#pragma once

#include "interp/data/row_source.hpp"

namespace muster::data {

/// The text is UTF-8. Each part is named after its separator; the first, with none, reads a single column.
std::unique_ptr<RowSource> delimitedRows(std::string text);

}  // namespace muster::data
