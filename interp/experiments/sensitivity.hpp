// How much each factor matters to a probe, from a Sobol or Morris design.
#pragma once

#include "interp/experiments/design.hpp"

namespace muster::experiments {

struct Index {
  std::string_view name;  ///< `first_order` and `total`, or `mu_star`, `mu` and `sigma`.
  std::size_t factor;
  double value;
  double low, high;  ///< A 95% interval, from resampling the blocks.
};

/// `responses` has one value for each point. A block with a NaN, as from a failed run, or an infinity is left out.
/// Gives nothing when under two blocks are left, or for a Sobol design when the responses do not vary.
std::vector<Index> indicesOf(const Design& design, std::span<const double> responses);

}  // namespace muster::experiments
