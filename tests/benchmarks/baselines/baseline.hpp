// Plain hand-written C++ for the benchmark models. Each function is one whole run, and gives the model's last probes.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace baseline {

using Probes = std::vector<std::pair<const char*, double>>;

/// Steele, Lea and Flood's SplitMix64.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed * 0xd1342543de82ef95) {}

  std::uint64_t bits() {
    std::uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }
  int below(int count) { return int((bits() >> 32) * std::uint64_t(count) >> 32); }
  double uniform() { return double(bits() >> 11) * 0x1p-53; }
  bool chance(double probability) { return uniform() < probability; }

  /// Fills `order` with 0 to `count` - 1, shuffled.
  void permute(std::vector<int>& order, int count) {
    order.resize(count);
    for (int next = 0; next < count; ++next) {
      const int place = below(next + 1);
      order[next] = order[place];
      order[place] = next;
    }
  }

 private:
  std::uint64_t state_;
};

struct WolfSheep {
  int size, sheep, wolves, regrowth;
  double sheepBirth, wolfBirth;
};
Probes wolfSheep(Random random, const WolfSheep& setting);
Probes flocking(Random random, int birds, double extent, double sight, int steps);
Probes schelling(Random random, int size, int households, int radius, int wanted);

Probes life(Random random);
Probes diffusion(Random random);
Probes ants(Random random);
Probes epidemic(Random random);
Probes machine(Random random);
Probes feeder(Random random);
Probes calls(Random random);

}  // namespace baseline
