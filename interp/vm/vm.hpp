// The register VM: the engine that is ready at once.
#pragma once

#include <functional>
#include <memory>

#include "interp/ir/engine.hpp"

namespace muster::vm {

/// The engine does not refer to `program` afterwards.
std::unique_ptr<ir::Engine> makeEngine(const ir::Program& program);

/// A VM whose calls can go on in another engine part-way, from the head of a loop or the start of a recursive function.
class YieldingEngine : public ir::Engine {
 public:
  using Compiler = std::function<std::unique_ptr<ir::Engine>(const ir::Program&)>;

  /// The functions that have passed such a point since this was last asked, and have not been handed over.
  virtual std::vector<ir::FunctionId> takeBusyFunctions() = 0;
  /// Calls may be running meanwhile. `program` is the one that the engine was made from.
  virtual void handOver(const ir::Program& program, const std::vector<ir::FunctionId>& functions,
                        const Compiler& compile) = 0;
};

std::unique_ptr<YieldingEngine> makeYieldingEngine(const ir::Program& program);

}  // namespace muster::vm
