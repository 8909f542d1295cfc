// Measures elapsed time, and keeps a run to a pace.
#pragma once

#include <algorithm>

#include "interp/runtime/stopwatch.hpp"

namespace muster::run {

using runtime::Stopwatch;

/// A pace is in steps a second, and 0 stands for none.
class Pacer {
 public:
  double secondsToWait(double pace) const { return pace > 0 ? last_ + 1 / pace - clock_.seconds() : 0; }
  /// A little lateness is made up for, but not a pause.
  void noteStep(double pace) {
    if (pace > 0) last_ = std::max(last_ + 1 / pace, clock_.seconds() - 0.02);
  }

 private:
  Stopwatch clock_;
  double last_ = 0;
};

}  // namespace muster::run
