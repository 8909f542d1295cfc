// The register VM: the engine that is ready at once.
#pragma once

#include <memory>

#include "interp/ir/engine.hpp"

namespace muster::vm {

/// The engine does not refer to `program` afterwards.
std::unique_ptr<ir::Engine> makeEngine(const ir::Program& program);

}  // namespace muster::vm
