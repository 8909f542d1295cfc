// Checks that a program keeps the rules of program.hpp, on which the passes and the engines rely.
#pragma once

#include "interp/ir/program.hpp"

namespace muster::ir {

/// Throws std::logic_error at the first broken rule, naming the function, the instruction and the rule.
void verify(const Program& program);

}  // namespace muster::ir
