// Ways to measure a command, and the table that the figures go in. Whatever goes wrong is thrown.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "tests/support/support.hpp"

namespace muster::bench {

using Command = std::vector<std::string>;
Command operator+(Command first, const Command& second);

Command muster(const Command& arguments);
/// `muster bench` on one thread.
Command musterBench(const std::string& model, int runs, const Command& options = {});
Command baseline(const std::string& name, int runs);
/// The same case in ../shared/bench/yardstick.cpp, or nothing where that is absent.
Command yardstick(const std::string& name, int runs);

std::string benchmarkModel(const std::string& name);
/// For generated models and data.
const test::TemporaryFolder& scratch();
/// A copy of a benchmark model in the scratch folder.
std::string besideItsData(const std::string& model);

test::Outcome run(const Command& command, const std::vector<std::string>& environment = {});
/// The number that follows these keys, in turn, in a line of JSON.
double numberIn(const std::string& json, const std::vector<std::string>& keys);
double wallMilliseconds(const Command& command, const std::vector<std::string>& environment = {});
/// With nothing in Muster's cache.
double coldMilliseconds(const Command& command);
double peakMebibytes(const Command& command);
/// Counted by Valgrind, which makes native code use AVX2.
double instructions(const Command& command);

/// Takes the measurements in turn for several rounds, and gives the median of each. MUSTER_BENCH_ROUNDS overrides how
/// many.
std::vector<double> inTurn(const std::vector<std::function<double()>>& measurements, int rounds = 5);
/// The same for the `median_ms` that each command prints. Each of the others must agree with the first on the mean of
/// these probes, to within four standard errors. Unless they are given, there are five rounds, or three of under 30
/// runs.
std::vector<double> timeSideBySide(const std::vector<Command>& commands, int runs,
                                   const std::vector<std::string>& probes, int rounds = 0);

struct Budget {
  enum Sense : std::uint8_t { None, AtMost, AtLeast } sense = None;
  double bound = 0;
};
inline Budget atMost(double bound) { return {Budget::AtMost, bound}; }
inline Budget atLeast(double bound) { return {Budget::AtLeast, bound}; }

void printHeading();
/// A row with `first`, `second` and their ratio.
void printRatio(const std::string& figure, double first, double second, const char* unit, Budget budget = {});

struct Benchmark {
  std::string name;
  std::function<void()> measure;
};
void addSpeedBenchmarks(std::vector<Benchmark>& benchmarks);
void addLiveBenchmarks(std::vector<Benchmark>& benchmarks);
void addExperimentBenchmarks(std::vector<Benchmark>& benchmarks);
void addScaleBenchmarks(std::vector<Benchmark>& benchmarks);

}  // namespace muster::bench
