// The optimisations of the IR. They run on every start, before either engine, so each takes about linear time.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "interp/ir/program.hpp"

namespace muster::ir {

inline constexpr int kRecursionLimit = 1000;

/// The passes that can be left out.
std::vector<std::string> passNames();

/// Is shown the program as it came, under the name "lowering", and then after each pass.
using PassObserver = std::function<void(std::string_view pass, const Program&)>;

/// Guards recursion, then runs every pass that is not disabled. Call it once. Functions keep their ids: one that is no
/// longer needed is left without code. Sites are added, whose `inlinedAt` chains the reader of a trace must follow.
void optimise(Program& program, const std::vector<std::string>& disabledPasses, const PassObserver& observer = {});

}  // namespace muster::ir
