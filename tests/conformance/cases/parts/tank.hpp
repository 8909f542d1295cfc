#pragma once

#include <atomic>
#include <cstdio>
#include <muster/primitives.hpp>
#include <span>

/// Says so when the last of them is destroyed.
class Counted {
 public:
  Counted() { ++living; }
  Counted(const Counted& /*other*/) { ++living; }
  ~Counted() {
    if (--living == 0) std::fputs("none is left\n", stderr);
  }

 private:
  static inline std::atomic<int> living = 0;
};

class Tank : Counted {
 public:
  MUSTER_ATTRIBUTE double level = 1;
  MUSTER_ACTION void raise(double by) { level += by; }
};

MUSTER_ACTION inline void pour(std::span<const int> from, std::span<const int> to, std::span<double> salt) {
  for (std::size_t pipe = 0; pipe < from.size(); ++pipe) salt[to[pipe]] += salt[from[pipe]];
}
