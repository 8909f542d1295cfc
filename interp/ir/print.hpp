// The IR as text. `r3` is an int register, `x3` a real, `rr3` and `xx3` their lanes, `L3` a label and `@3` a site.
#pragma once

#include <string>

#include "interp/ir/program.hpp"

namespace muster::ir {

std::string_view nameOf(Op op);
std::string_view nameOf(Width width);

std::string print(const Program& program);
std::string print(const Program& program, const Function& function);
std::string print(const Program& program, const Function& function, const Instruction& instruction);

}  // namespace muster::ir
