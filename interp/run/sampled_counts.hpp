// The counts of a live diagram, for a run that must not be held back. Counting keeps agents out of lanes, and so can
// make a step several times as long. Then only some steps are counted, and each stands for those that follow it.
#pragma once

#include "interp/run/session.hpp"

namespace muster::run {

class SampledCounts {
 public:
  /// Takes a step, which is counted unless the run is `hurried`.
  void advance(Session& session, bool hurried);
  /// When the session has another simulation.
  void forget() { estimated_.clear(), sample_.clear(); }

  std::vector<simulation::Count> counts(Session& session) const;
  bool areExact() const { return estimated_.empty(); }

 private:
  const Runnable* uncountedOf(Session& session);

  std::shared_ptr<const PreparedModel> counted_;  ///< What `uncounted_` is made from.
  Runnable uncounted_;
  std::vector<std::int64_t> sample_, estimated_;  ///< Of the last counted step, and of all that were not.
  double sampleSeconds_ = 0, secondsSinceSample_ = 0;
};

}  // namespace muster::run
