// Searches the unit cube for the least value of a function that is costly, rough and may be flat in places.
#pragma once

#include <functional>
#include <span>

namespace muster::experiments {

/// NLopt's DIRECT-L looks everywhere until `spent` reaches a half, then its Subplex refines the best point until
/// `spent` reaches 1. Both are deterministic, so a search is resumed by replaying it. What `cost` throws is passed on.
void search(std::size_t dimensions, const std::function<double(std::span<const double>)>& cost,
            const std::function<double()>& spent);

}  // namespace muster::experiments
