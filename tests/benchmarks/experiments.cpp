// What an experiment costs beyond its runs.
#include <fmt/core.h>

#include <thread>

#include "tests/benchmarks/measure.hpp"

namespace muster::bench {
namespace {

std::string modelWithExperiment(int runs) {
  return scratch().write(
      "swept.muster",
      test::readFile(benchmarkModel("wolf_sheep")) +
          fmt::format("experiment swept {{ vary sheep_birth in 0.195..0.204 by 0.001; replicates = {} }}\n",
                      runs / 10));
}

/// Each call gives a new folder, since an old one would be resumed.
Command experiment(int runs, const Command& options) {
  static int folders = 0;
  return muster({"experiment", modelWithExperiment(runs), "swept", "--out",
                 scratch() / fmt::format("swept{}", ++folders)}) +
         options;
}

void measureExperiments() {
  constexpr int kRuns = 10'000;
  run(experiment(200, {}));  // Caches its native code.
  const auto onWorkers = [](unsigned count) {
    return [count] { return wallMilliseconds(experiment(kRuns, {"--threads", std::to_string(count)})); };
  };
  const unsigned cores = std::thread::hardware_concurrency();
  const auto alone = [] {
    return kRuns * numberIn(run(musterBench(benchmarkModel("wolf_sheep"), 1000)).out, {"median_ms"});
  };
  const std::vector<double> times = inTurn({alone, onWorkers(cores), onWorkers(1), onWorkers(2)}, 3);
  printRatio("experiments, 10,000 runs: on all cores / bench time per core", times[1], times[0] / cores, "ms",
             atMost(1.3));
  printRatio("experiments: one worker / two", times[2], times[3], "ms", atLeast(1.8));
  printRatio("experiments, peak memory: 100,000 runs / 1,000", peakMebibytes(experiment(100'000, {"--steps", "1"})),
             peakMebibytes(experiment(1000, {"--steps", "1"})), "MiB", atMost(1.1));
}

}  // namespace

void addExperimentBenchmarks(std::vector<Benchmark>& benchmarks) {
  benchmarks.push_back({"experiments", measureExperiments});
}

}  // namespace muster::bench
