// Small questions about boxes. A border counts as inside.
#pragma once

#include <algorithm>
#include <cmath>

#include "interp/data/shape.hpp"

namespace muster::data {

/// Holds nothing, so merging it with a box gives that box.
inline constexpr Box kNowhere{INFINITY, INFINITY, -INFINITY, -INFINITY};

inline Box boxAt(Point point) { return {point.x, point.y, point.x, point.y}; }
inline bool isPoint(const Box& box) { return box.west == box.east && box.south == box.north; }
inline bool isEmpty(const Box& box) { return box.west > box.east; }

inline Box merged(const Box& a, const Box& b) {
  return {std::min(a.west, b.west), std::min(a.south, b.south), std::max(a.east, b.east), std::max(a.north, b.north)};
}

inline bool overlap(const Box& a, const Box& b) {
  return a.west <= b.east && b.west <= a.east && a.south <= b.north && b.south <= a.north;
}

}  // namespace muster::data
