// Which values each run of an experiment gets. A run's values and seed follow from its number alone.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "lang/semantics/model.hpp"

namespace muster::experiments {

inline constexpr std::int64_t kMostRuns = 100'000'000;

/// A param, data path or scenario that is varied.
class Factor {
 public:
  explicit Factor(const model::Variation& variation);

  std::string name;
  bool isScenario = false, isPath = false, isNumber = false;
  /// How many values it has, or 0 when any real in its range will do.
  std::int64_t levels = 0;

  /// As `--set` takes them. Steps are exact in decimals, so 0.1 three times is 0.3.
  std::string level(std::int64_t place) const;
  /// The value that far, from 0 to 1, through its range or levels.
  std::string at(double share) const;

 private:
  model::Variation variation_;
  bool whole_ = false;
  double scale_ = 1;  ///< The power of ten that makes the low end and the step whole.
};

struct Task {
  std::int64_t run = 0;  ///< From 1.
  std::int64_t replicate = 1;
  std::uint64_t seed = 1;
  std::vector<std::string> values;  ///< For each factor.
};

/// Each point is run `replicates` times in a row. Sobol and Morris designs are made of blocks of points: a sample of
/// A, B and each mixture of them, or a trajectory.
class Design {
 public:
  /// Throws std::invalid_argument past kMostRuns.
  Design(const model::Experiment& experiment, std::uint64_t seed);

  model::Experiment::Design method;
  bool calibrates = false, maximises = false;
  std::vector<Factor> factors;
  std::int64_t replicates = 1, blockSize = 1;
  std::int64_t points = 0;  ///< For a calibration, the most that it may try.

  std::int64_t runs() const { return points * replicates; }
  std::int64_t pointOf(std::int64_t run) const { return (run - 1) / replicates; }
  /// Whether it runs every combination of the factors' levels.
  bool isFactorial() const { return !calibrates && method == model::Experiment::Design::Factorial; }
  /// Not for a calibration.
  Task task(std::int64_t run) const;
  Task task(std::int64_t run, std::vector<std::string> values) const;
  /// Where a point lies in the unit cube. Not for a factorial design.
  std::vector<double> sharesAt(std::int64_t point) const;
  std::vector<std::string> valuesAt(std::span<const double> shares) const;
  /// With each factor at the start of its range.
  std::vector<std::string> firstValues() const { return valuesAt(std::vector<double>(factors.size())); }

 private:
  std::vector<double> morrisShares(std::int64_t point) const;
  std::vector<double> sobolShares(std::int64_t point) const;

  std::uint64_t seed_;
  std::vector<std::vector<std::uint32_t>> strata_;  ///< Of a Latin hypercube, for each factor.
};

/// A random word for each pair of keys, the same on every system.
std::uint64_t drawFor(std::uint64_t stream, std::uint64_t place);
/// From 0 up to but not including 1.
inline double fractionOf(std::uint64_t word) { return double(word >> 11) * 0x1p-53; }

}  // namespace muster::experiments
