// Each kind of query, phase and operation on values, and two examples, beside hand-written C++.
#include <fmt/format.h>

#include "tests/benchmarks/growth.hpp"

namespace muster::bench {
namespace {

constexpr int kRuns = 15, kRounds = 11;

struct Operation {
  std::string name;
  int size;
  std::string text;
};

/// What comes before the first `// == NAME SIZE` line begins every model.
std::vector<Operation> readOperations() {
  std::string opening;
  std::vector<Operation> operations;
  for (const std::string& line : test::split(test::readFile("tests/benchmarks/models/operations.cases"))) {
    if (line.starts_with("// == ")) {
      const std::vector<std::string> words = test::split(line, ' ');
      operations.push_back({words.at(2), std::stoi(words.at(3)), opening});
    }
    (operations.empty() ? opening : operations.back().text) += line + '\n';
  }
  return operations;
}

void measure(const Operation& operation) {
  if (!test::exists(scratch() / "examples")) run({"cp", "-r", "examples", scratch().path()});
  const std::string model = scratch().write(operation.name + ".muster", operation.text);
  // Left to itself, malloc hands one program's pages back between runs and not the other's, by accidents of size.
  const Command keepingMemory{"env", "MALLOC_TRIM_THRESHOLD_=1000000000", "MALLOC_MMAP_THRESHOLD_=33554432"};
  const auto atSize = [&](int size) {
    return timeSideBySide({keepingMemory + musterBench(model, kRuns, {"--set", fmt::format("n={}", size)}),
                           keepingMemory + sizedBaseline(operation.name, kRuns, size)},
                          kRuns, {"result"}, kRounds);
  };
  const std::vector<double> small = atSize(operation.size);
  printGrowth(operation.name, "C++", operation.size, small, atSize(10 * operation.size));
}

}  // namespace

void addOperationBenchmarks(std::vector<Benchmark>& benchmarks) {
  for (const Operation& operation : readOperations())
    benchmarks.push_back({operation.name, [operation] { measure(operation); }});
}

}  // namespace muster::bench
