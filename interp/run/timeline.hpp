// Snapshots of a run's past within a budget of memory, thinned so that recent ones lie closest together.
#pragma once

#include <vector>

#include "interp/simulation/snapshot.hpp"

namespace muster::run {

/// The budget of a run that can be rewound, whether it is watched or debugged.
inline constexpr std::size_t kTimelineBytes = std::size_t{512} << 20;

class Timeline {
 public:
  struct Moment {
    simulation::Snapshot snapshot;
    std::size_t version = 0;  ///< Of the model that it was taken from.
    bool pinned = false;      ///< No replay leads to it, so it is never thinned away.
  };

  explicit Timeline(std::size_t budgetBytes) : budgetBytes_(budgetBytes) {}

  /// Its step is no earlier than any other's.
  void add(Moment moment);
  /// The last one at or before that step, or null.
  const Moment* before(std::int64_t step) const;
  void forgetAfter(std::int64_t step);
  std::size_t bytes() const;

 private:
  std::size_t budgetBytes_;
  std::vector<Moment> moments_;
};

}  // namespace muster::run
