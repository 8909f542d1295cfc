// `benchmarks [NAME...]`, run from the project's root, measures those whose names contain any NAME.
// It fails if a command fails or outcomes disagree. A missed budget is only marked, as timings depend on the machine.
#include <fmt/core.h>

#include <algorithm>

#include "tests/benchmarks/growth.hpp"

int main(int count, char** arguments) {
  using namespace muster::bench;
  std::vector<Benchmark> all;
  addSpeedBenchmarks(all);
  addScaleBenchmarks(all);
  addLiveBenchmarks(all);
  addExperimentBenchmarks(all);
  addOperationBenchmarks(all);
  addCommandBenchmarks(all);
  addFileBenchmarks(all);
  addDebuggerBenchmarks(all);
  const std::vector<std::string> wanted(arguments + 1, arguments + count);
  const auto matches = [](const Benchmark& benchmark, const std::string& name) {
    return benchmark.name.contains(name);
  };
  for (const std::string& name : wanted) {
    if (std::ranges::any_of(all, [&](const Benchmark& benchmark) { return matches(benchmark, name); })) continue;
    fmt::print(stderr, "No benchmark has `{}` in its name. They are:\n", name);
    for (const Benchmark& benchmark : all) fmt::print(stderr, "  {}\n", benchmark.name);
    return 2;
  }
  printHeading();
  int status = 0;
  for (const Benchmark& benchmark : all) {
    if (!wanted.empty() &&
        std::ranges::none_of(wanted, [&](const std::string& name) { return matches(benchmark, name); }))
      continue;
    try {
      benchmark.measure();
    } catch (const std::exception& failure) {
      fmt::print("{}: FAILED: {}\n", benchmark.name, failure.what());
      status = 1;
    }
  }
  return status;
}
