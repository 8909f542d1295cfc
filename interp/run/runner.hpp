// Drives a Simulation from its start to its end. Call these on the main thread, where the garbage collector lives.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "interp/run/engines.hpp"
#include "interp/run/observer.hpp"

namespace muster::run {

struct Plan {
  std::uint64_t seed = 1;
  int threads = 1;
  std::optional<std::int64_t> lastStep;  ///< Replaces the clock's duration.
  bool wantsLayers = false;
  /// Asked after each step. Once it holds, that step is the last, and no `stop` block runs.
  std::function<bool()> interrupted;
};

/// A run-time error is part of the Ending. What an observer throws ends the run and is passed on.
Ending runModel(const PreparedModel& prepared, Engines& engines, const Plan& plan,
                std::span<Observer* const> observers);

struct Timings {
  struct Probe {
    std::string name;
    std::vector<double> values;  ///< Its last one in each run where that is a number.
  };
  std::vector<double> seconds;
  std::vector<Probe> probes;
};

/// Runs with `runs` seeds from the plan's on, and evaluates probes only after the last step. Throws RunError.
Timings timeRuns(const PreparedModel& prepared, Engines& engines, const Plan& plan, int runs,
                 const std::function<void(std::string_view)>& log);

}  // namespace muster::run
