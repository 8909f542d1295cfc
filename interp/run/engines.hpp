// Chooses the engine of a run. `Auto` takes cached native code at once. Otherwise it starts on the VM and, once the
// run has proved long enough, compiles on a thread that nobody waits for: end the process with std::_Exit.
#pragma once

#include <functional>
#include <memory>

#include "interp/run/prepared_model.hpp"

namespace muster::run {

enum class EngineChoice : std::uint8_t { Auto, Interpreter, Native };

class Engines {
 public:
  Engines(const std::shared_ptr<const PreparedModel>& prepared, EngineChoice choice);

  /// Each call of it goes to the fastest engine that is then ready.
  const ir::Engine& current() const;
  bool isNative() const;

 private:
  struct Relay;
  std::unique_ptr<ir::Engine> only_;  ///< When there will be no change of engine.
  bool onlyIsNative_ = false;
  std::shared_ptr<Relay> relay_;
};

/// The VM gives the same results, so if compiling fails the run stays on it. `--engine native` shows the cause.
bool compiles(const std::function<void()>& compile);

}  // namespace muster::run
