// Turns the lists that a run hands out into the columns of tables.
#pragma once

#include "interp/data/table.hpp"
#include "interp/lowering/lower.hpp"

namespace muster::simulation {

data::Column emptyColumn(const lowering::Output& output);

// These replace the rows of a column that `emptyColumn` made, in the memory that it already has.

/// Uses the list up: the memory of a long one is given back as it is read, so that the values are never held twice.
void fillColumn(data::Column& column, const lowering::Output& output, const abi::List& list);
void fillWithMissing(data::Column& column, std::size_t rows);

}  // namespace muster::simulation
