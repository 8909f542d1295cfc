// The tree on which the load flow sweep is timed, in Muster and in C++.
#pragma once

#include <algorithm>

namespace baseline::tree {

inline constexpr int kBuses = 100'000, kSteps = 10;
inline constexpr double kKilowatts = 0.04, kKilovars = 0.02, kResistance = 1e-4, kReactance = 5e-5;

/// Buses count from 0, the source. Each hangs from one of the fifty before it.
constexpr int supplierOf(int bus) { return std::max(0, bus - 1 - int(unsigned(bus) * 2654435761U >> 16) % 50); }

}  // namespace baseline::tree
