// Chooses the engine of a run. `Auto` takes cached native code at once. Otherwise it starts on the VM and, once the
// run has proved long enough, compiles on a thread that nobody waits for: end the process with std::_Exit.
#pragma once

#include <memory>

#include "interp/run/prepared_model.hpp"

namespace muster::run {

enum class EngineChoice : std::uint8_t { Auto, Interpreter, Native };

class Engines {
 public:
  Engines(const std::shared_ptr<const PreparedModel>& prepared, EngineChoice choice);

  /// The fastest engine that is ready. Ask between steps.
  const ir::Engine& current();
  /// Of the engine that `current` last gave.
  bool isNative() const { return native_ != nullptr; }

 private:
  struct Delivery;
  std::unique_ptr<ir::Engine> interpreter_, native_;
  std::shared_ptr<Delivery> delivery_;
};

}  // namespace muster::run
