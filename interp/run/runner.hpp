// Drives a Simulation from its start to its end. Call these on the main thread, where the garbage collector lives.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "interp/run/observer.hpp"

namespace muster::run {

struct Plan {
  bool wantsLayers = false;
  /// Asked after each step. Once it holds, that step is the last, and no `stop` block runs.
  std::function<bool()> interrupted;
  std::function<void()> beforeStep;  ///< May wait, and may edit the session.
  std::function<void()> afterStep;   ///< Before its probes.
  std::function<void()> beforeStop;  ///< After the last probes of a run that has not failed.
};

/// Starts the session and runs it to its end. The step of a checkpoint has no rows, unless it is the last. After an
/// edit the tables keep their first columns. A run-time error is part of the Ending, and anything else is passed on.
Ending runModel(Session& session, const Plan& plan, std::span<Observer* const> observers);

struct Timings {
  struct Probe {
    std::string name;
    std::vector<double> values;  ///< Its last one in each run where that is a number.
  };
  std::vector<double> seconds;
  std::vector<Probe> probes;
};

/// Runs with `runs` seeds from the one given on, and evaluates probes only after the last step. Throws RunError.
Timings timeRuns(const PreparedModel& prepared, const ir::Engine& engine, simulation::Simulation::Options options,
                 int runs);

}  // namespace muster::run
