// Turns what a failed call left in its thread into an error for the modeller.
#pragma once

#include "interp/runtime/world.hpp"
#include "interp/simulation/simulation.hpp"

namespace muster::simulation {

RunError errorFrom(const runtime::Thread& thread, const ir::Program& program);
/// For a fault that is met before any code runs.
RunError errorAt(SourceRange range, const std::string& message);

}  // namespace muster::simulation
