// Turns the lists that a run hands out into the columns of tables.
#pragma once

#include "interp/data/table.hpp"
#include "interp/lowering/lower.hpp"

namespace muster::simulation {

data::Column columnFrom(const lowering::Output& output, const abi::List& list);
data::Column missingColumn(const lowering::Output& output, std::size_t rows);

}  // namespace muster::simulation
