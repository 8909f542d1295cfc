#include "tests/benchmarks/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <stdexcept>

#include "lang/base/installation.hpp"

namespace muster::bench {
namespace {

void requireAgreement(const std::string& first, const std::string& second, int runs, const std::string& probe) {
  const double means[] = {numberIn(first, {probe, "mean"}), numberIn(second, {probe, "mean"})};
  const double error = std::hypot(numberIn(first, {probe, "sd"}), numberIn(second, {probe, "sd"})) / std::sqrt(runs);
  // A few runs give only a rough standard error, so they are allowed a further half percent.
  const double slack = std::abs(means[0]) * (runs < 30 && error > 0 ? 5e-3 : 1e-7);
  if (!(std::abs(means[0] - means[1]) <= 4 * error + slack))
    throw std::runtime_error(fmt::format("the means of `{}` differ: {} and {}, with a standard error of {:.3}", probe,
                                         means[0], means[1], error));
}

std::string withThreeFigures(double value) {
  return fmt::format("{:.{}f}", value,
                     value >= 100 || value == 0 ? 0 : 2 - int(std::floor(std::log10(std::abs(value)))));
}

}  // namespace

Command operator+(Command first, const Command& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Command muster(const Command& arguments) { return Command{test::musterPath()} + arguments; }

Command musterBench(const std::string& model, int runs, const Command& options) {
  return muster({"bench", model, "--runs", std::to_string(runs), "--threads", "1"}) + options;
}

Command baseline(const std::string& name, int runs) {
  return {installationRoot() / "bin" / "baseline", name, std::to_string(runs)};
}

Command yardstick(const std::string& name, int runs) {
  const std::string source = test::sharedPath("bench/yardstick.cpp"), program = scratch() / "yardstick";
  if (!test::exists(source)) return {};
  if (!test::exists(program))
    run({MUSTER_CXX, "-O3", "-march=native", "-std=c++23", "-ffp-contract=off", source, "-o", program});
  return {program, name, std::to_string(runs)};
}

std::string benchmarkModel(const std::string& name) { return "tests/benchmarks/models/" + name + ".muster"; }

const test::TemporaryFolder& scratch() {
  static const test::TemporaryFolder folder;
  return folder;
}

std::string besideItsData(const std::string& model) {
  return scratch().write(model + ".muster", test::readFile(benchmarkModel(model)));
}

test::Outcome run(const Command& command, const std::vector<std::string>& environment) {
  test::Outcome outcome = test::runProgram(command, {.environment = environment, .seconds = 1800});
  if (outcome.status != 0)
    throw std::runtime_error(
        fmt::format("`{}` ended with status {}\n{}", fmt::join(command, " "), outcome.status, outcome.err));
  return outcome;
}

double numberIn(const std::string& json, const std::vector<std::string>& keys) {
  std::size_t position = 0;
  for (const std::string& key : keys) position = json.find('"' + key + '"', position);
  if (position == std::string::npos) throw std::runtime_error(fmt::format("there is no {} in {}", keys[0], json));
  return std::stod(json.substr(json.find(':', position) + 1));
}

double wallMilliseconds(const Command& command, const std::vector<std::string>& environment) {
  const auto start = std::chrono::steady_clock::now();
  run(command, environment);
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double coldMilliseconds(const Command& command) {
  const test::TemporaryFolder cache;
  return wallMilliseconds(command, {"XDG_CACHE_HOME=" + cache.path()});
}

double peakMebibytes(const Command& command) {
  run(Command{"time", "--format=%M", "--output=" + scratch() / "peak"} + command);
  return std::stod(scratch().read("peak")) / 1024;
}

double instructions(const Command& command) {
  run(Command{"valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=" + scratch() / "counts"} +
      command);
  const std::string counts = scratch().read("counts");
  return std::stod(counts.substr(counts.rfind(' ')));  // It ends with "summary: N".
}

std::vector<double> inTurn(const std::vector<std::function<double()>>& measurements, int rounds) {
  if (const char* chosen = std::getenv("MUSTER_BENCH_ROUNDS")) rounds = std::max(std::atoi(chosen), 1);
  std::vector<std::vector<double>> samples(measurements.size());
  for (int round = 0; round < rounds; ++round)
    for (std::size_t index = 0; index < measurements.size(); ++index) samples[index].push_back(measurements[index]());
  std::vector<double> medians;
  for (std::vector<double>& values : samples) {
    std::ranges::sort(values);
    medians.push_back(values[values.size() / 2]);
  }
  return medians;
}

std::vector<double> timeSideBySide(const std::vector<Command>& commands, int runs,
                                   const std::vector<std::string>& probes, int rounds) {
  std::string first;
  std::vector<std::function<double()>> measurements;
  measurements.reserve(commands.size());
  for (const Command& command : commands) {
    measurements.emplace_back([&] {
      const std::string output = run(command).out;
      if (first.empty()) first = output;
      for (const std::string& probe : probes) requireAgreement(first, output, runs, probe);
      return numberIn(output, {"median_ms"});
    });
  }
  return inTurn(measurements, rounds > 0 ? rounds : runs < 30 ? 3 : 5);
}

void printHeading() {
  fmt::print("{:<62}{:>14}{:>14}{:>8}  Budget\n", "Figure (first / second)", "First", "Second", "Ratio");
}

void printRatio(const std::string& figure, double first, double second, const char* unit, Budget budget) {
  const double ratio = first / second;
  const bool most = budget.sense == Budget::AtMost, met = most ? ratio <= budget.bound : ratio >= budget.bound;
  const std::string verdict = budget.sense == Budget::None ? ""
                                                           : fmt::format("  at {} {}: {}", most ? "most" : "least",
                                                                         budget.bound, met ? "met" : "MISSED");
  fmt::print("{:<62}{:>10} {:<3}{:>10} {:<3}{:>8}{}\n", figure, withThreeFigures(first), unit, withThreeFigures(second),
             unit, withThreeFigures(ratio), verdict);
  std::fflush(stdout);
}

}  // namespace muster::bench
