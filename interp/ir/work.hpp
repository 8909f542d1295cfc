// How much a program is known to do before it runs.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::ir {

/// Roughly how many instructions one call of each function runs. A loop whose bound is not constant counts once.
std::vector<double> knownWork(const Program& program);
/// Roughly how many the VM would run in the time that it takes to compile the program.
double workOfCompiling(const Program& program);

}  // namespace muster::ir
