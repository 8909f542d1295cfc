// The row of data that each agent was made from as the run started, so that a later fault can point into the file.
// It serves messages alone. A snapshot shares it, and a checkpoint leaves it out.
#pragma once

#include <span>
#include <string>

#include "interp/runtime/world.hpp"

namespace muster::runtime {

/// It refers to nothing of the model, and is constant once the run has started.
struct Origins;
std::shared_ptr<Origins>& originsOf(World& world);

/// For the agent that has just been given an id, within a `for` over data.
void noteOrigin(Thread& thread);
/// Such as "; Line 7 came from row 3 of `lines` (`lines.csv`, line 4)", for those that came from a row.
std::string originsText(World& world, std::span<const Word> agents);

}  // namespace muster::runtime
