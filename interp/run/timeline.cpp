#include "interp/run/timeline.hpp"

#include <cmath>

namespace muster::run {
namespace {

constexpr std::size_t kMaxMoments = 256;
/// A guess, as the size of a copied C++ object cannot be known.
constexpr std::size_t kObjectBytes = 256;

}  // namespace

void Timeline::add(Moment moment) {
  const std::int64_t now = moment.snapshot.step;
  // Room that was never written to takes no memory, so a little is not worth a copy.
  if (std::string& bytes = moment.snapshot.bytes; bytes.capacity() > bytes.size() + bytes.size() / 4)
    bytes.shrink_to_fit();
  moments_.push_back(std::move(moment));
  while (bytes() > budgetBytes_ || moments_.size() > kMaxMoments) {
    // The one to go leaves the smallest gap for its age.
    std::size_t chosen = moments_.size();
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < moments_.size(); ++i) {
      const auto stepOf = [&](std::size_t place) {
        return place < moments_.size() ? moments_[place].snapshot.step : now;
      };
      const double gap = double(stepOf(i + 1) - (i > 0 ? stepOf(i - 1) : 0)) / double(now - stepOf(i) + 1);
      if (!moments_[i].pinned && gap < least) least = gap, chosen = i;
    }
    if (chosen == moments_.size()) return;
    moments_.erase(moments_.begin() + std::ptrdiff_t(chosen));
  }
}

const Timeline::Moment* Timeline::before(std::int64_t step) const {
  for (auto moment = moments_.rbegin(); moment != moments_.rend(); ++moment)
    if (moment->snapshot.step <= step) return &*moment;
  return nullptr;
}

void Timeline::forgetAfter(std::int64_t step) {
  while (!moments_.empty() && moments_.back().snapshot.step > step) moments_.pop_back();
}

std::size_t Timeline::bytes() const {
  std::size_t total = 0;
  for (const Moment& moment : moments_)
    total += moment.snapshot.bytes.size() + kObjectBytes * moment.snapshot.objects.size();
  return total;
}

}  // namespace muster::run
