// Runs an experiment into a folder, or finishes the one that is there.
#pragma once

#include <functional>

#include "interp/experiments/performer.hpp"
#include "interp/run/manifest.hpp"

namespace muster::experiments {

struct Tally {
  std::int64_t done = 0, failed = 0;
  std::int64_t total = 0;  ///< A calibration may need fewer.
};

struct Conduct {
  std::string folder;
  int workers = 1;  ///< Under MPI each rank has one.
  std::function<void(const std::vector<Diagnostic>&)> warn;
  /// Called before the first run, with those done earlier, and after each.
  std::function<void(const Tally&)> progress;
};

struct Conclusion {
  Tally tally;
  std::string answer;  ///< The indices or the best values, as CSV.
};

/// Gives nothing on the ranks of an MPI job other than the first. A failed run is part of the results.
/// Throws std::invalid_argument for a folder that holds something else, data::InputError, or std::runtime_error.
std::optional<Conclusion> conduct(const Setup& setup, const Conduct& how);

}  // namespace muster::experiments
