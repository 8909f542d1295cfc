#include "interp/run/sampled_counts.hpp"

#include <utility>

#include "interp/run/stopwatch.hpp"

namespace muster::run {
namespace {

/// Counted steps take about one part in this many of the run's time.
constexpr double kSampleSpacing = 150;

}  // namespace

/// Null while it would be no faster.
const Runnable* SampledCounts::uncountedOf(Session& session) {
  if (std::exchange(counted_, session.prepared()) != counted_) {
    uncounted_ = {};
    if (auto variant = counted_->compiled->withoutCounts())
      uncounted_ = {std::make_shared<PreparedModel>(*counted_, std::move(variant)), session.options().engine};
  }
  return uncounted_.engines && uncounted_.engines->isNative() >= session.isNative() ? &uncounted_ : nullptr;
}

void SampledCounts::advance(Session& session, bool hurried) {
  const Runnable* uncounted = hurried ? uncountedOf(session) : nullptr;
  if (!uncounted) {
    sample_.clear();
    return session.advance();
  }
  const Stopwatch stopwatch;
  if (!sample_.empty() && secondsSinceSample_ < kSampleSpacing * sampleSeconds_) {
    session.advance(uncounted);
    secondsSinceSample_ += stopwatch.seconds();
    estimated_.resize(sample_.size());
    std::ranges::transform(estimated_, sample_, estimated_.begin(), std::plus{});
    return;
  }
  const std::vector<simulation::Count> before = session.simulation().counts();
  session.advance();
  sample_.resize(before.size());
  std::ranges::transform(session.simulation().counts(), before, sample_.begin(), std::minus{}, &simulation::Count::all,
                         &simulation::Count::all);
  sampleSeconds_ = stopwatch.seconds();
  secondsSinceSample_ = 0;
}

std::vector<simulation::Count> SampledCounts::counts(Session& session) const {
  std::vector<simulation::Count> counts = session.simulation().counts();
  for (std::size_t place = 0; place < estimated_.size(); ++place) counts[place].all += estimated_[place];
  return counts;
}

}  // namespace muster::run
